/**
 * Our lines go at the top of a shell hook, before it can exit. Any other hook is renamed, and a shell hook of ours
 * runs it afterwards.
 */

import { isUtf8 } from "node:buffer";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { isInside, joinPath, nameOf, parentOf } from "../../base/paths.js";
import { shellWord } from "../../base/shell.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { type Body, blockedPathError, bodyAt, type Change, write } from "../../install/disk/changes.js";
import { foundAt, isInPlace, textAround } from "../../install/disk/found.js";
import { type Disk, modeAt } from "../../install/disk/inspect.js";
import { markersFor, SETUP_LABEL } from "../../install/disk/item-outputs.js";
import { PRIVATE } from "../../install/disk/layout.js";
import type { RegionOutput } from "../../install/disk/output.js";
import { pathAliasesOf } from "../../install/disk/path-aliases.js";
import { PRIVATE_RECORDS } from "../../install/disk/private-records.js";
import { fromRoot, type Project } from "../../install/disk/project.js";
import { lineBlock, withBlank } from "../../install/disk/region.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import type { Goal, SetupPart } from "./types.js";

export interface HooksFolder {
  /** From the project's root. */
  readonly path: string;
  /** Husky runs each file with `sh`, whatever its mode and its first line. */
  readonly isHusky: boolean;
  /** It lies outside the repository, so other repositories may use it too. */
  readonly isShared: boolean;
}

export interface HookPlan {
  readonly part: SetupPart;
  readonly changes: readonly Change[];
}

interface HookBlock extends RegionOutput {
  readonly text: string;
  readonly purpose: SetupPart["role"];
  /** The block that an earlier release wrote in its place, which is ours to replace. */
  readonly former?: HookBlock;
}

const SHEBANG = "#!/bin/sh\n";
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

function hookBlock(file: string, purpose: HookBlock["purpose"], lines: readonly string[], label: string): HookBlock {
  const markers = markersFor(label);
  const block = lineBlock(file, markers, (script) => /^#!.*\r?\n?/.exec(script)?.[0].length ?? 0);
  // A block that someone has indented, as inside an `if`, is edited and must not be added again.
  const read = (script: string): string | undefined =>
    block.read(script) ?? (script.includes(markers.begin) ? "" : undefined);
  const [region, text] = [withBlank({ ...block, read }, SHEBANG), `${lines.join("\n")}\n`];
  return { kind: "block", role: "setting", path: file, purpose, region, text, sha256: sha256(text) };
}

/** Git runs hooks at the top of the worktree. Each project of a repository has a block of its own. */
function blocksOf({ prefix }: Checkout, folder: HooksFolder): HookBlock[] {
  const contexts = prefix === "." ? "contexts" : `contexts -C ${shellWord(`./${prefix}`)}`;
  const lock = joinPath(prefix, LOCK_NAME);
  const hasLock = `[ -f ${shellWord(lock)} ]`;
  const sharedLock = `"$(git rev-parse --git-common-dir)"/${shellWord(joinPath(PRIVATE_RECORDS, lock))}`;
  const hasPrivate = `[ -d ${shellWord(joinPath(prefix, PRIVATE))} ] || [ -f ${sharedLock} ]`;
  const hasFolder = prefix === "." ? "" : `[ -d ${shellWord(`./${prefix}`)} ] && `;
  const installIf = (condition: string): string[] => [
    `if ${condition} && command -v contexts >/dev/null 2>&1; then`,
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
  const label = prefix === "." ? SETUP_LABEL : `${SETUP_LABEL} in ${JSON.stringify(prefix)}`;
  const installBlock = (file: string): HookBlock => ({
    ...hookBlock(file, "install", installIf(`${hasFolder}{ ${hasLock} || ${hasPrivate}; }`), label),
    former: hookBlock(file, "install", installIf(hasLock), label),
  });
  return [
    installBlock(joinPath(folder.path, "post-checkout")),
    installBlock(joinPath(folder.path, "post-merge")),
    hookBlock(joinPath(folder.path, "pre-commit"), "check", check, label),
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

function wrapChanges(disk: Disk, { path: file, region, text }: HookBlock, { kind }: Body): Change[] {
  const backup = backupPathOf(file, kind);
  if (disk.at(backup).kind !== "absent") {
    throw new ContextsError("edited", `both \`${file}\` and \`${backup}\` are hooks of yours`, { hint: "keep one" });
  }
  const content = region.write(wrapperOf(file, kind), text);
  return [move(disk, "keep", file, backup), write(disk, "entry", file, { kind: "file", content, mode: EXECUTABLE })];
}

function scriptChange(disk: Disk, file: string, content: string | undefined): Change {
  if (content === undefined) return { phase: "delete", action: "delete", path: file };
  return write(disk, "entry", file, { kind: "file", content, mode: modeAt(disk, file) ?? EXECUTABLE });
}

function removalChanges(disk: Disk, { path: file, region }: HookBlock): Change[] {
  const rest = region.remove(textAround(disk, file));
  const kind = (["file", "link"] as const).find((other) => rest === wrapperOf(file, other));
  const backup = kind && backupPathOf(file, kind);
  if (!backup || !bodyAt(disk, backup)) return [scriptChange(disk, file, rest)];
  return [move(disk, "entry", backup, file), scriptChange(disk, backup, undefined)];
}

function planHook(disk: Disk, folder: HooksFolder, block: HookBlock, goal: Goal): HookPlan {
  const { path: file, purpose: role, region, text, former } = block;
  const plan = (state: SetupPart["state"], changes: Change[]): HookPlan => ({
    part: { path: file, role, state },
    changes,
  });
  const body = bodyAt(disk, file);
  if (body && !canTakeLines(body, folder)) return plan("missing", goal === "add" ? wrapChanges(disk, block, body) : []);
  const found = foundAt(disk, block);
  if (found.kind === "damaged") throw found.error;
  if (found.kind === "barred" || found.kind === "other") throw blockedPathError(disk, file);
  if (isInPlace(disk, block)) return plan("ok", goal === "add" ? [] : removalChanges(disk, block));
  const added = (): Change[] => [scriptChange(disk, file, region.write(textAround(disk, file), text))];
  if (former && isInPlace(disk, former)) return plan("ok", goal === "add" ? added() : removalChanges(disk, former));
  if (found.kind !== "absent") return plan("modified", []);
  return plan("missing", goal === "add" ? added() : []);
}

export function planGitHooks(disk: Disk, checkout: Checkout, folder: HooksFolder, goal: Goal): HookPlan[] {
  return blocksOf(checkout, folder).map((block) => planHook(disk, folder, block, goal));
}
