import { expect, test } from "vitest";
import {
  formatTaskHistory,
  mergedTaskCount,
  parseTaskHistory,
  withMergedTask,
} from "../../../core/contracts/policy/task-history.js";

const task = (id: string, agent: string) => ({
  id,
  agent,
  description: "Add a page",
  base: "main",
  mergedAt: "2026-01-02T03:04:05.000Z",
  commit: "a".repeat(40),
  files: ["b.ts", "a.ts"],
  gates: ["npm test"],
});
const history = [task("1", "ui"), task("2", "api"), task("3", "UI")].reduce(
  withMergedTask,
  parseTaskHistory(undefined),
);

test("counts each agent's merges in any letter case, and each piece of work once", () => {
  expect(history.agents).toEqual({ UI: { merged: 2, last: "3" }, api: { merged: 1, last: "2" } });
  expect(history.history[0]?.files).toEqual(["a.ts", "b.ts"]);
  expect(["@ui", "constructor"].map((agent) => mergedTaskCount(history, agent))).toEqual([2, 0]);
  expect(withMergedTask(history, task("2", "api"))).toBe(history);
});

test("reads what it wrote, also with a BOM and CRLF", () => {
  expect(parseTaskHistory(`\ufeff${formatTaskHistory(history).replaceAll("\n", "\r\n")}`)).toEqual(history);
});

test.each([
  ["{\n<<<<<<< HEAD\n=======\n>>>>>>> other\n}", "has merge conflict markers"],
  ['{\n"version": 1,,\n}', "contexts.tasks.json:2: not valid JSON"],
  ["", "not valid JSON"],
  ['{"version": 2}', "newer than this program"],
  ['{"version": 1, "agents": {"ui": {"merged": 1}}, "history": []}', "`/agents/ui` must have required property 'last'"],
])("refuses %j", (text, message) => {
  expect(() => parseTaskHistory(text)).toThrow(message);
});
