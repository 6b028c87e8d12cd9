/** What plans rest on: the listed repos, the hints by which specs name them, and the files that planners read. */
import fs from "node:fs";
import path from "node:path";
import type { Finding } from "../../schema/generated/output.js";
import { pathBetween } from "../base/paths.js";
import { append } from "../base/records.js";
import { count, quoteAll } from "../base/words.js";
import { holdsSpecs, type ListedRepository } from "../formats/manifest/repositories.js";
import type { Project } from "../install/disk/project.js";
import { listedMembers, projectOf, type RepositoryList } from "../install/fleet/workspace.js";
import { type CheckOutcome, findingsOfError } from "./run-check.js";

const warning = (code: string, message: string, hint: string): Finding => ({
  code,
  severity: "warning",
  message,
  hint,
});

function pathFindings(listing: RepositoryList, cwd: string): Finding[] {
  return listedMembers(listing).flatMap((member) => {
    const shown = pathBetween(cwd, member.folder);
    try {
      // Runs only read specs.
      if (projectOf({ ...member, path: shown }).checkout || (member.listed && holdsSpecs(member.listed))) return [];
      return warning(
        "no-repo",
        `\`${shown}\` is no git repo, so no run can work in it`,
        "run `git init` there, and commit",
      );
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
      findings.push(warning("no-hints", message, "list the words that specs use for it under its `hints`"));
    }
    for (const hint of hints.filter((one) => risks.has(phraseOf(one)))) {
      const message = `the hint \`${hint}\` of \`${id}\` is also a risk signal, so a spec that uses it gets an adversarial review`;
      findings.push({
        code: "risky-hint",
        severity: "note",
        message,
        hint: "if that is not meant, choose another word",
      });
    }
  }
  for (const [phrase, ids] of namedBy) {
    if (ids.length < 2 || phrase === "") continue;
    const message = `a spec that says \`${phrase}\` touches each of ${quoteAll(ids)}`;
    findings.push(warning("shared-hint", message, "keep the hint for one of them, unless they change together"));
  }
  return findings;
}

export function checkRepositories(
  { cwd }: Project,
  listing: RepositoryList,
  riskSignals: readonly string[],
): CheckOutcome {
  const { file, repositories } = listing;
  const findings = [
    ...pathFindings(listing, cwd),
    ...hintFindings(
      repositories.filter((one) => !holdsSpecs(one)),
      riskSignals,
    ),
  ];
  return { summary: `${count(repositories.length, "repo")} in \`${file}\``, findings };
}

export function checkIndexes(root: string, indexes: readonly string[]): CheckOutcome {
  const findings = indexes
    .filter((index) => !fs.existsSync(path.resolve(root, index)))
    .map(
      (index): Finding => ({
        code: "no-index",
        severity: "error",
        message: `the index \`${index}\` does not exist`,
        hint: "write it, or correct `orchestration.indexes`",
      }),
    );
  return { summary: count(indexes.length, "index", "indexes"), findings };
}
