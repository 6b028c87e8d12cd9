/** The scripts that runners start. Approval covers them too, since editing one changes what the runner does. */
import fs from "node:fs";
import path from "node:path";
import { unlessGone } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { isInside } from "../../base/paths.js";
import { INTERPRETER, SHELL } from "../../formats/scripts/programs.js";
import type { RunWorkspace } from "../workspace/workspace.js";

export interface PinnedRunners {
  readonly runners: Readonly<Record<string, readonly string[]>>;
  /** The SHA-256 of each script of the project that a runner starts, by absolute path. */
  readonly scripts: Readonly<Record<string, string>>;
}

/** Which word of a command is the script that it starts, if any. */
function scriptIndex(argv: readonly string[]): number {
  const [program = ""] = argv;
  const name = path.basename(program);
  if (SHELL.test(name) || INTERPRETER.test(name)) {
    return argv.findIndex((word, index) => index > 0 && !word.startsWith("-"));
  }
  return /[\\/]/.test(program) ? 0 : -1;
}

const hashOf = (file: string): string | undefined => unlessGone(() => sha256(fs.readFileSync(file)));

/** A runner's script is the project's own, and never the copy in a worktree, which workers can change. */
export function pinRunners({ storage: { project }, runners }: RunWorkspace): PinnedRunners {
  const scripts: Record<string, string> = {};
  const pinned = Object.entries(runners).map(([name, argv]): [string, readonly string[]] => {
    const index = scriptIndex(argv);
    const file = path.resolve(project.root, argv[index] ?? ".");
    if (!fs.existsSync(file) || !fs.statSync(file).isFile()) return [name, argv];
    if (isInside(project.root, file)) scripts[file] = hashOf(file) as string;
    return [name, argv.with(index, file)];
  });
  return { runners: Object.fromEntries(pinned), scripts };
}

export function changedScripts({ scripts }: PinnedRunners): string[] {
  return Object.keys(scripts).filter((file) => hashOf(file) !== scripts[file]);
}
