import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseManifest } from "../../../core/formats/manifest/parse.js";
import { parseCall, wordsOf } from "../../support/command-table.js";
import { blocksOf, callsIn, PAGES } from "../../support/manual.js";

const CALLS = PAGES.flatMap((page) => blocksOf(page, "sh", "bash", "zsh", "fish", "console")).flatMap((block) =>
  callsIn(block).map((call) => [block.place, call]),
);

/** The manual's other YAML is for CI systems: a workflow, some of its steps, or a GitLab job. */
const isForCi = (data) => Array.isArray(data) || "jobs" in data || Object.values(data).some((job) => job?.script);

const MANIFESTS = PAGES.flatMap((page) => blocksOf(page, "yaml", "yml")).filter(
  ({ text }) => !isForCi(parse(text) ?? []),
);

test("the manual's examples are found", () => {
  expect(CALLS.length).toBeGreaterThan(50);
  expect(MANIFESTS.length).toBeGreaterThan(5);
});

test.each(["stauts", "status --remot", "status src", "task start ann", "publish mayor", "tree --format dot"])(
  "an example such as `contexts %s` would be caught",
  async (call) => {
    await expect(parseCall(wordsOf(call))).rejects.toThrow(/unknown|takes no|needs|does not take/);
  },
);

test.each(CALLS)("%s: `contexts %s` parses", async (_, call) => {
  await expect(parseCall(wordsOf(call))).resolves.toBeTypeOf("string");
});

test.each(MANIFESTS)("$place is a valid manifest", ({ text }) => {
  expect(() => parseManifest("contexts.yml", text, "project")).not.toThrow();
});
