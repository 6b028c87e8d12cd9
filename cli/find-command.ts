/** Which command the words name, and which of its subcommands if it has some. Help calls these "actions". */
import { ContextsError } from "../core/base/error.js";
import { getOwn } from "../core/base/records.js";
import { quoteAll } from "../core/base/words.js";
import { findCommandWord, unknownWord } from "./arguments.js";
import type { Command, CommandEntry, CommandFamily, Flags } from "./command.js";
import { GLOBAL_FLAGS } from "./flags.js";

/** `name` is one word, or two for a subcommand, and `argv` lacks those words. A family comes back only for its help. */
type FoundCommand = Pick<CommandEntry, "name" | "summary"> &
  ({ readonly command: Command; readonly argv: readonly string[] } | { readonly family: CommandFamily });

export function findCommandEntry(commands: readonly CommandEntry[], word: string): CommandEntry | undefined {
  return commands.find(({ name, alias }) => word === name || word === alias);
}

export function findSubcommandWord({ subcommands }: CommandFamily, argv: readonly string[]): number {
  const flags: Flags = Object.assign({}, GLOBAL_FLAGS, ...Object.values(subcommands).map((one) => one.flags));
  return findCommandWord(argv, flags);
}

export async function findCommand(
  commands: readonly CommandEntry[],
  word: string,
  argv: readonly string[],
): Promise<FoundCommand> {
  const entry = findCommandEntry(commands, word);
  const known = [...commands.map(({ name }) => name), "help"];
  if (!entry) throw await unknownWord("command", word, known, "contexts --help");
  const { name, summary } = entry;
  const { default: loaded } = await entry.load();
  if (!("subcommands" in loaded)) return { name, summary, command: loaded, argv };

  const at = findSubcommandWord(loaded, argv);
  if (at < 0 && (argv.includes("--help") || argv.includes("-h"))) return { name, summary, family: loaded };
  const second = argv[at] ?? loaded.defaultSubcommand;
  const names = Object.keys(loaded.subcommands);
  if (second === undefined) {
    throw new ContextsError("usage", `\`${name}\` needs an action`, { hint: `its actions are ${quoteAll(names)}` });
  }
  const command = getOwn(loaded.subcommands, second);
  if (!command) throw await unknownWord("action", second, names, `contexts ${name} --help`);
  return {
    name: `${name} ${second}`,
    summary: command.summary,
    command,
    argv: argv.filter((_, index) => index !== at),
  };
}
