/** What every drift check looks at: the installed nodes, and the project's code in git. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { isAgentFile } from "../../base/agent-files.js";
import { ContextsError } from "../../base/error.js";
import { nameOf } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { type ContextNode, type NodeSet, nodeSetOf } from "../../contracts/context/node-set.js";
import { LOCK_NAME, type Lock, linkPaths, RENDERED_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { type NodeText, parseNodeText } from "../../formats/tree/frontmatter.js";
import type { Project } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { isOffered } from "../../sources/folder.js";
import { type Checkout, LIST_VISIBLE } from "../../sources/git/checkout.js";
import { git, splitPaths } from "../../sources/git/command.js";
import { headCommit, isShallow, requireCheckout, UNSHALLOW } from "../../sources/git/history.js";
import { foldersOf } from "../folders.js";

export interface DriftContext {
  readonly session: Session;
  readonly checkout: Checkout;
  readonly lock: Lock;
  readonly nodeSet: NodeSet;
  /** By node id. */
  readonly texts: ReadonlyMap<string, NodeText>;
  /** The files in `HEAD` or on their way there that are not `isContext`, and their folders. */
  readonly present: ReadonlySet<string>;
  /** Whether a file is a node, or one that we install or keep. */
  readonly isContext: (path: string) => boolean;
}

export async function openDriftContext(project: Project, session: Session): Promise<DriftContext> {
  const state = readProjectState(project);
  const checkout = requireCheckout(project.checkout, "`verify --drift`");
  if (isShallow(checkout)) {
    throw new ContextsError("missing-ref", "this clone is shallow, so it cannot tell how the code has changed", {
      hint: UNSHALLOW,
    });
  }
  const head = await headCommit(checkout);
  const listVisible = [...LIST_VISIBLE, `--with-tree=${head}`];
  const [nodeSet, listing] = await Promise.all([nodeSetOf(state, session), git(checkout.folder, listVisible).text()]);
  const texts = new Map<string, NodeText>();
  for (const [id, node] of nodeSet.nodes) texts.set(id, parseNodeText(await nodeSet.read(node)));

  const { lock } = state;
  const nodeFiles = [...nodeSet.nodes.values()].map(({ file }) => file);
  const ours = new Set([LOCK_NAME, ...MANIFEST_NAMES, ...linkPaths(lock), ...nodeFiles]);
  // These go by name, since history also holds the files of folders that are no longer targets.
  const holdsInstructions = (name: string): boolean => name === RENDERED_NAME || isAgentFile(name);
  const isContext = (path: string): boolean => ours.has(path) || holdsInstructions(nameOf(path)) || !isOffered(path);
  const files = splitPaths(listing).filter((path) => !isContext(path));
  const present = new Set([...files, ...foldersOf(files)]);
  return { session, checkout, lock, nodeSet, texts, present, isContext };
}

type DriftDetails = Pick<VerifyFinding, "code" | "message"> & Partial<VerifyFinding>;

/** Code wins over a node, unless the node locks it. Only a person changes who owns something. */
export function driftFinding(
  { texts }: DriftContext,
  node: ContextNode | undefined,
  key: string,
  drift: DriftDetails,
): VerifyFinding {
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
