/**
 * A proposal is pushed, then written to files in folders, and only then taken out of the installed text. A run that stops
 * anywhere leaves each edit where it was made, and the next finds what is already done.
 */
import type { Proposal, ProposeResult } from "../../../schema/generated/output/propose.js";
import type { Finding } from "../../../schema/generated/output.js";
import { saveFiles } from "../../author/save.js";
import { sameData } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import type { Sift } from "../../disk/compare.js";
import { contentIn, type FoundOutput, foundAt } from "../../disk/found.js";
import { describeContent, inspect } from "../../disk/inspect.js";
import { knownLinkSupport } from "../../disk/link-support.js";
import { keyOf } from "../../disk/output.js";
import { outputsOf } from "../../disk/outputs.js";
import { survey } from "../../disk/survey.js";
import { mayBeOutdated } from "../../propose/installed.js";
import { blockAt } from "../../propose/own-text.js";
import type { Plan } from "../../propose/plan.js";
import type { Edit } from "../../propose/trace.js";
import { requireManifest } from "../../resolve/workbench.js";
import { planInstall } from "../install.js";
import { execute } from "./plan.js";
import { reconcile } from "./reconcile.js";

/** By output, what may be replaced: the edits that are done, and the blocks that this run has started. */
function replaceable({ newFiles }: Plan, done: readonly Edit[]): Map<string, FoundOutput> {
  const seen = new Map(done.map(({ output, found }) => [keyOf(output), found]));
  for (const { path, text } of newFiles.values()) {
    seen.set(keyOf(blockAt(path)), describeContent(Buffer.from(contentIn(blockAt(path), text) ?? "")));
  }
  return seen;
}

/** Puts back the text of the `done` edits. Any other edit stays, or stops the run if the lock would leave it behind. */
async function settle(plan: Plan, done: readonly Edit[], session: Session): Promise<Finding[]> {
  const { surveyed, ownTexts, movesLock } = plan;
  const { project, disk, lock } = surveyed;
  const locked = new Map(outputsOf(lock, knownLinkSupport(disk)).map((output) => [keyOf(output), output.sha256]));
  const seen = replaceable(plan, done);
  const sift: Sift = (differences) =>
    differences.flatMap((difference) => {
      const { output: file, found, owner, leaving } = difference;
      if (owner !== "user") return difference;
      if (sameData(seen.get(keyOf(file)), found)) return { ...difference, owner: "us" as const };
      const isAsLocked = !leaving && locked.get(keyOf(file)) === file.sha256;
      return file.role === "cached" || ownTexts.has(file.path) || isAsLocked ? [] : difference;
    });
  const result = movesLock
    ? await reconcile(session, {
        command: "sync",
        prepare: async (bench) => requireManifest(bench),
        sift,
      })
    : await execute(project, session, () => planInstall(survey(project), session, sift));
  return result.findings;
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
