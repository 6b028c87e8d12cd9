import type { Envelope } from "../../schema/generated/output.js";

/** Every error code, with the exit code that it ends the process with. Both are public interface. */
export const EXIT_CODES = {
  unexpected: 1,
  filesystem: 1,
  busy: 1,
  usage: 2,
  "invalid-manifest": 2,
  "invalid-source": 2,
  "invalid-settings": 2,
  "source-conflict": 2,
  "source-cycle": 2,
  "unknown-tag": 2,
  "unknown-agent": 2,
  "unknown-run": 2,
  "invalid-plan": 2,
  "unsafe-path": 2,
  "too-large": 2,
  unreachable: 3,
  "missing-ref": 3,
  "no-lock": 4,
  "no-repo": 4,
  "invalid-lock": 4,
  "conflicted-lock": 4,
  "lock-mismatch": 4,
  "invalid-record": 4,
  "invalid-history": 4,
  edited: 5,
  unplaceable: 5,
  unverified: 5,
  personal: 5,
  tracked: 5,
  "not-releasable": 5,
  "hidden-text": 5,
  secret: 5,
  policy: 5,
  unapproved: 5,
  "no-answer": 5,
  "not-ready": 5,
  unmerged: 5,
  cancelled: 130,
} as const;

/** For a command that ran to its end and found something. */
export const FINDINGS_EXIT = 5;

export type ErrorCode = keyof typeof EXIT_CODES;

/** One fault in one file. */
export interface Problem {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly message: string;
  readonly hint?: string;
}

interface Details {
  /** What to do next, naming the command where there is one. */
  readonly hint?: string;
  readonly problems?: readonly Problem[];
  readonly cause?: unknown;
}

export class ContextsError extends Error {
  override readonly name = "ContextsError";
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly problems: readonly Problem[];

  constructor(code: ErrorCode, message: string, details: Details = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
    this.problems = details.problems ?? [];
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

/** The line, counted from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

export function describeProblem({ file, line, column, message }: Problem): string {
  return `${[file, line, column].filter((part) => part !== undefined).join(":")}: ${message}`;
}

/** Orders the problems of one file from top to bottom. */
export function byPosition(a: Problem, b: Problem): number {
  return (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
}

/** One error that carries all the problems. */
export function problemError(code: ErrorCode, problems: readonly Problem[]): ContextsError {
  const hint = problems.find((problem) => problem.hint)?.hint ?? "correct that, and run the command again";
  return new ContextsError(code, problems.map(describeProblem).join("\n"), { hint, problems });
}

export function rejectProblems(code: ErrorCode, problems: readonly Problem[]): void {
  if (problems.length > 0) throw problemError(code, problems);
}

/** The `ENOENT`-style code of a system error. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error ? (error as NodeJS.ErrnoException).code : undefined;
}

export function toContextsError(error: unknown): ContextsError {
  if (error instanceof ContextsError) return error;
  const message = error instanceof Error ? error.message : String(error);
  return errnoOf(error)
    ? new ContextsError("filesystem", message, { hint: "fix that and run the command again", cause: error })
    : new ContextsError("unexpected", message, { hint: "run it again with `--verbose` for the trace", cause: error });
}

/** An error as `--json` shows it. */
export function errorData({ code, message, hint, problems }: ContextsError): NonNullable<Envelope["error"]> {
  return { code, message, hint: hint ?? null, problems: problems.length > 0 ? [...problems] : undefined };
}

/** For `catch`: a `ContextsError` becomes `undefined`, and any other error is a bug that must not be hidden. */
export function ignoreContextsError(error: unknown): undefined {
  if (!(error instanceof ContextsError)) throw error;
}

/** The result of `work`, or `undefined` if it throws a `ContextsError`. */
export function unlessInvalid<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return ignoreContextsError(error);
  }
}
