/** What may come next on a command line, read from the command table by the parser that commands use. */
import { homedir } from "node:os";
import { ITEM_KINDS } from "../../core/formats/items/item-id.js";
import { findCommandWord, longName, readArguments } from "../arguments.js";
import type { CommandEntry, CommandSyntax, CompletionValues, Flags } from "../command.js";
import { findCommand, findCommandEntry, findSubcommandWord } from "../find-command.js";
import { GLOBAL_FLAGS } from "../flags.js";
import { DYNAMIC_VALUES } from "./dynamic-values.js";

export interface Completion {
  readonly word: string;
  readonly about?: string;
}

/** Paths are left to the shell. */
type Candidates = "files" | "folders" | readonly Completion[];

interface Cursor {
  /** The `--flag=` that the word begins with, if it does. */
  readonly flagPrefix: string;
  readonly wantsFlag: boolean;
  /** The word, as far as it is typed. */
  readonly typed: string;
}

/** Replaces the word at the cursor, to see where the parser puts it. No real word holds it. */
const CURSOR_MARK = "\0";

const NO_COMMAND: CommandSyntax = { flags: {} };

function flagCandidates(flags: Flags): Completion[] {
  return Object.entries<Flags[string]>({ ...flags, ...GLOBAL_FLAGS }).flatMap(([key, { hidden, description }]) =>
    hidden ? [] : { word: `--${longName(key)}`, about: description },
  );
}

function argumentValues({ args = "", offers = [] }: CommandSyntax, index: number): CompletionValues | undefined {
  return offers[args.includes("...") ? Math.min(index, args.split(" ").length - 1) : index];
}

/** `words` are offered for the first argument, where that is the name of a command or a subcommand. */
async function candidatesFor(
  command: CommandSyntax,
  argv: readonly string[],
  cursor: Cursor,
  words?: Completion[],
): Promise<Candidates> {
  if (cursor.wantsFlag) return flagCandidates(command.flags);
  const { args, flags } = await readArguments("", command, [...argv, cursor.flagPrefix + CURSOR_MARK]);
  const key = Object.keys(flags).find((name) => [flags[name]].flat().includes(CURSOR_MARK));
  if (!key && words) return words;
  const declared: Flags = { ...command.flags, ...GLOBAL_FLAGS };
  const offers = (key ? declared[key]?.offers : argumentValues(command, args.length - 1)) ?? [];
  // A shell completes either paths or words, so the `kind:` of an id decides.
  const isId = ITEM_KINDS.some((kind) => cursor.typed.startsWith(`${kind}:`));
  const values = offers === "files-or-items" ? (isId ? "items" : "files") : offers;
  if (values === "files" || values === "folders") return values;
  const cwd = (flags.cwd as string | undefined)?.replace(/^~(?=\/|$)/, homedir);
  const names = typeof values === "string" ? await DYNAMIC_VALUES[values]({ cwd, offline: true }) : values;
  return names.map((word) => ({ word }));
}

export async function candidatesAfter(
  commands: readonly CommandEntry[],
  words: string[],
  cursor: Cursor,
): Promise<Candidates> {
  const at = findCommandWord(words);
  const name = words[at];
  const argv = words.filter((_, index) => index !== at);
  if (name === "help") return candidatesAfter(commands, argv, cursor);
  if (name === undefined) {
    const names = commands.map((entry) => ({ word: entry.name, about: entry.summary }));
    return candidatesFor(NO_COMMAND, argv, cursor, names);
  }
  const loaded = (await findCommandEntry(commands, name)?.load())?.default;
  if (loaded && "subcommands" in loaded && findSubcommandWord(loaded, argv) < 0) {
    const names = Object.entries(loaded.subcommands).map(([word, { summary }]) => ({ word, about: summary }));
    return candidatesFor(loaded.subcommands[loaded.defaultSubcommand ?? ""] ?? NO_COMMAND, argv, cursor, names);
  }
  const found = await findCommand(commands, name, argv);
  return "command" in found ? candidatesFor(found.command, found.argv, cursor) : [];
}
