/**
 * The one way out to the terminal. Text from sources may hold escape sequences, so every control character is made
 * visible. Our own colours use a random mark in place of the escape character until that is done.
 */
import { fstatSync, writeSync } from "node:fs";
import type { ChalkInstance } from "chalk";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Text to print: one string, or its lines. */
export type Lines = string | readonly string[];

type Output = "stdout" | "stderr";

const DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 } as const;
const ESCAPE_MARK = `\u{f0000}${Math.random().toString(36).slice(2)}`;
/** Controls, what reorders text, and the tag characters that hide it (but for those of a flag). */
const UNPRINTABLE =
  /\r(?!\n)|[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069]|(?<!\u{1f3f4}[\u{e0061}-\u{e007a}]{0,5})[\u{e0000}-\u{e007f}]/gu;

let chalk: ChalkInstance | undefined;

/** `fstat` first, because loading `node:tty` costs more than the rest of a small run's output. */
function isTerminal(stream: "stdin" | Output): boolean {
  return fstatSync(DESCRIPTORS[stream]).isCharacterDevice() && process[stream].isTTY;
}

export function hasTerminal(): boolean {
  return isTerminal("stdout") && isTerminal("stderr") && isTerminal("stdin") && !process.env.CI;
}

export async function setUpColour(): Promise<void> {
  // NO_COLOR wins. chalk ignores it, and Node, which colours the prompts, puts FORCE_COLOR first.
  if (process.env.NO_COLOR) delete process.env.FORCE_COLOR;
  const wanted = !process.env.NO_COLOR && (process.env.FORCE_COLOR !== undefined || isTerminal("stdout"));
  if (wanted) chalk = (await import("chalk")).default;
}

export function paint(style: Style, text: string): string {
  const [open = "", close = ""] = chalk?.[style]("\0").replaceAll("\u001b", ESCAPE_MARK).split("\0") ?? [];
  return open + text + close;
}

function escapeCharacter(character: string): string {
  return character.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function printable(text: string): string {
  return text.replaceAll(UNPRINTABLE, escapeCharacter).replaceAll(ESCAPE_MARK, "\u001b");
}

/** Set once a stream has text of ours, which all later text must then queue behind. */
const streaming = new Set<Output>();

/** Opening a stream on a pipe takes a tenth of a small run, so it is left for what one write does not take. */
function print(output: Output, lines: Lines): void {
  const text = [lines].flat().join("\n");
  if (text === "") return;
  let rest = Buffer.from(`${printable(text)}\n`);
  try {
    if (!streaming.has(output) && !isTerminal(output)) rest = rest.subarray(writeSync(DESCRIPTORS[output], rest));
  } catch {
    // The pipe is full, or its reader has left, as `head` does.
  }
  if (rest.length === 0) return;
  if (!streaming.has(output)) process[output].on("error", () => {});
  streaming.add(output);
  process[output].write(rest);
}

/** Ends the process without waiting for V8 to tidy up, unless output or other work is still on its way. */
export function exitWith(code: number): void {
  process.exitCode = code;
  // Bun, which runs the executable, does not list its servers and streams here.
  if (!process.versions.bun && process.getActiveResourcesInfo().length === 0) process.exit();
}

export const printData = (lines: Lines): void => print("stdout", lines);
export const printNote = (lines: Lines): void => print("stderr", lines);

export function printJson(document: object): void {
  printData(JSON.stringify(document, undefined, isTerminal("stdout") ? 2 : undefined));
}
