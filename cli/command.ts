import type { Session } from "../core/base/session.js";
import type { Lines } from "./ui/terminal.js";

/** Completion values that are read from the project. */
export type DynamicValueKind =
  "tags" | "agents" | "owners" | "installed" | "runs" | "tasks" | "runners" | "items" | "held" | "tools";

/** What TAB offers for a value. */
export type CompletionValues = "files" | "folders" | "files-or-items" | DynamicValueKind | readonly string[];

export interface Flag {
  readonly description: string;
  /** The name of its value in help. Without one it is a switch; ending in `...` it takes several. */
  readonly value?: string;
  /** Although it takes several values, it takes only one if it comes before the command's arguments. */
  readonly yieldsToArguments?: boolean;
  readonly short?: string;
  /** Another long name. */
  readonly alias?: string;
  readonly offers?: CompletionValues;
  /** The flags that it cannot be given with. */
  readonly excludes?: readonly string[];
  /** Accepted, but left out of help and completion. */
  readonly hidden?: boolean;
}

export type Flags = Readonly<Record<string, Flag>>;

type Values<F extends Flags> = {
  readonly [Name in keyof F]?: F[Name] extends { value: `${string}...` }
    ? string[]
    : F[Name] extends { value: string }
      ? string
      : boolean;
};

export interface CommandInvocation<F extends Flags> {
  readonly args: readonly string[];
  /** By their camel-case names, as typed: `--tag 1.10` stays `1.10`. */
  readonly flags: Values<F>;
  readonly session: Session;
  /** Whether a person may be asked: there is a terminal, and neither `-y` nor `--json`. */
  readonly canAsk: boolean;
  readonly commands: readonly CommandEntry[];
}

export interface CommandOutcome {
  /** The keys of the `--json` document. */
  readonly data: object;
  /** The same for people. */
  readonly text: () => Lines;
  /** Warnings and notes for people, which go to stderr. */
  readonly notes?: (verbose: boolean) => Lines;
  /** False for findings, which end in exit 5. */
  readonly ok?: boolean;
  /** Replaces that exit code. */
  readonly exitCode?: number;
}

export interface CommandSyntax<F extends Flags = Flags> {
  /** As help shows them: `<one>`, `[optional]`, `<...many>`, `[...any]`. */
  readonly args?: string;
  /** For each of `args` in turn. */
  readonly offers?: readonly CompletionValues[];
  readonly flags: F;
}

export interface Command<F extends Flags = Flags> extends CommandSyntax<F> {
  readonly examples: readonly string[];
  run(invocation: CommandInvocation<F>): Promise<CommandOutcome>;
}

/** Infers the types of a command's flags from their declaration. */
export function defineCommand<const F extends Flags>(command: Command<F>): Command {
  return command as Command;
}

export interface Subcommand<F extends Flags = Flags> extends Command<F> {
  readonly summary: string;
}

/** A command of two words, such as `store prune`. Each subcommand has its own arguments, flags and help. */
export interface CommandFamily {
  readonly subcommands: Readonly<Record<string, Subcommand>>;
  /** The subcommand that is meant when none is named. */
  readonly defaultSubcommand?: string;
}

export function defineSubcommand<const F extends Flags>(subcommand: Subcommand<F>): Subcommand {
  return subcommand as Subcommand;
}

/** A row of the command table. */
export interface CommandEntry {
  readonly name: string;
  readonly alias?: string;
  readonly summary: string;
  readonly load: () => Promise<{ default: Command | CommandFamily }>;
}
