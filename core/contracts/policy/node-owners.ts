import type { Finding } from "../../../schema/generated/output.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { type ContextNode } from "../context/node-set.js";
import { normalizeHandle } from "./agents.js";

export const owns = (typed: string, { owners }: ContextNode): boolean =>
  owners.map(normalizeHandle).includes(normalizeHandle(typed));

export function unknownOwnerFinding(nodes: readonly ContextNode[], typed: string): Finding {
  const known = new Set(nodes.flatMap(({ owners }) => owners));
  return {
    code: "unknown-owner",
    severity: "note",
    message: `\`${typed}\` owns no node`,
    hint: suggest(normalizeHandle(typed), known) ?? `the owners are ${quoteAll(known) || "none"}`,
  };
}
