/** Flags that several commands share, so that each means the same everywhere. */
import type { Flag, Flags } from "./command.js";

export const GLOBAL_FLAGS = {
  json: { description: "Print one JSON document" },
  verbose: { description: "Say more, and show the trace of an error" },
  cwd: { short: "C", value: "dir", offers: "folders", description: "Run as if started in this folder" },
  help: { short: "h", description: "Show this help" },
} as const satisfies Flags;

export const OFFLINE = { offline: { description: "Use only the project and the store" } } as const satisfies Flags;

export const WRITE_FLAGS = {
  dryRun: { description: "List the changes and make none" },
  yes: { short: "y", description: "Ask nothing" },
} as const satisfies Flags;

/** For commands that only read, and that scripts written for agent-contexts call with the flags of those that write. */
export const IGNORED_FLAGS = {
  dryRun: { ...WRITE_FLAGS.dryRun, hidden: true },
  yes: { ...WRITE_FLAGS.yes, hidden: true },
} as const satisfies Flags;

export const INSTALL_FLAGS = {
  force: { description: "Set edited files aside as NAME.bak; with add, hand-written ones too" },
  ...OFFLINE,
  ...WRITE_FLAGS,
} as const satisfies Flags;

export function tagFlag(description: string): { tag: Flag & { value: "name" } } {
  return { tag: { value: "name", alias: "profile", offers: "tags", description } };
}

export function agentFlag(description: string): { agent: Flag & { value: "names..." } } {
  const flag = { value: "names...", offers: "agents", yieldsToArguments: true } as const;
  return { agent: { ...flag, description: `${description} (default: CONTEXTS_AGENT)` } };
}

export function ownerFlag(description: string): { owner: Flag & { value: "handles..." } } {
  return { owner: { value: "handles...", offers: "owners", description } };
}

export const RECURSIVE = {
  recursive: { short: "r", description: "Run in every listed repo, or else in every repo below this folder" },
} as const satisfies Flags;

export const ONLY_PRIVATE = { private: { description: "Only your private sources" } } as const satisfies Flags;

export const USER_LEVEL = {
  global: {
    short: "g",
    description: "Work on your user-level install, which every project gets",
    excludes: ["recursive", "private", "linkAs", "includeDrifted"],
  },
} as const satisfies Flags;

export const RUNNER = {
  runner: {
    value: "name",
    offers: "runners",
    description: "claude, codex, gemini, or one of the manifest's `runners`",
  },
} as const satisfies Flags;

export const SIGNER = {
  by: { value: "name", description: "Who decides (default: git's user.name)" },
} as const satisfies Flags;

export const APPROVAL_FLAGS = {
  approve: { description: "Allow changes under a locked decision, or to a gate's script" },
  ...SIGNER,
} as const satisfies Flags;

export const ALLOW_RUN = {
  allowRun: { value: "items...", offers: "held", description: "Approve what these items run (item, or item@hash)" },
} as const satisfies Flags;
