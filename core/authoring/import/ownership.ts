/** Who owns which path of the project, as its CODEOWNERS says. */
import { chainTo, isWithin, joinPath, parentOf, relativePath } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { anyFileIn, sampleOf } from "../../formats/codeowners/pattern.js";
import { createRuleMatcher, parseRules, type RuleMatcher, sameOwners } from "../../formats/codeowners/rules.js";
import { inspect } from "../../install/disk/inspect.js";
import type { Project } from "../../install/disk/project.js";
import { readCodeowners } from "../codeowners/read.js";

/** Paths are from the project's root. */
export interface Ownership {
  readonly ruleOf: RuleMatcher;
  readonly ownersOfFile: (file: string) => readonly string[];
  /** The owners of a folder's files, where no rule singles them out. */
  readonly ownersOf: (folder: string) => readonly string[];
  /** The folder, at or above this one, at which its owners take over from others. */
  readonly topOf: (folder: string) => string;
  /** For each rule that decides for none of these files, a file for which it would. */
  readonly samplesBeyond: (files: readonly string[]) => string[];
}

/** `given` take the place of the root's owners. What no rule covers, anyone may change today, and the tree says so. */
export async function readOwnership({ root, checkout }: Project, given: readonly string[]): Promise<Ownership> {
  const { top = root, prefix = "." } = checkout ?? {};
  const rules = parseRules((await readCodeowners(inspect(top))).text.split("\n"));
  const decide = createRuleMatcher(rules);
  const ruleOf: RuleMatcher = (file) => decide(joinPath(prefix, file));
  const rootRule = ruleOf(anyFileIn("."));

  function ownersOfFile(file: string): readonly string[] {
    const rule = ruleOf(file);
    if (given.length > 0 && rule === rootRule) return given;
    return rule?.owners.length ? rule.owners : [ANYONE];
  }
  const known = new Map<string, readonly string[]>();
  const ownersOf = (folder: string): readonly string[] =>
    getOrAdd(known, folder, () => ownersOfFile(anyFileIn(folder)));

  return {
    ruleOf,
    ownersOfFile,
    ownersOf,
    topOf: (folder) =>
      chainTo(folder).findLast((above) => !sameOwners(ownersOf(above), ownersOf(parentOf(above)))) ?? ".",
    samplesBeyond(files) {
      const used = new Set(files.map(ruleOf));
      const samples = rules.flatMap((rule) => (used.has(rule) ? [] : sampleOf(rule.pattern)));
      return samples.filter((file) => isWithin(prefix, file)).map((file) => relativePath(prefix, file));
    },
  };
}
