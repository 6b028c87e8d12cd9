/** `add`, `remove`, `update` and `sync` differ only in how they edit the manifest and which pins they release. */
import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { type Change, recordChange } from "../../disk/changes.js";
import { compare, type Sift } from "../../disk/compare.js";
import { formerOutputs } from "../../disk/former.js";
import { isLeftToGit } from "../../disk/index-state.js";
import type { Disk } from "../../disk/inspect.js";
import { readJournal } from "../../disk/journal.js";
import { findLinkSupport } from "../../disk/link-support.js";
import { outputsOf } from "../../disk/outputs.js";
import { createOwnership, type IsOurs } from "../../disk/ownership.js";
import { findProject } from "../../disk/project.js";
import { formatLock } from "../../lock/format.js";
import { hasManifest, LOCK_NAME } from "../../lock/lock.js";
import { conversionChanges, overtakenFiles } from "../../resolve/convert.js";
import { folderExists } from "../../resolve/folders.js";
import { rulesUnder, unknownTargets } from "../../resolve/offer.js";
import { type Settled, type Settling, settle } from "../../resolve/settle.js";
import { createShelf } from "../../resolve/shelf.js";
import { refuseUnreadableNodes } from "../../resolve/unreadable-nodes.js";
import { openSources, openWorkbench, placingOf, type Workbench } from "../../resolve/workbench.js";
import { admitResolved } from "../../trust/gate.js";
import { chainFindings } from "./chain-size.js";
import { conflictFindings } from "./conflicts.js";
import { hiddenFindings } from "./findings.js";
import { type ChangeOptions, execute, type Plan, toPlan } from "./plan.js";
import { overrideFindings, summarize } from "./summary.js";

export interface Intent {
  readonly command: "add" | "remove" | "sync" | "update";
  /** Edits the manifest and releases pins. */
  readonly prepare: (bench: Workbench) => Promise<Workbench>;
  readonly sift?: Sift;
  /** Files of the user's to write in the same plan. */
  readonly more?: (disk: Disk) => readonly Change[];
  /** May refuse the outcome, or add to what is said of it. */
  readonly review?: (settled: Settled, summary: Partial<ChangesResult>) => Promise<Partial<ChangesResult>>;
}

/** Only a warning, because upstream may have dropped a mapping that the manifest still names. */
async function unknownTargetFindings(bench: Workbench): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, { targets }] of Object.entries(bench.manifest.sources)) {
    if (!targets) continue;
    const rules = rulesUnder(await openSources(bench), name);
    const place = { path: bench.saved.name, line: bench.manifest.lines?.[name]?.targets };
    for (const mismatch of await unknownTargets(name, rules, targets, placingOf(bench))) {
      findings.push({ code: "unknown-target", severity: "warning", ...place, ...mismatch });
    }
  }
  return findings;
}

async function withRenames(bench: Workbench): Promise<{ bench: Workbench; findings: Finding[] }> {
  const { disk, index, locks } = bench;
  const isWhole = [...(locks.sides[0]?.targets.keys() ?? [])].every((target) =>
    folderExists({ disk, sparse: index.sparse }, target),
  );
  return isWhole ? { bench, findings: [] } : (await import("../../resolve/follow-renames.js")).followRenames(bench);
}

function settlingFor({ command, sift }: Intent, { force }: ChangeOptions): Omit<Settling, "isOurs" | "history"> {
  return {
    isThorough: command === "add" || command === "sync",
    keepsAdditions: command === "sync" && !sift && !force,
    setsAside: force ? (command === "add" ? "all" : "personal") : "none",
  };
}

async function planReconcile(opened: Workbench, options: ChangeOptions, intent: Intent): Promise<Plan> {
  const { bench: start, findings: renames } = await withRenames(opened);
  const { project, disk, index, locks, saved, shelf } = start;
  const settling = settlingFor(intent, options);
  const journal = readJournal(project, disk, locks.text);
  const isVouchedFor = createOwnership(project, disk, [...locks.sides, ...journal]);
  const overtaken = await overtakenFiles(disk, locks, shelf);
  const isOurs: IsOurs = async (output) =>
    overtaken.has(output.path) ||
    (await isVouchedFor(output)) ||
    (locks.sides.length > 1 && (await import("../../resolve/installed-text.js")).isMergeOfSides(start, output));
  const history = locks.sides.length > 0 ? locks.sides : journal;
  const prepared = await intent.prepare(start);
  await refuseUnreadableNodes(prepared);
  const settled = await settle(prepared, { ...settling, isOurs, history });
  const { bench, resolution, placement } = settled;
  const { lock, caches, contents } = resolution;

  const text = formatLock(lock);
  const wanted = [
    ...outputsOf(lock, await findLinkSupport(project, disk, lock, options.dryRun)),
    ...[...caches.values()].flat(),
  ];
  const warnings = await admitResolved(settled, wanted);
  const ownFiles =
    placement.becomingOwn.size > 0
      ? (await import("../../resolve/becoming-own.js")).becomingOwnChanges(disk, placement, resolution)
      : [];
  const found = await compare({
    disk,
    wanted,
    former: formerOutputs(disk, { replaced: locks.sides, journal, next: lock, cached: caches.keys() }),
    isOurs,
    adopted: placement.taken,
    unmerged: index.unmerged,
  });
  const differences = found.filter(
    ({ output, leaving }) =>
      !isLeftToGit(index, disk, output) &&
      !(leaving && output.kind !== "block" && placement.stubs.has(output.path)) &&
      !ownFiles.some(({ path }) => path === output.path),
  );
  const isConversion = !locks.sides.every(hasManifest);
  const summary: Partial<ChangesResult> = {
    ...(await summarize(disk, locks.sides, resolution, options)),
    adopted: placement.layers.map(({ path, layer }) => ({ path, layer })),
    backups: placement.backups,
    commit: lock.settings.commit,
    findings: [
      ...warnings,
      ...renames,
      ...conflictFindings(disk, lock, index, "warning"),
      ...placement.findings,
      ...(await unknownTargetFindings(bench)),
      ...(await overrideFindings(lock)),
      ...(isConversion ? [] : await hiddenFindings(project, lock, "warning")),
      ...(await chainFindings(project, lock, bench.manifest.budget, {
        contents,
        replaced: locks.sides,
        looksBelow: settling.isThorough,
      })),
    ],
  };
  return toPlan({
    project,
    disk,
    command: intent.command,
    edits: options.force ? "set-aside" : "refuse",
    next: { lock, text, caches },
    replaced: locks.sides,
    differences: intent.sift?.(differences) ?? differences,
    contents,
    more: [
      ...(intent.more?.(disk) ?? []),
      ...placement.changes,
      ...ownFiles,
      ...conversionChanges(disk, locks),
      ...recordChange(disk, saved.name, saved.text, bench.text),
      ...recordChange(disk, LOCK_NAME, locks.text, text),
    ],
    personal: placement.personal,
    summary: (await intent.review?.(settled, summary)) ?? summary,
  });
}

export async function reconcile(options: ChangeOptions, intent: Intent): Promise<ChangesResult> {
  const project = findProject(options);
  const shelf = createShelf(project, options);
  return execute(project, options, async () => planReconcile(await openWorkbench(project, shelf), options, intent));
}
