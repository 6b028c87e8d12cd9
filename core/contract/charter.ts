/** All that decides who may write where in one project. It is plain data, so that a hook can recall it at once. */
import { hasRegion } from "../disk/output.js";
import { outputsOf } from "../disk/outputs.js";
import type { Lock } from "../lock/lock.js";
import type { Manifest } from "../manifest/manifest.js";
import type { Governor } from "../select/governance.js";
import { type Library, type LibraryNode, lineage } from "../select/library.js";
import { type Agent, listAgents } from "./agents.js";
import { withOpenExceptions } from "./first-merge.js";
import { type Guard, guardsOf } from "./guards.js";
import type { Link } from "./links.js";

export interface Zone extends Governor {
  /** None if they cannot be read: a guess could hand the code to the wrong agent. */
  readonly owners: readonly string[];
  /** A change needs a person's approval. */
  readonly locked: boolean;
  /** The path that `paths:` names may be a single file. */
  readonly mayBeFile: boolean;
}

export interface Charter {
  readonly agents: readonly Agent[];
  /** Shallow to deep. */
  readonly zones: readonly Zone[];
  readonly guards: readonly Guard[];
  /** A file behind a link is restricted if the link's name for it is. */
  readonly links?: readonly Link[];
  /** The project's files of which one part is ours. */
  readonly sharedFiles: readonly string[];
}

/** `lock` is the one that `library` was opened from. */
export function charterOf(
  root: string,
  lock: Lock,
  library: Library,
  manifest: Manifest | undefined,
  historyText: string | undefined,
): Charter {
  const nodes = [...library.nodes.values()];
  const zones = library.governors.map((governor): Zone => {
    const node = library.nodes.get(governor.node) as LibraryNode;
    const isUnreadable = [node, ...lineage(library, node).reverse()].find(
      (other) => other.ownersUnreadable || (other.kind === "node" && other.ownOwners.length > 0),
    )?.ownersUnreadable;
    return {
      ...governor,
      owners: isUnreadable ? [] : node.owners,
      locked: node.decisionLocksCode,
      mayBeFile: !lock.targets.has(governor.folder),
    };
  });
  const agents = listAgents(
    nodes.flatMap(({ ownOwners }) => ownOwners),
    nodes.flatMap(({ member }) => member?.id ?? []),
    manifest?.agents ?? {},
  );
  return {
    agents: withOpenExceptions(agents, zones, historyText),
    zones,
    guards: guardsOf(root, lock, library, manifest?.specs),
    sharedFiles: outputsOf(lock, "links")
      .filter(hasRegion)
      .map(({ path }) => path),
  };
}
