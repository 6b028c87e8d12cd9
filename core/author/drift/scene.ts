/** What every drift check looks at: the installed nodes, and the project's code in git. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { isAgentFile } from "../../base/agent-files.js";
import { ContextsError } from "../../base/error.js";
import { chainTo, nameOf, parentOf } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import type { Project } from "../../disk/project.js";
import { survey } from "../../disk/survey.js";
import { type Checkout, LIST_VISIBLE, splitPaths, tellGit } from "../../git/checkout.js";
import { headCommit, isShallow, requireCheckout, UNSHALLOW } from "../../git/history.js";
import { LOCK_NAME, type Lock, linkPaths, RENDERED_NAME } from "../../lock/lock.js";
import { MANIFEST_NAMES } from "../../manifest/manifest.js";
import { type Library, type LibraryNode, libraryOf } from "../../select/library.js";
import { isOffered } from "../../source/folder.js";
import { type NodeText, parseNodeText } from "../../tree/frontmatter.js";

export interface Scene {
  readonly checkout: Checkout;
  readonly lock: Lock;
  readonly library: Library;
  /** By node id. */
  readonly texts: ReadonlyMap<string, NodeText>;
  /** The files in `HEAD` or on their way there that are not `isContext`, and their folders. */
  readonly present: ReadonlySet<string>;
  /** Whether a file is a node, or one that we install or keep. */
  readonly isContext: (path: string) => boolean;
}

export async function openScene(project: Project, session: Session): Promise<Scene> {
  const surveyed = survey(project);
  const checkout = requireCheckout(project.checkout, "`verify --drift`");
  if (isShallow(checkout)) {
    throw new ContextsError("missing-ref", "this clone is shallow, so it cannot tell how the code has changed", {
      hint: UNSHALLOW,
    });
  }
  const head = await headCommit(checkout);
  const [library, listing] = await Promise.all([
    libraryOf(surveyed, session),
    tellGit(checkout, [...LIST_VISIBLE, `--with-tree=${head}`]),
  ]);
  const texts = new Map<string, NodeText>();
  for (const [id, node] of library.nodes) texts.set(id, parseNodeText(await library.read(node)));

  const { lock } = surveyed;
  const ours = new Set([
    LOCK_NAME,
    ...MANIFEST_NAMES,
    ...linkPaths(lock),
    ...[...library.nodes.values()].map(({ file }) => file),
  ]);
  // These go by name, since history also holds the files of folders that are no longer targets.
  const holdsInstructions = (name: string): boolean => name === RENDERED_NAME || isAgentFile(name);
  const isContext = (path: string): boolean => ours.has(path) || holdsInstructions(nameOf(path)) || !isOffered(path);
  const files = splitPaths(listing).filter((path) => !isContext(path));
  const present = new Set([".", ...files, ...[...new Set(files.map(parentOf))].flatMap(chainTo)]);
  return { checkout, lock, library, texts, present, isContext };
}

export type Drift = Pick<VerifyFinding, "kind" | "code" | "message" | "hint" | "evidence"> & Partial<VerifyFinding>;

/** Code wins over a node, unless the node locks it. Only a person changes who owns something. */
export function driftOf({ texts }: Scene, node: LibraryNode | undefined, key: string, drift: Drift): VerifyFinding {
  return {
    severity: "error",
    path: node?.file ?? LOCK_NAME,
    line: texts.get(node?.id ?? "")?.fields.get(key)?.line ?? 1,
    node: node?.id,
    owners: [...(node?.owners ?? [])],
    needsPerson: drift.kind === "ownership-stale" || node?.decisionLocksCode === true,
    ...drift,
  };
}

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, "YYYY-MM-DD".length);
}
