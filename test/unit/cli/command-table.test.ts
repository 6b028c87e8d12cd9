import { expect, test } from "vitest";
import { longName } from "../../../cli/arguments.js";
import { COMMANDS } from "../../../cli/commands.js";
import { GLOBAL_FLAGS } from "../../../cli/flags.js";
import { parseCall, wordsOf } from "../../support/command-table.js";

/** Every command and action, as `[name, declaration]`. */
const TABLE = (
  await Promise.all(
    COMMANDS.map(async ({ name, load }) => {
      const { default: loaded } = await load();
      if (!loaded.subcommands) return [[name, loaded]];
      return Object.entries(loaded.subcommands).map(([word, action]) => [`${name} ${word}`, action]);
    }),
  )
).flat();

/** A new command counts as one that writes until it is listed here. */
const READING = [
  ["status", "list", "diff", "why", "store path", "store verify", "completion"],
  ["tree", "audit", "review", "context", "contract", "check", "hook", "mcp"],
  ["task list", "runs list", "runs show", "runs logs", "runs why", "dashboard", "inbox status"],
].flat();

const USES = TABLE.flatMap(([name, { flags }]) =>
  Object.entries({ ...flags, ...GLOBAL_FLAGS }).map(([key, flag]) => ({ name, long: longName(key), ...flag })),
);

/** The keys under which the uses have more than one value. */
function disagreements(keyOf, valueOf) {
  const seen = {};
  for (const use of USES.filter(keyOf)) (seen[keyOf(use)] ??= new Set()).add(valueOf(use));
  return Object.entries(seen).filter(([, values]) => values.size > 1);
}

test("a flag has one form wherever it is taken", () => {
  const formOf = ({ value, short, alias }) => JSON.stringify({ value, short, alias });
  expect(disagreements(({ long }) => long, formOf)).toEqual([]);
});

test("a letter stands for one flag", () => {
  expect(
    disagreements(
      ({ short }) => short,
      ({ long }) => long,
    ),
  ).toEqual([]);
});

test.each(TABLE)(
  "`%s` takes the shared flags, and shows those for writing only if it writes",
  async (name, { flags }) => {
    expect(await parseCall([...name.split(" "), "--json", "--verbose", "-C", ".", "--help"])).toBe(name);
    expect(Object.keys(flags).filter((key) => key in GLOBAL_FLAGS)).toEqual([]);
    const shown = ["dryRun", "yes"].filter((key) => flags[key] && !flags[key].hidden);
    expect(shown).toEqual(READING.includes(name) ? [] : ["dryRun", "yes"]);
  },
);

test.each(TABLE)("`%s` has examples, and each is a call of it", async (name, { examples }) => {
  const called = await Promise.all(examples.map((example) => parseCall(wordsOf(example))));
  expect([...new Set(called)]).toEqual([name]);
});
