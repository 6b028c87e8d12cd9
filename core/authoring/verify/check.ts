/** Every check, over the files of a source alone, so that a commit can be checked just as a working tree is. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { ContextsError } from "../../base/error.js";
import { depthOf, nameOf, normalizePath, parentOf } from "../../base/paths.js";
import { MANIFEST_NAME, offersFiles } from "../../formats/manifest/manifest.js";
import { readSourceTree } from "../../formats/manifest/source-tree.js";
import { type ParsedTree } from "../../formats/tree/read.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import type { Accepted } from "../../install/trust/audit-files.js";
import { byPathAndLine } from "../../install/trust/finding.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { error, note, refusal } from "./finding.js";
import { checkFrontmatter } from "./frontmatter.js";
import { checkSourceLinks, type Linkable, linkableIn } from "./links.js";
import { type CheckedManifest, checkSourceManifest, isPlainRepo } from "./manifest.js";
import { checkNodeSkills } from "./node-skills.js";
import { checkMembers, checkOwners } from "./owners.js";
import { simulateInstall } from "./simulate-install.js";

export interface SourceReport {
  /** Sorted by path and line. */
  readonly findings: readonly VerifyFinding[];
  readonly nodes: number;
  /** Under all tags. */
  readonly mappings: number;
  /** Under all tags. Absent for a source that offers none. */
  readonly items?: number;
  readonly linkable: Linkable;
  /** Whether a manifest or a tree makes this a source. Any repo can offer items without saying so. */
  readonly isDeclared: boolean;
}

/** The folder of the topmost `NODE.md`, where a tree that is only a part of these files has its root. */
function innerRoot({ nodes }: ParsedTree): string | undefined {
  if (nodes.has(NODE_FILE)) return undefined;
  const heads = [...nodes.keys()].filter((path) => nameOf(path) === NODE_FILE);
  return heads.map(parentOf).sort((a, b) => depthOf(a) - depthOf(b))[0];
}

/** A project that installs from others, and offers nothing itself. */
function onlyInstalls({ manifest }: CheckedManifest, snapshot: Snapshot): boolean {
  const urls = Object.values(manifest.sources).map(({ url }) => normalizePath(url));
  const installs = urls.length + Object.keys(manifest.local).length > 0;
  return installs && !urls.includes(".") && !offersFiles(manifest) && !snapshot.has(NODE_FILE);
}

/**
 * `name` is what a project would call the source, which shows in rendered text and so counts towards its size.
 * `accepted` are the exceptions that count for its items, by default those of its manifest. The result is `undefined`
 * for a repo that has no manifest, tree or item.
 */
export async function checkIfSource(
  snapshot: Snapshot,
  name: string,
  accepted?: Accepted,
): Promise<SourceReport | undefined> {
  const unreadable: VerifyFinding[] = [];
  const checked = await checkSourceManifest(snapshot);
  const found = await readSourceTree(
    snapshot,
    (path, thrown) => unreadable.push(...refusal("unreadable-file", path, thrown)),
    checked.manifest,
  );
  const isPlain = isPlainRepo(snapshot, found);
  const ofItems =
    checked.manifest.items || isPlain
      ? await (await import("./items.js")).checkItems({ source: name, snapshot }, checked, accepted ?? checked.manifest)
      : undefined;
  if (isPlain && ofItems?.isEmpty) return undefined;

  const isProject = onlyInstalls(checked, snapshot);
  const tree = isProject ? undefined : found;
  const inner = found && innerRoot(found);
  const inward = inner && `if the tree starts in \`${inner}\`, run \`contexts verify\` there`;
  const linkable = await linkableIn(snapshot, tree);
  const simulated = await simulateInstall({ name, snapshot, tree, home: undefined }, checked);
  const place = { path: snapshot.has(checked.file) || !inner ? checked.file : `${inner}/${NODE_FILE}` };
  const broken = new Set(unreadable.map(({ path }) => path));
  const ofTree = tree
    ? [unreadable, checkFrontmatter(tree, broken), checkOwners(tree, broken), checkMembers(tree, broken)]
    : [];
  const findings = [
    checked.findings,
    simulated.findings,
    checkSourceLinks(linkable, checked.texts),
    ...ofTree,
    ofItems?.findings ?? [],
  ].flat();
  if (tree) findings.push(...(await checkNodeSkills(snapshot, tree, checked)));
  if (isProject && inner) {
    findings.push(note("unchecked-tree", place, `the tree in \`${inner}\` is a source of its own`, inward));
  }
  if (simulated.isEmpty && (ofItems?.isEmpty ?? true) && !isProject && checked.findings.length === 0) {
    const hint = `add root \`mappings\` to \`${checked.file}\` (dot folders do not count), or a \`${NODE_FILE}\` at the root`;
    const message = "a plain `contexts add` of this source would install nothing";
    findings.push(error("nothing-to-install", place, message, inward ?? hint));
  }
  // A file that is both a node and mapped is read twice.
  const distinct = new Map(findings.map((finding) => [JSON.stringify(finding), finding]));
  return {
    findings: [...distinct.values()].sort(byPathAndLine),
    nodes: tree?.nodes.size ?? 0,
    mappings: checked.mappings,
    items: ofItems?.items,
    linkable,
    isDeclared: !isPlain && !isProject,
  };
}

export function nothingToVerify(): ContextsError {
  const message = `there is no \`${MANIFEST_NAME}\` and no \`${NODE_FILE}\` to verify, and no skill or other item`;
  return new ContextsError("invalid-source", message, {
    hint: "name the source's folder with `-C`; files that git ignores do not count",
  });
}

export async function checkSource(snapshot: Snapshot, name: string, accepted?: Accepted): Promise<SourceReport> {
  const report = await checkIfSource(snapshot, name, accepted);
  if (!report) throw nothingToVerify();
  return report;
}
