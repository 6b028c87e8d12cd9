/**
 * A proposal is pushed, then written to layers, and only then taken out of the installed text. A run that stops
 * anywhere leaves each edit where it was made, and the next finds what is already done.
 */
import type { Proposal, ProposeResult } from "../../../schema/generated/output/propose.js";
import type { Finding } from "../../../schema/generated/output.js";
import { saveFiles } from "../../author/save.js";
import { own, sameData } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import type { Sift } from "../../disk/compare.js";
import { foundAt } from "../../disk/found.js";
import { inspect } from "../../disk/inspect.js";
import { outputsOf } from "../../disk/outputs.js";
import { survey } from "../../disk/survey.js";
import { readExcluded, writeExcluded } from "../../git/exclude.js";
import { localEdit } from "../../manifest/edits.js";
import { mayBeOutdated } from "../../propose/installed.js";
import { type Plan, privateLayers } from "../../propose/plan.js";
import type { Edit } from "../../propose/trace.js";
import { requireManifest, type Workbench, withEdits } from "../../resolve/workbench.js";
import { planInstall } from "../install.js";
import { execute } from "./plan.js";
import { reconcile } from "./reconcile.js";

function withLayers(bench: Workbench, layers: Plan["newLayers"]): Promise<Workbench> {
  const filesOf = (target: string): readonly string[] => own(bench.manifest.local, target)?.files ?? [];
  return withEdits(
    bench,
    [...layers].map(([target, layer]) => localEdit(target, [...filesOf(target), layer])),
  );
}

/** Puts back the text of the `done` edits. Any other edit stays, or stops the run if the lock would leave it behind. */
async function settle(
  { surveyed, newLayers, movesLock }: Plan,
  done: readonly Edit[],
  session: Session,
): Promise<Finding[]> {
  const { project, lock } = surveyed;
  const locked = new Map(outputsOf(lock, "copies").map(({ path, sha256 }) => [path, sha256]));
  const seen = new Map(done.map(({ output, found }) => [output.path, found]));
  const sift: Sift = (differences) =>
    differences.flatMap((difference) => {
      const { output: file, found, owner, leaving } = difference;
      if (owner !== "user") return difference;
      if (sameData(seen.get(file.path), found)) return { ...difference, owner: "us" as const };
      return file.role === "cached" || (!leaving && locked.get(file.path) === file.sha256) ? [] : difference;
    });
  const result = movesLock
    ? await reconcile(session, {
        command: "sync",
        prepare: (bench) => withLayers(requireManifest(bench), newLayers),
        sift,
      })
    : await execute(project, session, () => planInstall(survey(project), session, sift));
  return result.findings;
}

async function hideLayers(plan: Plan): Promise<void> {
  const [{ checkout }, layers] = [plan.surveyed.project, privateLayers(plan)];
  if (checkout && layers.length > 0) await writeExcluded(checkout, [...readExcluded(checkout), ...layers]);
}

function keptFinding({ name }: Edit): Finding {
  return {
    code: "kept",
    severity: "warning",
    path: name,
    message: `\`${name}\` keeps its edit, because installed text changed again while this command ran`,
    hint: "run `contexts propose` again",
  };
}

export async function carryOut(
  plan: Plan,
  preview: ProposeResult,
  why: string | undefined,
  session: Session,
): Promise<ProposeResult> {
  const { surveyed, originals, asked, drafts } = plan;
  const [proposals, findings] = [[] as Proposal[], [...preview.findings]];
  for (const drafted of drafts.filter(({ proposal }) => proposal.kind === "git")) {
    const sent = await (await import("../../propose/send.js")).send(surveyed, drafted, why, session);
    proposals.push(sent.proposal);
    findings.push(...sent.findings);
  }
  const now = inspect(surveyed.project.root);
  const changed = asked.filter(({ output, found }) => !sameData(foundAt(now, output), found));
  // With its layer written, an edit that stays would say the same thing twice. An outdated one needs the journal.
  const kept = changed.some(({ output }) => plan.movesLock || mayBeOutdated(surveyed, output)) ? asked : changed;
  const done = asked.filter((edit) => !kept.includes(edit));
  if (kept.length === 0 || done.length > 0) {
    await hideLayers(plan);
    for (const { proposal, files } of drafts) {
      const disk = await originals.diskOf(proposal.source);
      if (!disk) continue;
      await saveFiles(disk, files, session);
      proposals.push(proposal);
    }
    if (done.length > 0 || plan.movesLock) findings.push(...(await settle(plan, done, session)));
  }
  const restored = [...new Set(done.map(({ name }) => name))];
  return { ...preview, applied: true, proposals, restored, findings: [...findings, ...kept.map(keptFinding)] };
}
