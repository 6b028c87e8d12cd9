/** What may come next on a command line, read from the command table by the parser that commands use. */
import { homedir } from "node:os";
import { findCommandWord, longName, readArguments } from "../arguments.js";
import type { CommandSyntax, CompletionValues, Flags } from "../command.js";
import { COMMANDS, findCommandEntry } from "../commands.js";
import { chooseCommand, findActionWord } from "../find-command.js";
import { GLOBAL_FLAGS } from "../flags.js";
import { DYNAMIC_VALUES } from "./dynamic-values.js";

export interface Completion {
  readonly word: string;
  readonly about?: string;
}

/** Paths are left to the shell. */
type Found = "files" | "folders" | readonly Completion[];

interface Cursor {
  /** The `--flag=` that the word begins with, if it does. */
  readonly lead: string;
  readonly wantsFlag: boolean;
}

/** Stands in for the word at the cursor, to see where the parser puts it. No real word holds it. */
const HERE = "\0";

const NO_COMMAND: CommandSyntax = { flags: {} };

function flagCandidates(flags: Flags): Completion[] {
  return Object.entries<Flags[string]>({ ...flags, ...GLOBAL_FLAGS }).flatMap(([key, { hidden, description }]) =>
    hidden ? [] : { word: `--${longName(key)}`, about: description },
  );
}

function argumentOffer({ args = "", offers = [] }: CommandSyntax, index: number): CompletionValues | undefined {
  return offers[args.includes("...") ? Math.min(index, args.split(" ").length - 1) : index];
}

/** `words` stand for the first argument, where that is the name of a command or an action. */
async function within(
  command: CommandSyntax,
  argv: readonly string[],
  cursor: Cursor,
  words?: Completion[],
): Promise<Found> {
  if (cursor.wantsFlag) return flagCandidates(command.flags);
  const { args, flags } = await readArguments("", command, [...argv, cursor.lead + HERE]);
  const key = Object.keys(flags).find((name) => [flags[name]].flat().includes(HERE));
  if (!key && words) return words;
  const declared: Flags = { ...command.flags, ...GLOBAL_FLAGS };
  const offer = (key ? declared[key]?.offers : argumentOffer(command, args.length - 1)) ?? [];
  if (offer === "files" || offer === "folders") return offer;
  const cwd = (flags.cwd as string | undefined)?.replace(/^~(?=\/|$)/, homedir);
  const names = typeof offer === "string" ? await DYNAMIC_VALUES[offer]({ cwd, offline: true }) : offer;
  return names.map((word) => ({ word }));
}

export async function candidatesAfter(words: readonly string[], cursor: Cursor): Promise<Found> {
  const at = findCommandWord(words);
  const name = words[at];
  const argv = words.filter((_, index) => index !== at);
  if (name === "help") return candidatesAfter(argv, cursor);
  if (name === undefined) {
    const commands = COMMANDS.map((listing) => ({ word: listing.name, about: listing.summary }));
    return within(NO_COMMAND, argv, cursor, commands);
  }
  const loaded = (await findCommandEntry(name)?.load())?.default;
  if (loaded && "actions" in loaded && findActionWord(loaded, argv) < 0) {
    const actions = Object.entries(loaded.actions).map(([word, { summary }]) => ({ word, about: summary }));
    return within(loaded.actions[loaded.otherwise ?? ""] ?? NO_COMMAND, argv, cursor, actions);
  }
  const chosen = await chooseCommand(name, argv);
  return "command" in chosen ? within(chosen.command, chosen.argv, cursor) : [];
}
