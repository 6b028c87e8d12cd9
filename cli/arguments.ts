/** Parses a command's arguments. cac writes the help; it does not parse, as it turns `1.10` into 1.1. */
import { type ParseArgsConfig, parseArgs } from "node:util";
import { ContextsError } from "../core/base/error.js";
import type { CommandSyntax, Flag, Flags } from "./command.js";
import { GLOBAL_FLAGS } from "./flags.js";

export interface ParsedArguments {
  readonly args: string[];
  readonly flags: Record<string, string | string[] | boolean>;
}

export function longName(key: string): string {
  return key.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** The index of the first word that is neither a flag nor the value of one of these flags. */
export function findCommandWord(argv: readonly string[], flags: Flags = GLOBAL_FLAGS): number {
  const valued = Object.entries(flags).flatMap(([key, { value, short }]) =>
    value ? [`--${longName(key)}`, ...(short ? [`-${short}`] : [])] : [],
  );
  return argv.findIndex((word, index) => !word.startsWith("-") && !valued.includes(argv[index - 1] ?? ""));
}

export async function unknownWord(
  kind: "command" | "action" | "flag",
  word: string,
  known: readonly string[],
  help: string,
): Promise<ContextsError> {
  const { suggest } = await import("../core/base/suggest.js");
  return new ContextsError("usage", `unknown ${kind} \`${word}\``, { hint: suggest(word, known) ?? `see \`${help}\`` });
}

function argumentsProblem(command: CommandSyntax, { args, flags }: ParsedArguments): string | undefined {
  // An unset shell variable must not come to mean the current folder.
  if ([...args, ...Object.values(flags).flat()].includes("")) return "was given an empty argument";
  for (const key of Object.keys(flags)) {
    const other = command.flags?.[key]?.excludes?.find((excluded) => excluded in flags);
    if (other) return `cannot take both \`--${longName(key)}\` and \`--${longName(other)}\``;
  }
  const slots = command.args?.split(" ") ?? [];
  const missing = slots.filter((slot) => slot.startsWith("<"))[args.length];
  const where = Object.values(flags).some(Array.isArray) ? ", before any flag that takes a list" : "";
  if (missing) return `needs ${missing.replace("...", "")}${where}`;
  if (args.length <= slots.length || command.args?.includes("...")) return undefined;
  return slots.length === 0 ? "takes no arguments" : `takes only ${command.args}`;
}

const helpOn = (name: string): string => `contexts ${name} --help`;

function usageError(name: string, message: string): ContextsError {
  return new ContextsError("usage", message, { hint: `see \`${helpOn(name)}\`` });
}

/** Takes any number of arguments, so that it also reads a line that is half typed. */
export async function readArguments(
  name: string,
  command: CommandSyntax,
  argv: readonly string[],
): Promise<ParsedArguments> {
  const byName = new Map<string, Flag & { key: string }>();
  const options: NonNullable<ParseArgsConfig["options"]> = {};
  for (const [key, flag] of Object.entries<Flag>({ ...command.flags, ...GLOBAL_FLAGS } satisfies Flags)) {
    for (const long of [longName(key), flag.alias]) if (long) byName.set(long, { ...flag, key });
  }
  for (const [long, { value, short }] of byName) {
    options[long] = { type: value ? "string" : "boolean", ...(short && { short }) };
  }

  const known = [...byName.keys()].map((long) => `--${long}`);
  const parsed: ParsedArguments = { args: [], flags: {} };
  let list: string[] | undefined;
  for (const token of parseArgs({ args: [...argv], options, strict: false, tokens: true }).tokens) {
    if (token.kind === "positional") (list ?? parsed.args).push(token.value);
    else list = undefined;
    if (token.kind !== "option") continue;
    const flag = byName.get(token.name);
    if (!flag) throw await unknownWord("flag", token.rawName, known, helpOn(name));
    if (!flag.value && token.value !== undefined) throw usageError(name, `\`${token.rawName}\` takes no value`);
    if (flag.value && (!token.value || (!token.inlineValue && /^-./.test(token.value)))) {
      throw usageError(name, `\`${token.rawName}\` needs a value`);
    }
    if (flag.value?.endsWith("...")) {
      list = [...((parsed.flags[flag.key] as string[] | undefined) ?? []), token.value as string];
    }
    parsed.flags[flag.key] = list ?? token.value ?? true;
    if (flag.yieldsToArguments && command.args && parsed.args.length === 0) list = undefined;
  }
  return parsed;
}

export async function parseArguments(
  name: string,
  command: CommandSyntax,
  argv: readonly string[],
): Promise<ParsedArguments> {
  const parsed = await readArguments(name, command, argv);
  const problem = parsed.flags.help ? undefined : argumentsProblem(command, parsed);
  if (problem) throw usageError(name, `\`${name}\` ${problem}`);
  return parsed;
}
