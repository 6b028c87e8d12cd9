import type { TreeResult } from "../../schema/generated/output/tree.js";
import type { Finding } from "../../schema/generated/output.js";
import { append } from "../base/records.js";
import type { Session } from "../base/session.js";
import { suggest } from "../base/suggest.js";
import { quoteAll } from "../base/words.js";
import { type ContextNode, openNodeSetHere } from "../contracts/context/node-set.js";
import { normalizeHandle } from "../contracts/policy/agents.js";
import { findProject } from "../install/disk/project.js";

export interface TreeOptions extends Session {
  /** Only the nodes that one of these owns, in any letter case and with or without `@`. */
  readonly owners?: readonly string[];
}

const owns = (typed: string, { owners }: ContextNode): boolean =>
  owners.map(normalizeHandle).includes(normalizeHandle(typed));

function unknownOwnerFinding(nodes: readonly ContextNode[], typed: string): Finding {
  const known = new Set(nodes.flatMap(({ owners }) => owners));
  return {
    code: "unknown-owner",
    severity: "note",
    message: `\`${typed}\` owns no node`,
    hint: suggest(normalizeHandle(typed), known) ?? `the owners are ${quoteAll(known) || "none"}`,
  };
}

/** The nodes of the tree that the user stands in, or of the trees that the project installs. */
export async function tree(options: TreeOptions = {}): Promise<TreeResult> {
  const nodeSet = await openNodeSetHere(findProject(options), options);
  const governed = new Map<string, string[]>();
  for (const { node, folder, glob } of nodeSet.installed ? nodeSet.governors : []) {
    append(governed, node, glob ?? folder);
  }
  const all = [...nodeSet.nodes.values()];
  const wanted = options.owners ?? [];
  const nodes = all.filter((node) => wanted.length === 0 || wanted.some((owner) => owns(owner, node)));
  const unknownOwners = wanted.filter((owner) => !nodes.some((node) => owns(owner, node)));
  return {
    nodes: nodes.map(
      ({ id, source, path, file, kind, title, description, owners, tokens, parent, softLinks, paths }) => ({
        path,
        title,
        owners: [...owners],
        source,
        file,
        kind,
        description,
        tokens,
        parent,
        softLinks: [...softLinks],
        governs: nodeSet.installed ? (governed.get(id) ?? []) : [...paths],
      }),
    ),
    findings: unknownOwners.map((owner) => unknownOwnerFinding(all, owner)),
  };
}
