/**
 * Our lines go at the top of a shell hook, before it can exit. Any other hook is renamed, and a shell hook of ours
 * runs it afterwards.
 */
import { isUtf8 } from "node:buffer";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { isInside, joinPath, nameOf, parentOf } from "../../base/paths.js";
import { shellWord } from "../../base/shell.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { type Body, bodyAt, type Change, write } from "../../install/disk/changes.js";
import type { Disk } from "../../install/disk/inspect.js";
import { pathAliasesOf } from "../../install/disk/path-aliases.js";
import { fromRoot, type Project } from "../../install/disk/project.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { type PatchPurpose, type SettingsPatch, SHEBANG, scriptPatch } from "./patch.js";
import { planPatches } from "./plan-patches.js";
import type { SetupContext, SetupFilePlan } from "./types.js";

export interface HooksFolder {
  /** From the project's root. */
  readonly path: string;
  /** Husky runs each file with `sh`, whatever its mode and its first line. */
  readonly isHusky: boolean;
  /** It lies outside the repository, so other repositories may use it too. */
  readonly isShared: boolean;
}

const SHELL = /^#!\s*\S*\/(?:env\s+(?:-S\s+)?)?(?:ba|da|k|z)?sh\b/;
const BACKUP_SUFFIX = ".before-contexts";
const EXECUTABLE = 0o755;

/** `undefined` if hooks are turned off by `core.hooksPath=/dev/null`. */
export async function findHooksFolder(project: Project, checkout: Checkout): Promise<HooksFolder | undefined> {
  const { common } = gitFoldersOf(checkout);
  const setting = (await git(checkout.folder, ["config", "--path", "core.hooksPath"]).tryText())?.replace(/\r?\n$/, "");
  if (setting === "/dev/null") return undefined;
  const named = setting ? path.resolve(checkout.top, setting) : path.join(common, "hooks");
  const folder = pathAliasesOf(project, named).at(-1) as string;
  const isHusky = /[\\/]\.husky[\\/]_$/.test(folder);
  return {
    path: fromRoot(project, isHusky ? path.dirname(folder) : folder),
    isHusky,
    isShared: ![checkout.top, common].some((inside) => isInside(inside, folder)),
  };
}

/** Git runs hooks at the top of the worktree. Each project of a repository has a block of its own. */
function patchesOf({ prefix }: Checkout, folder: HooksFolder): SettingsPatch[] {
  const contexts = prefix === "." ? "contexts" : `contexts -C ${shellWord(`./${prefix}`)}`;
  const lock = joinPath(prefix, LOCK_NAME);
  const hasLock = `[ -f ${shellWord(lock)} ]`;
  const install = [
    `if ${hasLock} && command -v contexts >/dev/null 2>&1; then`,
    `  ${contexts} install --offline </dev/null >/dev/null || true`,
    "fi",
  ];
  const isOurs = folder.isShared
    ? ` && { ${hasLock} || git cat-file -e ${shellWord(`HEAD:${lock}`)} 2>/dev/null; }`
    : "";
  const check = [
    `if [ -n "\${CONTEXTS_AGENT:-}" ]${isOurs}; then`,
    `  ${contexts} check --staged --agent="$CONTEXTS_AGENT" </dev/null || exit 1`,
    "fi",
  ];
  const label = prefix === "." ? undefined : `contexts setup in ${JSON.stringify(prefix)}`;
  const patch = (name: string, purpose: PatchPurpose, lines: readonly string[]): SettingsPatch =>
    scriptPatch({ path: joinPath(folder.path, name), purpose }, lines, label);
  return [
    patch("post-checkout", "install", install),
    patch("post-merge", "install", install),
    patch("pre-commit", "check", check),
  ];
}

/** A file keeps its folder, to find what lies beside it. A link keeps its name, by which a dispatcher knows the event. */
function backupPathOf(file: string, kind: Body["kind"]): string {
  return kind === "file" ? file + BACKUP_SUFFIX : `${parentOf(file)}${BACKUP_SUFFIX}/${nameOf(file)}`;
}

function wrapperOf(file: string, kind: Body["kind"]): string {
  const place =
    kind === "file" ? `$0${BACKUP_SUFFIX}` : `$(cd "$(dirname "$0")" && pwd -P)${BACKUP_SUFFIX}/${nameOf(file)}`;
  return `${SHEBANG}earlier="${place}"\nif [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n`;
}

function move(disk: Disk, phase: Change["phase"], from: string, to: string): Change {
  const body = bodyAt(disk, from) as Body;
  if (body.kind === "file" || path.isAbsolute(body.value)) return write(disk, phase, to, body);
  const at = (file: string): string => path.resolve(disk.root, parentOf(file));
  return write(disk, phase, to, { kind: "link", value: path.relative(at(to), path.resolve(at(from), body.value)) });
}

function canTakeLines(body: Body, { isHusky }: HooksFolder): boolean {
  if (body.kind === "link" || !isUtf8(body.content as Buffer)) return false;
  // Our lines would switch on a hook that is not executable.
  const runs = process.platform === "win32" || ((body.mode ?? 0) & 0o100) !== 0;
  return isHusky || (runs && SHELL.test(body.content.toString()));
}

async function planHook(context: SetupContext, folder: HooksFolder, patch: SettingsPatch): Promise<SetupFilePlan> {
  const { disk, goal } = context;
  const file = patch.path;
  const body = bodyAt(disk, file);
  if (body && !canTakeLines(body, folder)) {
    const plan = { path: file, parts: [{ path: file, role: patch.purpose, state: "missing" as const }] };
    if (goal === "remove") return { ...plan, changes: [] };
    const backup = backupPathOf(file, body.kind);
    if (disk.at(backup).kind !== "absent") {
      throw new ContextsError("edited", `both \`${file}\` and \`${backup}\` are hooks of yours`, { hint: "keep one" });
    }
    const content = patch.region.write(wrapperOf(file, body.kind), patch.text);
    const wrapper = write(disk, "entry", file, { kind: "file", content, mode: EXECUTABLE });
    return { ...plan, changes: [move(disk, "keep", file, backup), wrapper] };
  }
  const plan = await planPatches(context, file, [patch], EXECUTABLE);
  if (goal === "add" || body?.kind !== "file" || plan.parts.some(({ state }) => state === "modified")) return plan;
  const rest = patch.region.remove(body.content.toString());
  const kind = (["file", "link"] as const).find((other) => rest === wrapperOf(file, other));
  const backup = kind && backupPathOf(file, kind);
  if (!backup || !bodyAt(disk, backup)) return plan;
  return { ...plan, changes: [move(disk, "entry", backup, file), { phase: "delete", action: "delete", path: backup }] };
}

export function planGitHooks(context: SetupContext, checkout: Checkout, folder: HooksFolder): Promise<SetupFilePlan[]> {
  return Promise.all(patchesOf(checkout, folder).map((patch) => planHook(context, folder, patch)));
}
