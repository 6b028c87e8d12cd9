/** Checks what plans depend on: the listed repos, the hints by which specs name them, and the files that planners read. */
import fs from "node:fs";
import path from "node:path";
import type { Check } from "../../schema/generated/output/doctor.js";
import type { Finding } from "../../schema/generated/output.js";
import { pathBetween } from "../base/paths.js";
import { append } from "../base/records.js";
import { count, quoteAll } from "../base/words.js";
import type { Manifest } from "../formats/manifest/manifest.js";
import { readOrchestration } from "../formats/manifest/orchestration.js";
import { holdsSpecs, type ListedRepository } from "../formats/manifest/repositories.js";
import type { Project } from "../install/disk/project.js";
import { listedMembers, projectOf, type RepositoryList, readRepositoryList } from "../install/fleet/workspace.js";
import { type CheckOutcome, finding, findingsOfError, runCheck } from "./run-check.js";

function pathFindings(list: RepositoryList, cwd: string): Finding[] {
  return listedMembers(list).flatMap((member) => {
    const shown = pathBetween(cwd, member.folder);
    try {
      // Runs only read specs.
      if (projectOf({ ...member, path: shown }).checkout || (member.listed && holdsSpecs(member.listed))) return [];
      const message = `\`${shown}\` is no git repo, so no run can work in it`;
      return finding("warning", "no-repo", message, "run `git init` there, and commit");
    } catch (thrown) {
      return findingsOfError(thrown, "error");
    }
  });
}

/** As specs are searched for it. */
const phraseOf = (written: string): string =>
  written
    .normalize("NFC")
    .toLowerCase()
    .trim()
    .replaceAll(/[\s-]+/g, " ");

function hintFindings(repositories: readonly ListedRepository[], riskSignals: readonly string[]): Finding[] {
  const risks = new Set(riskSignals.map(phraseOf));
  const namedBy = new Map<string, string[]>();
  const findings: Finding[] = [];
  for (const { id, hints } of repositories) {
    for (const phrase of new Set([id, ...hints].map(phraseOf))) append(namedBy, phrase, id);
    if (hints.every((hint) => phraseOf(hint) === "")) {
      const message = `\`${id}\` has no hints, so only a spec that says \`${id}\` touches it`;
      findings.push(finding("warning", "no-hints", message, "list the words that specs use for it under its `hints`"));
    }
    for (const hint of hints.filter((one) => risks.has(phraseOf(one)))) {
      const message = `the hint \`${hint}\` of \`${id}\` is also a risk signal, so a spec that uses it gets an adversarial review`;
      findings.push(finding("note", "risky-hint", message, "if that is not meant, choose another word"));
    }
  }
  for (const [phrase, ids] of namedBy) {
    if (ids.length < 2 || phrase === "") continue;
    const message = `a spec that says \`${phrase}\` touches each of ${quoteAll(ids)}`;
    findings.push(
      finding("warning", "shared-hint", message, "keep the hint for one of them, unless they change together"),
    );
  }
  return findings;
}

function checkRepositories(cwd: string, list: RepositoryList, riskSignals: readonly string[]): CheckOutcome {
  const { file, repositories } = list;
  const ofCode = repositories.filter((one) => !holdsSpecs(one));
  const findings = [...pathFindings(list, cwd), ...hintFindings(ofCode, riskSignals)];
  return { summary: `${count(repositories.length, "repo")} in \`${file}\``, findings };
}

function checkIndexes(root: string, indexes: readonly string[]): CheckOutcome {
  const hint = "write it, or correct `orchestration.indexes`";
  const missing = indexes.filter((index) => !fs.existsSync(path.resolve(root, index)));
  const findings = missing.map((index) => finding("error", "no-index", `the index \`${index}\` does not exist`, hint));
  return { summary: count(indexes.length, "index", "indexes"), findings };
}

/** What the project does not use gets no check. */
export async function checkWorkspace(project: Project, manifest: Manifest | undefined): Promise<Check[]> {
  const read = await runCheck(
    "repositories",
    async () => ({ summary: "", list: await readRepositoryList(project) }),
    "cannot be read",
  );
  if (!read.outcome) return [read.check];
  const { list } = read.outcome;
  const { riskSignals, indexes } = readOrchestration(list?.orchestration ?? manifest?.orchestration);
  const completed = await Promise.all([
    ...(list ? [runCheck("repositories", () => checkRepositories(project.cwd, list, riskSignals))] : []),
    ...(indexes.length > 0 ? [runCheck("indexes", () => checkIndexes(list?.root ?? project.root, indexes))] : []),
  ]);
  return completed.map(({ check }) => check);
}
