/** The built-in source as the install pipeline sees it: entries for the lock, and their bytes. */
import packageJson from "../../../package.json" with { type: "json" };
import type { Finding } from "../../../schema/generated/output.js";
import { sameData } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { suggest } from "../../base/suggest.js";
import { itemId } from "../../formats/items/item-id.js";
import type { LockedItems } from "../../formats/lock/items.js";
import type { Lock, SetupRequest } from "../../formats/lock/lock.js";
import { findAliases } from "../../install/disk/aliases.js";
import { isInPlace } from "../../install/disk/found.js";
import { outputsOfItem } from "../../install/disk/item-outputs.js";
import { type Output, outputKey } from "../../install/disk/output.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import type { Relocked, RelockOptions } from "../../install/pipeline/built-in-step.js";
import type { Contents } from "../../install/render/source.js";
import { builtInItemsOf, withBuiltInItems } from "../../install/resolve/items/built-in.js";
import type { ManifestDraft } from "../../install/resolve/manifest-draft.js";
import type { Resolution } from "../../install/resolve/resolve.js";
import { trackedFiles } from "../../sources/git/checkout.js";
import { isSelected, type OfferedOutput, offeredOutputs, placeOnDisk, toLockedItems } from "./offer.js";
import { findKept, keptFinding, trackedFinding } from "./own-edits.js";
import { deriveSubagents, subagentsOf } from "./subagents.js";

export const builtInOutputsOf = (lock: Lock): Output[] =>
  [...builtInItemsOf(lock)].flatMap(([id, item]) => outputsOfItem(lock, id, item));

/** Only a warning, because the subagent that it names may have lost its contract. */
function unmatchedFindings({ only = [] }: SetupRequest, all: readonly OfferedOutput[]): Finding[] {
  const known = [...new Set(all.flatMap(({ item }) => [item.kind, itemId(item)]))];
  return only
    .map((entry) => entry.replace(/^!/, ""))
    .flatMap((entry): Finding | [] => {
      if (known.includes(entry) || entry === "subagent") return [];
      const hint = suggest(entry, known) ?? "its kinds are `skill`, `subagent`, `mcp` and `hook`";
      return { code: "unknown-item", severity: "warning", message: `\`setup\` offers no \`${entry}\``, hint };
    });
}

/** A release that gives the same skills leaves the lock as it is. */
function versionFor(before: Lock, items: LockedItems): string {
  const skillsIn = (all: LockedItems): object => Object.fromEntries([...all].filter(([id]) => id.startsWith("skill:")));
  const isSame = sameData(skillsIn(builtInItemsOf(before)), skillsIn(items));
  return (isSame && before.setup?.version) || packageJson.version;
}

export async function relock(
  { project, disk, manifest: { setup: request }, history }: ManifestDraft,
  { lock, contents }: Resolution,
  options: RelockOptions,
  session: Session,
): Promise<Relocked> {
  const { commit } = lock.settings;
  const subagents = request ? await deriveSubagents({ project, disk, lock, lockText: "" }, session) : [];
  const all = request ? offeredOutputs({ request: { ...request, only: undefined }, commit, subagents, contents }) : [];
  const placed = all
    .filter(({ item }) => isSelected(request?.only, item))
    .map((offered) => ({ ...offered, output: placeOnDisk(disk, offered) }));
  // Tools share skills, and one tool's folder may be a link to another's.
  const distinct = [...new Map(placed.map((one) => [outputKey(one.output), one])).values()];
  const tracked = new Set(commit === "none" && project.checkout ? await trackedFiles(project.checkout) : []);
  const wanted = distinct.filter(({ output }) => !tracked.has(output.path));
  const skipped = distinct.flatMap(({ output }) =>
    tracked.has(output.path) && !isInPlace(disk, output) ? output.path : [],
  );

  const kept = await findKept(
    disk,
    [...history.flatMap(builtInOutputsOf), ...wanted.map(({ output }) => output)],
    options,
  );
  const keys = kept.map(outputKey);
  const builtIn = toLockedItems(wanted.filter(({ output }) => !keys.includes(outputKey(output))));
  const items = withBuiltInItems(lock, builtIn);
  const setup = request && { request, version: versionFor(lock, builtIn) };
  return {
    lock: { ...lock, setup, items, aliases: findAliases(disk, items, history) },
    kept: keys,
    findings: [
      ...(request ? unmatchedFindings(request, all) : []),
      ...[...new Set(skipped)].map(trackedFinding),
      ...kept.map(keptFinding),
    ],
  };
}

export async function contentsOf(state: ProjectState, ids: readonly string[], session: Session): Promise<Contents> {
  const { setup, settings } = state.lock;
  const contents: Contents = new Map();
  const subagents = ids.some((id) => id.startsWith("subagent:")) ? await subagentsOf(state, session) : [];
  if (setup) offeredOutputs({ request: setup.request, commit: settings.commit, subagents, contents });
  return contents;
}
