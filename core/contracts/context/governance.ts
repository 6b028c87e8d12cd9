/** Which nodes govern which code. It is read from the lock and the nodes alone, so every clone agrees. */
import picomatch from "picomatch";
import { isFolder } from "../../base/files.js";
import { lookupBy } from "../../base/lookup.js";
import { memoizeOn } from "../../base/memoize.js";
import { chainTo, compareText, depthOf, joinPath } from "../../base/paths.js";
import { getOwn } from "../../base/records.js";
import { formatPattern, matcherFor, type Pattern } from "../../formats/codeowners/pattern.js";
import type { Lock, SourceRequest } from "../../formats/lock/lock.js";
import {
  folderPattern,
  forPicomatch,
  fromNodePath,
  isDotFolder,
  isGlob,
  remapFolder,
} from "../../install/resolve/folders.js";
import type { ContextNode } from "./catalog.js";

export interface Governor {
  /** The node's id. */
  readonly node: string;
  /** A folder of the project; or a file, or a folder yet to be made, that `paths:` names. */
  readonly folder: string;
  /** Narrows it to some files below that folder, as `src/**\/*.sql` does. From the project's root. */
  readonly glob?: string;
  /** Set if the node is a rule of CODEOWNERS. Then `folder` is the deepest path that holds all its files. */
  readonly rule?: Rule;
}

interface Rule {
  /** From the project's root. */
  readonly pattern: Pattern;
  /** 0 for the node that stands for what no rule closes. */
  readonly line: number;
  readonly section?: string;
  /** Only owners may write its files. A catch-all, a rule without owners and an optional section close nothing. */
  readonly closes: boolean;
  readonly excludes?: true;
}

export type RuleGovernor = Governor & { readonly rule: Rule };

export const nodeId = (source: string, path: string): string => `${source}:${path}`;

export function matchesGlob(glob: string, path: string): boolean {
  return picomatch.isMatch(path, forPicomatch(glob), { dot: true });
}

export const isFileGlob = (pattern: string): boolean => /\*[^/]*\.[^/]+$/.test(pattern);

export function patternsOf(node: ContextNode, remap: SourceRequest["remap"]): string[] {
  return node.paths.map((written) => remapFolder(remap, fromNodePath(written)));
}

/** A node that reaches a target through file globs alone governs only those files of it. */
function governorsAt(folder: string, node: ContextNode, remap: SourceRequest["remap"]): Governor[] {
  const reaching = patternsOf(node, remap).filter((pattern) => {
    const base = folderPattern(pattern);
    return isGlob(base) ? matchesGlob(base, folder) : base === folder;
  });
  if (reaching.length === 0 || !reaching.every(isFileGlob)) return [{ node: node.id, folder }];
  const tailOf = (pattern: string): string =>
    folderPattern(pattern) === "." ? pattern : pattern.slice(folderPattern(pattern).length + 1);
  return reaching.map((pattern) => ({ node: node.id, folder, glob: joinPath(folder, tailOf(pattern)) }));
}

function rankOf({ folder, glob }: Governor): number {
  return 2 * depthOf(folder) + Number(glob !== undefined);
}

export function sortGovernors(governors: readonly Governor[]): Governor[] {
  return governors.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || compareText(a.folder, b.folder) || compareText(a.node, b.node),
  );
}

/** Shallow to deep. */
export function findGovernors(lock: Lock, nodes: ReadonlyMap<string, ContextNode>): Governor[] {
  const installed = [...lock.targets].flatMap(([folder, { layers }]) =>
    layers.flatMap(({ source, path, via }) => {
      const node = via === undefined || via === "local" ? nodes.get(nodeId(source, path)) : undefined;
      return node ? governorsAt(folder, node, via ? undefined : lock.sources.get(source)?.request.remap) : [];
    }),
  );
  const uninstalled = [...nodes.values()].flatMap((node) => {
    const source = node.paths.length > 0 ? lock.sources.get(node.source) : undefined;
    const absent = patternsOf(node, source?.request.remap)
      .filter((pattern) => !isFileGlob(pattern))
      .map(folderPattern);
    // `add` skips dot paths, so the lock says nothing of them.
    const isSkipped = (folder: string): boolean =>
      isDotFolder(folder) && source !== undefined && !source.request.targets && !source.requiredBy;
    return absent
      .filter((folder) => !isGlob(folder) && (getOwn(source?.folders, folder)?.length === 0 || isSkipped(folder)))
      .map((folder) => ({ node: node.id, folder }));
  });
  return sortGovernors([...installed, ...uninstalled]);
}

/** The governors of exactly these folders. */
export const governorsIn = lookupBy<Governor>(({ folder }) => [folder]);

/** Every governor of a path, shallow to deep. */
export function governorsAbove<G extends Governor>(governors: readonly G[], path: string): G[] {
  const matches = matcherFor(path);
  return governorsIn(governors, chainTo(path)).filter(({ glob, rule }) =>
    rule ? matches(rule.pattern) : glob === undefined || matchesGlob(glob, path),
  );
}

const isRule = <G extends Governor>(governor: G): governor is G & RuleGovernor => governor.rule !== undefined;

/** Whether CODEOWNERS gives the owners. */
export const hasRules = memoizeOn((governors: readonly Governor[]) => governors.some(isRule));

/** Those that say who owns code. Beside rules, an installed node gives only its text and its lock. */
export function owningGovernors<G extends Governor>(all: readonly G[], some: readonly G[] = all): G[] {
  return hasRules(all) ? some.filter(isRule).sort((a, b) => a.rule.line - b.rule.line) : [...some];
}

/** What a governor covers, as people read it. */
export const scopeOf = ({ folder, glob, rule }: Governor): string =>
  rule ? formatPattern(rule.pattern) : (glob ?? folder);

/** Rules match files, so a folder stands for those directly in it. */
export function asFilesIn(root: string, governors: readonly Governor[], path: string): string {
  return hasRules(governors) && path !== "." && isFolder(`${root}/${path}`) ? `${path}/` : path;
}

/** The last rule of each section, unless the section excludes the file. If none of them closes it, it is open. */
function decidingRules<G extends RuleGovernor>(matching: readonly G[]): G[] {
  const [fallback, ...rules] = matching.toSorted((a, b) => a.rule.line - b.rule.line);
  const last = new Map(rules.map((governor) => [governor.rule.section, governor]));
  for (const { rule } of rules) if (rule.excludes) last.delete(rule.section);
  const deciding = [...last.values()];
  return deciding.some(({ rule }) => rule.closes) ? deciding : [...deciding, fallback as G];
}

/**
 * The governors that decide for a path. Where there are rules of CODEOWNERS, those do. Otherwise the deepest do, and at
 * one depth a glob over files beats a whole folder.
 */
export function governorsOf<G extends Governor>(governors: readonly G[], path: string): G[] {
  const above = governorsAbove(governors, path);
  if (above.some(isRule)) return decidingRules(above.filter(isRule));
  const deepest = above.at(-1);
  return above.filter((governor) => deepest && rankOf(governor) === rankOf(deepest));
}
