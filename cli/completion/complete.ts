import { printable } from "../ui/terminal.js";
import { candidatesAfter } from "./candidates.js";
import { splitLine } from "./line.js";
import type { Shell } from "./shells.js";

/** A name with a control character could pose as two candidates, or drive the terminal. */
const isPlain = (word: string): boolean => !/[\t\n]/.test(word) && printable(word) === word;

/** What a shell's script reads on TAB. A fault in the line or in the project is no more than an empty answer. */
export async function complete(shell: Shell, text: string): Promise<string> {
  const line = splitLine(text);
  const [lead = ""] = /^--[^=]+=/.exec(line.typed) ?? [];
  const wantsFlag = !lead && line.typed.startsWith("-");
  const found = await candidatesAfter(line.words.slice(1), { lead, wantsFlag }).catch(() => []);
  if (typeof found === "string") return found;
  const spelled = found.filter(({ word }) => isPlain(word)).flatMap((one) => shell.spell(one, line, lead) ?? []);
  return ["words", ...new Set(spelled)].join("\n");
}
