/** Owners and soft links that name someone or something that the tree no longer has. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { resolveSoftLink } from "../../formats/tree/build.js";
import type { NodeText } from "../../formats/tree/frontmatter.js";
import { checkOwners } from "../verify/owners.js";
import { type DriftContext, driftFinding } from "./context.js";

/** For the nodes of one source. */
export function findBrokenReferences(context: DriftContext, source: string): VerifyFinding[] {
  const all = [...context.nodeSet.nodes.values()].filter((node) => node.source === source);
  const nodes = new Map(all.map((node) => [node.path, node]));
  const texts = new Map(all.map(({ path, id }) => [path, context.texts.get(id) as NodeText]));
  const unknownOwners = checkOwners({ nodes, texts }, new Set())
    .filter(({ code }) => code === "unknown-owner")
    .map(({ code, path, message, hint }) =>
      driftFinding(context, nodes.get(path), "owners", { kind: "ownership-stale", code, message, hint }),
    );
  const deadLinks = [...texts].flatMap(([path, { meta }]) =>
    meta.softLinks
      .filter((link) => !resolveSoftLink(nodes, link))
      .map((link) =>
        driftFinding(context, nodes.get(path), "soft_links", {
          kind: "cross-domain-broken",
          code: "dead-soft-link",
          message: `the soft link \`${link}\` names no node`,
          hint: "in the source, `contexts verify --fix` follows renames",
        }),
      ),
  );
  return [...unknownOwners, ...deadLinks];
}
