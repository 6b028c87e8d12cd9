/** Whether the lock's subagents, hooks and server are those that `setup` would lock now. Skills are left to `doctor`. */

import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import { itemId } from "../../formats/items/item-id.js";
import { foundAt, isInPlace } from "../../install/disk/found.js";
import type { ItemOutput } from "../../install/disk/item-outputs.js";
import { canonicalJson } from "../../install/disk/json-member.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { builtInItemsOf } from "../../install/resolve/items/built-in.js";
import { offeredOutputs } from "./offer.js";
import { builtInOutputsOf } from "./relock.js";
import { type ContractSubagent, subagentsOf } from "./subagents.js";

/** The other commands offer only to set an edit aside. */
function editedFindings({ disk, lock }: ProjectState, command: string): Finding[] {
  return builtInOutputsOf(lock).flatMap((output): Finding | [] => {
    const { path, item } = output;
    if (item?.startsWith("subagent:") || foundAt(disk, output).kind !== "file" || isInPlace(disk, output)) return [];
    const message = `\`${item}\` was edited in \`${path}\``;
    return { code: "setup-modified", severity: "note", path, message, hint: `to keep it as your own, run ${command}` };
  });
}

export async function setupFindings(state: ProjectState): Promise<Finding[]> {
  const { setup, settings } = state.lock;
  if (!setup) return [];
  let subagents: ContractSubagent[];
  try {
    subagents = await subagentsOf(state, { offline: true });
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    const message = `the subagents were not checked: ${error.message}`;
    return error.code === "unreachable"
      ? [{ code: "setup-unchecked", severity: "note", message, hint: "run `contexts install`" }]
      : [{ code: "setup-unchecked", severity: "error", message, hint: error.hint }];
  }
  const offered = offeredOutputs({ request: setup.request, commit: settings.commit, subagents });
  const known = new Set(offered.map((one) => canonicalJson(one.locked)));
  const locked = builtInItemsOf(state.lock);
  const outdated = [...locked].flatMap(([id, { outputs = [] }]) => {
    const isOffered = (output: ItemOutput): boolean =>
      output.path.endsWith("/SKILL.md") || known.has(canonicalJson(output));
    return outputs.every(isOffered) ? [] : id;
  });
  const missing = offered.flatMap(({ item }) =>
    item.kind === "subagent" && !locked.has(itemId(item)) ? itemId(item) : [],
  );
  const command = `\`contexts setup ${setup.request.tools.join(" ")}\``;
  const hint = `run ${command}`;
  const finding = (code: string, ids: readonly string[], fault: string): Finding[] =>
    ids.length > 0
      ? [{ code, severity: "error", message: `${quoteAll(ids)} ${ids.length > 1 ? "are" : "is"} ${fault}`, hint }]
      : [];
  return [
    ...finding("setup-outdated", outdated, "out of date"),
    ...finding("setup-missing", [...new Set(missing)], "missing"),
    ...editedFindings(state, command),
  ];
}
