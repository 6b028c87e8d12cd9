/** Which command the words name, and which of its actions if it has some. */
import { ContextsError } from "../core/base/error.js";
import { getOwn } from "../core/base/records.js";
import { quoteAll } from "../core/base/words.js";
import { findCommandWord, unknownWord } from "./arguments.js";
import type { Command, CommandFamily, Flags } from "./command.js";
import { COMMANDS, type CommandEntry, findCommandEntry } from "./commands.js";
import { GLOBAL_FLAGS } from "./flags.js";

interface Chosen {
  readonly listing: CommandEntry;
  /** One word, or two for an action. */
  readonly name: string;
  readonly summary: string;
  readonly command: Command;
  /** Without those words. */
  readonly argv: readonly string[];
}

/** Help is wanted, and no action is named. */
interface WholeFamily {
  readonly listing: CommandEntry;
  readonly family: CommandFamily;
}

export function findActionWord({ actions }: CommandFamily, argv: readonly string[]): number {
  const flags: Flags = Object.assign({}, GLOBAL_FLAGS, ...Object.values(actions).map((action) => action.flags));
  return findCommandWord(argv, flags);
}

async function chooseAction(
  listing: CommandEntry,
  family: CommandFamily,
  argv: readonly string[],
): Promise<Chosen | WholeFamily> {
  const { name } = listing;
  const at = findActionWord(family, argv);
  if (at < 0 && argv.some((word) => word === "--help" || word === "-h")) return { listing, family };
  const word = argv[at] ?? family.otherwise;
  const names = Object.keys(family.actions);
  if (word === undefined) {
    throw new ContextsError("usage", `\`${name}\` needs an action`, { hint: `its actions are ${quoteAll(names)}` });
  }
  const command = getOwn(family.actions, word);
  if (!command) throw await unknownWord("action", word, names, `contexts ${name} --help`);
  const rest = argv.filter((_, index) => index !== at);
  return { listing, name: `${name} ${word}`, summary: command.summary, command, argv: rest };
}

export async function chooseCommand(word: string, argv: readonly string[]): Promise<Chosen | WholeFamily> {
  const listing = findCommandEntry(word);
  const names = [...COMMANDS.map(({ name }) => name), "help"];
  if (!listing) throw await unknownWord("command", word, names, "contexts --help");
  const { default: loaded } = await listing.load();
  if ("actions" in loaded) return chooseAction(listing, loaded, argv);
  return { listing, name: listing.name, summary: listing.summary, command: loaded, argv };
}
