import type { CommandEntry } from "../command.js";
import { printable } from "../ui/terminal.js";
import { candidatesAfter } from "./candidates.js";
import { splitLine } from "./line.js";
import type { Shell } from "./shells.js";

/** A name with a control character could pose as two candidates, or drive the terminal. */
const isPlain = (word: string): boolean => !/[\t\n]/.test(word) && printable(word) === word;

/** What a shell's script reads on TAB. An error in the line or in the project only gives an empty answer. */
export async function complete(commands: readonly CommandEntry[], shell: Shell, text: string): Promise<string> {
  const line = splitLine(text);
  const [flagPrefix = ""] = /^--[^=]+=/.exec(line.typed) ?? [];
  const wantsFlag = !flagPrefix && line.typed.startsWith("-");
  const found = await candidatesAfter(commands, line.words.slice(1), {
    flagPrefix,
    wantsFlag,
    typed: line.typed,
  }).catch(() => []);
  if (typeof found === "string") return found;
  const spelled = found.filter(({ word }) => isPlain(word)).flatMap((one) => shell.spell(one, line, flagPrefix) ?? []);
  return ["words", ...new Set(spelled)].join("\n");
}
