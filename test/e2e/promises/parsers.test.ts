import fs from "node:fs";
import vm from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitConflict } from "../../../core/base/conflict.js";
import { ContextsError } from "../../../core/base/error.js";
import { createRuleMatcher, parseRules } from "../../../core/formats/codeowners/rules.js";
import { parseDefinition, toCommand, toRule, toSubagent } from "../../../core/formats/items/markdown-items.js";
import { parseLock } from "../../../core/formats/lock/parse.js";
import { parseNodeText } from "../../../core/formats/tree/frontmatter.js";
import { findCopy, instructionBlock } from "../../../core/install/disk/instruction-block.js";
import { defaultName, parseLocation, splitSpecifier } from "../../../core/sources/specifier.js";
import { printCoverage, quickOrLong, SEED } from "../../support/long-form.js";

const LOCK = JSON.parse(fs.readFileSync(new URL("../../golden/lock-2.json", import.meta.url), "utf8"))["contexts.lock"];
const LOCK_LINES = LOCK.split(/(?<=\n)/);
const MARKERS = ["<<<<<<< HEAD\n", "||||||| base\n", "=======\n", ">>>>>>> other\n", "=======\r\n"];
const BLOCK = instructionBlock("AGENTS.md", ["team"]);
const BLOCK_WORDS = [
  ...BLOCK.write("", "Text.\n").split(/(?<=\n)/),
  ...MARKERS,
  "```\n",
  "~~~\n",
  "---\n",
  "<!--",
  "\\",
];
const ODD = ["\n", "\r\n", " ", "\t", "\0", "\ufeff", "\ud800", "é", "a", "__proto__", "constructor"];
/** Far beyond what any parser needs: it only turns a hang into a failure that shows the input. */
const HANG_MS = 10_000;

const PARSERS = {
  "source specifier": {
    words: "https:// ssh:// git@ file:// ext:: host : / \\ @ # ? % %2d .git /tree/ /-/tree/ . .. ~ - [ ] C: ^1.0".split(
      " ",
    ),
    starts: ["", "https://host/", "a/"],
    parse: (text) => {
      defaultName(text);
      parseLocation(splitSpecifier(text, "/nowhere", "/nowhere").url);
    },
  },
  frontmatter: {
    words: `---|...|title: |owners:|paths: |soft_links: |- |  |[|]|{|}|,|"|'|\\|\\u|\\U99999999|#|>|@|*|&|!|:|\n  `
      .split("|")
      .concat("|"),
    starts: ["---\n", "---\nowners: ", "---\ntitle: ", "---\npaths: [", '---\ntitle: "'],
    parse: (text) => parseNodeText(`${text}\n---\n# Body\n`),
  },
  item: {
    words: '---\n|name: |tools: |paths: |hooks:|<<: |- |  |[|]|{|}|(|,|"|#|>|*a|&a |!|:|`|```|!{|$1|${input:'.split(
      "|",
    ),
    starts: ["---\n", "---\nname: ", "---\ntools: ", "---\n---\n"],
    parse: (text) => {
      const file = parseDefinition("a.md", `${text}\n---\nBody\n`);
      return [toRule(file, "a.md"), toSubagent(file, "a.md"), toCommand(file, "a.md"), toCommand(file, "a.toml")];
    },
  },
  "conflicted lock": {
    words: [...MARKERS, ...'{ } [ ] , : " null 1 "version":1 "version":2 "sources": "targets":'.split(" ")],
    starts: ["", "{", LOCK],
    parse: (text) => Object.values(splitConflict(text)).map((side) => parseLock(side, "/nowhere")),
  },
  "instruction block": {
    words: BLOCK_WORDS,
    starts: ["", "---\n", BLOCK.write("Own.\n", "Text.\n")],
    parse: (text) => [BLOCK.read(text), BLOCK.write(text, "New.\n"), BLOCK.remove(text)],
  },
  CODEOWNERS: {
    words: "* ** / ? \\ # ! [ ] @ @org/team a@b.c . - docs".split(" "),
    starts: ["", "* ", "/"],
    parse: (text) => createRuleMatcher(parseRules(text.split("\n")))("docs/a/aaaaaaaaaaaaaaaa/b.md"),
  },
};

const call = new vm.Script("run()");
const context = vm.createContext();

function expectResultOrCodedError(parse, inputs, numRuns) {
  const check = (text) => {
    try {
      // The guard starts a thread, which costs far more than parsing a short text.
      if (text.length < 10_000) parse(text);
      else call.runInContext(Object.assign(context, { run: () => parse(text) }), { timeout: HANG_MS });
    } catch (error) {
      expect(error, error.stack?.slice(0, 600)).toBeInstanceOf(ContextsError);
    }
  };
  fc.assert(
    fc.property(inputs, ([start, words, length]) => check(start + "".padEnd(length ?? words.length, words))),
    { seed: SEED, numRuns, endOnFailure: true },
  );
}

describe.each(Object.entries(PARSERS))("the %s parser", (name, { words, starts, parse }) => {
  const word = fc.oneof(
    { arbitrary: fc.constantFrom(...words), weight: 5 },
    fc.constantFrom(...ODD),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const phrase = (maxLength) => fc.array(word, { minLength: 1, maxLength, size: "max" }).map((parts) => parts.join(""));

  test("answers any mix of its own syntax", () => {
    const runs = quickOrLong(500, 20_000);
    expectResultOrCodedError(parse, fc.tuple(fc.constantFrom(...starts), phrase(30)), runs);
    printCoverage(`${name}: ${runs} inputs`);
  });

  test("answers a few words repeated to half a megabyte", () => {
    const runs = quickOrLong(12, 150);
    expectResultOrCodedError(parse, fc.tuple(fc.constantFrom(...starts), phrase(3), fc.constant(500_000)), runs);
    printCoverage(`${name}: ${runs} long inputs`);
  });
});

test("a block gives back any text that it was given, and leaves the own text as it was", () => {
  const textOf = (words) => fc.array(fc.constantFrom(...words), { maxLength: 8 }).map((parts) => parts.join(""));
  const layer = textOf([...BLOCK_WORDS, "\n"]).map((text) => text.replaceAll("\r", ""));
  const own = textOf(["Own.\n", "\n", "Own.\r\n", "---\n", "```\n", "Own."]);
  const roundTrip = (text, content) => {
    // Own text that is a copy of the content becomes the block.
    fc.pre(findCopy(text, content) === undefined);
    const written = BLOCK.write(text, content);
    expect(BLOCK.read(written)).toBe(content);
    expect(BLOCK.remove(written)).toBe(text);
  };
  fc.assert(fc.property(own, layer, roundTrip), { seed: SEED, numRuns: quickOrLong(500, 20_000) });
});

test("a real lock with markers put in and lines moved or dropped gives a lock or a coded error", () => {
  const line = fc.nat(LOCK_LINES.length);
  const splices = fc.array(fc.tuple(line, fc.nat(2), fc.constantFrom("", ...MARKERS, ...MARKERS, ...LOCK_LINES)), {
    maxLength: 5,
  });
  const texts = splices.map((all) => all.reduce((lines, splice) => lines.toSpliced(...splice), LOCK_LINES).join(""));
  const runs = quickOrLong(500, 20_000);
  expectResultOrCodedError(PARSERS["conflicted lock"].parse, fc.tuple(fc.constant(""), texts), runs);
  printCoverage(`spliced lock: ${runs} inputs`);
});
