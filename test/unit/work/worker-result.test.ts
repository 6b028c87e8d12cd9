import { expect, test } from "vitest";
import { readWorkerResult } from "../../../core/work/agents/result.js";

const DONE = { status: "done", summary: "Added it." };
const read = (more) => readWorkerResult({ ...DONE, ...more }, "implementer");

test.each([
  ["unknown keys and nulls", { usage: {}, verdict: null }, {}],
  ["a long summary", { summary: "a\r\n\r\nb\nc\nd" }, { summary: "a\nb\nc" }],
  ["one string for a list", { changes: "a.ts", unresolved: "" }, { changes: ["a.ts"], unresolved: [] }],
  ["a summary as a list of lines", { summary: ["a", "b"] }, { summary: "a\nb" }],
  [
    "prose in other shapes",
    { changes: [{ file: "a.ts" }, null], tests: { passed: 3 } },
    { changes: ['{"file":"a.ts"}'], tests: ['{"passed":3}'] },
  ],
  ["words in another case", { status: "Done", verdict: "pass" }, { verdict: "PASS" }],
  [
    "a finding and a spawn with little in them",
    { findings: [{ severity: "nit", description: "d", line: "7", x: 1 }], spawn: [{ name: "n", brief: "b" }] },
    { findings: [{ severity: "nit", description: "d", line: 7 }], spawn: [{ name: "n", brief: "b" }] },
  ],
])("reads %s", (_name, given, wanted) => {
  expect(read(given)).toEqual({ result: { ...DONE, ...wanted } });
});

test.each([
  [undefined, "it gave no result as JSON"],
  [[DONE], "the result is not a JSON object"],
  [{ status: "done" }, "the result has no `summary`"],
  [{ verdicts: [] }, "the result has no `status`"],
  [{ ...DONE, status: "ok" }, "`status` in the result must be one of `done`, `blocked`"],
  [{ ...DONE, findings: [{ description: "d" }] }, "`findings.0` in the result has no `severity`"],
  [{ ...DONE, findings: "none" }, "`findings` in the result must be array"],
])("names what is wrong with %j", (answer, problem) => {
  expect(readWorkerResult(answer, "reviewer")).toEqual({ problem });
});

test.each(["reviewer", "tester", "integrator"])("a %s that does not object must give a verdict", (role) => {
  for (const verdict of [undefined, null, "", "LGTM"]) {
    expect(readWorkerResult({ ...DONE, verdict }, role).problem).toContain("`verdict`");
  }
  expect(readWorkerResult({ ...DONE, status: "blocked" }, role)).toHaveProperty("result");
});

test("a verifier may give only its verdicts", () => {
  const verdicts = [{ index: 0, real: false, reason: "It is checked above." }];
  expect(readWorkerResult({ verdicts }, "verifier")).toMatchObject({ result: { status: "done", verdicts } });
  expect(readWorkerResult({}, "verifier")).toHaveProperty("problem");
});

test("a huge result is cut down, and keeps what blocks", () => {
  const long = "😀".repeat(10_000);
  const nits = Array.from({ length: 500 }, () => ({ severity: "nit", description: long }));
  const blocking = { severity: "blocking", description: "Loses data." };
  const { result } = read({ summary: long, changes: nits.map(() => long), findings: [...nits, blocking] });
  expect(result.findings[0]).toEqual(blocking);
  expect(result.summary).toBe(`${"😀".repeat(499)}…`);
  expect(JSON.stringify(result).length).toBeLessThan(100_000);
});
