/** What changed between two versions of a source, and who has a say. Approvers come from the earlier one alone. */
import type { Approval, ReviewChange } from "../../../schema/generated/output/review.js";
import { lookupBy } from "../../base/lookup.js";
import { compareText } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { ownersKey, sameOwners } from "../../formats/codeowners/rules.js";
import { distinctOwners } from "../../formats/tree/build.js";
import { responsibleNodeOf, type TreeNode } from "../../formats/tree/tree.js";
import { type GovernedPattern, governedPatternsOf, overlappingGovernors } from "./governed-patterns.js";
import { hasUnreadableOwners, type SourceVersion, tokensOf } from "./source-version.js";

/** From each new path to the old one. */
export type OldPathByNew = ReadonlyMap<string, string>;

type ChangedFile = Pick<ReviewChange, "path" | "from" | "status" | "kind">;

interface Side extends SourceVersion {
  readonly patterns: readonly GovernedPattern[];
}

const inFiles = lookupBy<GovernedPattern>(({ file }) => [file]);
const sideOf = (version: SourceVersion): Side => ({ ...version, patterns: governedPatternsOf(version) });

function listEntries(base: SourceVersion, head: SourceVersion, renames: OldPathByNew): ChangedFile[] {
  const moved = new Set<string>();
  const present = [...head.files].flatMap(([path, { kind, bytes }]): ChangedFile | [] => {
    const [before, from] = [base.files.get(path), renames.get(path)];
    if (before) {
      const isSame = bytes && before.bytes ? bytes.equals(before.bytes) : bytes === before.bytes;
      // `.contextsignore` can make or unmake a node without touching it.
      return isSame && base.nodes.has(path) === head.nodes.has(path) ? [] : { path, kind, status: "changed" };
    }
    if (from === undefined || !base.files.has(from)) return { path, kind, status: "added" };
    moved.add(from);
    return { path, from, kind, status: "renamed" };
  });
  const removed = [...base.files]
    .filter(([path]) => !head.files.has(path) && !moved.has(path))
    .map(([path, { kind }]): ChangedFile => ({ path, kind, status: "removed" }));
  return [...present, ...removed].sort((a, b) => compareText(a.path, b.path));
}

function patternsOnlyIn(these: readonly GovernedPattern[], others: readonly GovernedPattern[]): string[] {
  const keys = new Set(others.map(({ key }) => key));
  return [...new Set(these.filter(({ key }) => !keys.has(key)).map(({ pattern }) => pattern))];
}

function describeChange(base: Side, head: Side, entry: ChangedFile): ReviewChange {
  const { path, from = path } = entry;
  const [was, is] = [base.nodes.get(from), head.nodes.get(path)];
  const [oldPatterns, newPatterns] = [inFiles(base.patterns, [from]), inFiles(head.patterns, [path])];
  const [gained, lost] = [patternsOnlyIn(newPatterns, oldPatterns), patternsOnlyIn(oldPatterns, newPatterns)];
  const governors = [...gained, ...lost].flatMap((pattern) => overlappingGovernors(base.patterns, pattern));
  const responsible = responsibleNodeOf(base, from);
  const asked = [responsible, responsibleNodeOf(base, path), ...governors];

  const ownersOf = (node: TreeNode | undefined): readonly string[] => node?.owners ?? [];
  const codeOwners = ({ patterns }: Side, pattern: string): string =>
    ownersKey(overlappingGovernors(patterns, pattern).flatMap(ownersOf));
  // A `NODE.md` that moves leaves one folder to others and takes over another.
  const isHandedOver = (at: string): boolean =>
    !sameOwners(ownersOf(responsibleNodeOf(base, at)), ownersOf(responsibleNodeOf(head, at)));
  const moves = !sameOwners(ownersOf(responsible), ownersOf(responsibleNodeOf(head, path)));
  const reasons: Record<ReviewChange["needsPerson"][number], boolean> = {
    owners: moves || ((was ?? is) !== undefined && [from, path].some(isHandedOver)),
    member: was?.member?.id !== is?.member?.id || was?.member?.type !== is?.member?.type,
    paths: [...gained, ...lost].some((pattern) => codeOwners(base, pattern) !== codeOwners(head, pattern)),
    locked: [was, is, ...governors].some((node) => node?.decisionLocksCode),
    unowned: asked.some((node) => ownersOf(node).length === 0 || hasUnreadableOwners(base, node)),
  };
  const groups = asked.map(ownersOf).filter((owners) => owners.length > 0 && !owners.includes(ANYONE));
  return {
    ...entry,
    tokens: tokensOf(head, path) - tokensOf(base, from),
    approvers: [...new Map(groups.map((owners) => [ownersKey(owners), [...owners]])).values()],
    needsPerson: (Object.keys(reasons) as ReviewChange["needsPerson"]).filter((reason) => reasons[reason]),
    ...(reasons.owners && { newOwners: [...ownersOf(responsibleNodeOf(head, path))] }),
    ...(gained.length + lost.length > 0 && { paths: { added: gained, removed: lost } }),
  };
}

export function listReviewChanges(base: SourceVersion, head: SourceVersion, renames: OldPathByNew): ReviewChange[] {
  const [before, after] = [sideOf(base), sideOf(head)];
  return listEntries(base, head, renames).map((entry) => describeChange(before, after, entry));
}

export function approvalsFor(changes: readonly ReviewChange[]): Approval[] {
  const approvals = new Map<string, Approval>();
  for (const { path, approvers } of changes) {
    for (const owners of approvers) {
      getOrAdd(approvals, ownersKey(owners), () => ({ owners, paths: [] })).paths.push(path);
    }
  }
  return [...approvals.values()];
}

export function ownersIn(approvals: readonly Approval[]): string[] {
  return distinctOwners(approvals.flatMap(({ owners }) => owners)).sort(compareText);
}
