/** The real command table and its parser, for tests that check many lines and run none. */

import { findCommandWord, parseArguments } from "../../cli/arguments.js";
import { COMMANDS } from "../../cli/commands.js";
import { splitLine } from "../../cli/completion/line.js";
import { findCommand } from "../../cli/find-command.js";

// The build defines this for the dashboard.
Object.assign(globalThis, { PAGE_FILES: {} });

/** The words of a call, up to a comment, a redirection or the next command. */
export function wordsOf(call: string) {
  const { words } = splitLine(`${call} `);
  const end = words.findIndex((word) => /^(?:#|<|2?>.*|\|\|?|&&?|;)$/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

/** The name of the command that these words call. Throws where the binary would refuse them before running it. */
export async function parseCall(words: string[]): Promise<string> {
  const at = findCommandWord(words);
  if (at < 0 && ["--help", "--version"].includes(words.join())) return "help";
  const rest = words.toSpliced(at, 1);
  if (words[at] === "help") return parseCall([...rest, "--help"]);
  const chosen = await findCommand(COMMANDS, words[at] ?? "", rest);
  if (!("command" in chosen)) return chosen.name;
  const { name, command, argv } = chosen;
  const { args, flags } = await parseArguments(name, command, argv);
  // Of the lists that are offered, only those of flags with several values are mere suggestions.
  const choices = [
    [args[0], command.offers?.[0]],
    ...Object.entries(flags).map(([key, value]) => [value, command.flags[key]?.offers]),
  ];
  for (const [value, offered] of choices) {
    if (typeof value === "string" && Array.isArray(offered) && !offered.includes(value)) {
      throw new Error(`\`${name}\` does not take \`${value}\``);
    }
  }
  return name;
}
