import fc from "fast-check";
import { expect, test } from "vitest";
import { locateEdits, toRevisions } from "../../../core/authoring/propose/locate-edits.js";
import { createRenderer } from "../../../core/authoring/propose/renderer.js";
import { readTree } from "../../../core/formats/tree/read.js";
import { splitLines } from "../../../core/install/render/parts.js";
import { memorySnapshot } from "../../support/memory-snapshot.js";

const FILE = { path: "src/AGENTS.md", role: "entry", target: "src" };
const FRONTMATTER = "---\ntitle: T\nowners: [@ann] # why\n---\n\n";
const LAYERS = [
  { source: "kb", path: "NODE.md", via: "ancestor" },
  { source: "kb", path: "pay/NODE.md" },
  { source: "kb", path: ".plain/rules.md" },
  { source: "local", path: "mine.md" },
];
const LINES = [
  "",
  "",
  "Same.",
  "- item",
  "## Part",
  "Owners: `@ann`",
  "[a](/pay/a.md#x) and [a](/pay/./a.md#x)",
  "See @~/x.md now",
];
const GENERATED = /^(?:<!--|# T$|Owners:|Open when|- \[)/;

const body = fc.array(fc.constantFrom(...LINES), { maxLength: 6 });
const sources = fc.record({
  bodies: fc.tuple(body, body, body, body),
  layers: fc.subarray(LAYERS, { minLength: 1 }),
  ending: fc.constantFrom("\n", "\r\n"),
  mark: fc.constantFrom("", "\ufeff"),
  isEnded: fc.boolean(),
});
const steps = fc.array(fc.tuple(fc.constantFrom("insert", "change", "delete", "append"), fc.nat(60)), {
  minLength: 1,
  maxLength: 4,
});

function pressFor({ bodies, layers, ending, mark, isEnded }) {
  const texts = bodies.map(
    (lines, index) => `${index < 2 ? FRONTMATTER : ""}${lines.join("\n")}${isEnded ? "\n" : ""}`,
  );
  const saved = texts.map((text) => mark + text.replaceAll("\n", ending));
  const files = { ...Object.fromEntries(LAYERS.map(({ path }, index) => [path, saved[index]])), "pay/a.md": "# A\n" };
  const targets = new Map([["src", { layers, linkAs: ["AGENTS.md"] }]]);
  const renderer = createRenderer({ targets }, async (name) => {
    const snapshot = memorySnapshot(files);
    await snapshot.load(snapshot.paths);
    return { name, snapshot, tree: name === "kb" ? await readTree(snapshot) : undefined };
  });
  return { renderer, files };
}

const printedLines = async (renderer) =>
  splitLines((await renderer.render(FILE)).bytes.toString().replace("\ufeff", ""));

function edit(lines, chosen) {
  const edited = [...lines];
  for (const [index, [action, at]] of chosen.entries()) {
    const line = at % (edited.length + 1);
    if (action === "append") edited.push(`New ${index}.`);
    else if (action === "insert" || line === edited.length) edited.splice(line, 0, `New ${index}.`);
    else edited.splice(line, 1, ...(action === "change" ? [`${edited[line]} and more`.trim()] : []));
  }
  return edited;
}

function checkRefusal({ code, message }, before, edited) {
  const generatedIn = (lines) => lines.filter((line) => GENERATED.test(line)).join("\n");
  const isInIndex = /Open when.*\n(?:.*\n)*?(?:New|and more).*\n(?:.*\n)*?- \[/.test(edited.join("\n"));
  const isDue = isInIndex || generatedIn(edited) !== generatedIn(before);
  expect({ code, message, isDue }).toEqual({ code: "unplaceable", message, isDue: true });
}

test("a random edit is refused for touching generated lines, or comes back from the sources as it was written", async () => {
  let placedCount = 0;
  const property = fc.asyncProperty(sources, steps, async (given, chosen) => {
    const { renderer, files } = pressFor(given);
    const before = await printedLines(renderer);
    const edited = edit(before, chosen);
    const placed = await locateEdits(renderer, FILE, edited, FILE.path).catch((error) => error);
    if (placed instanceof Error) return checkRefusal(placed, before, edited);
    placedCount++;
    const revisions = await toRevisions(placed, async (_, path) => files[path]);
    const ownIn = (lines) => lines.filter((line) => line !== "" && !GENERATED.test(line));
    expect(ownIn(await printedLines(renderer.revised(revisions)))).toEqual(ownIn(edited));
    for (const [path, text] of [...revisions.values()].flatMap((revision) => [...revision])) {
      const head = given.mark + (path.endsWith("NODE.md") ? FRONTMATTER.replaceAll("\n", given.ending) : "");
      expect(text.slice(0, head.length)).toBe(head);
      expect(text).not.toMatch(/\.contexts|<!--|Open when/);
      expect(text).not.toMatch(files[path].includes("\r\n") ? /(?<!\r)\n/ : /\r/);
      if (path === "mine.md") continue;
      for (const line of splitLines(text.replace("\ufeff", "")).filter((one) => /\[a\]|@~/.test(one))) {
        expect(LINES).toContain(line.replaceAll(" and more", ""));
      }
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 250 });
  expect(placedCount).toBeGreaterThan(150);
});

test.each([
  ["version 2, which leaves HTML alone", { format: "version 2" }, "../.contexts/files/kb/a.md"],
  ["version 3", undefined, "a.md"],
])("a link in HTML is read by the rules of %s", async (_, imported, spelt) => {
  const files = { "rules.md": "See [a](a.md).\n", "a.md": "# A\n" };
  const targets = new Map([["src", { layers: [{ source: "kb", path: "rules.md" }], linkAs: ["AGENTS.md"] }]]);
  const renderer = createRenderer({ targets, imported }, async (name) => ({ name, snapshot: memorySnapshot(files) }));
  const edited = [...(await printedLines(renderer)), '<a href="../.contexts/files/kb/a.md">A</a>'];
  const placed = await locateEdits(renderer, FILE, edited, FILE.path);
  expect(placed).toMatchObject([{ path: "rules.md", lines: [`<a href="${spelt}">A</a>`] }]);
});
