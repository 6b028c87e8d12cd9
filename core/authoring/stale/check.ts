/** Whether what agents read in a project is still true of its files. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { append } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import type { Project } from "../../install/disk/project.js";
import { readStateOrEmpty } from "../../install/disk/project-state.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { repeatedParagraphFindings } from "../verify/repeated-paragraphs.js";
import type { TextEdit } from "../verify/text-edit.js";
import { findStaleCommands } from "./commands.js";
import { findingsOf } from "./findings.js";
import { openHistory } from "./history.js";
import { findMentions } from "./mentions.js";
import { findStalePaths } from "./paths.js";
import type { Repo, Suspect } from "./suspect.js";
import { type AgentText, findAgentTexts } from "./texts.js";

interface TextsReport {
  readonly findings: readonly VerifyFinding[];
  readonly texts: number;
  /** By file, the edits that follow a rename in own text. */
  readonly renames: ReadonlyMap<string, readonly TextEdit[]>;
}

/** A text that is installed in several folders is edited in one place, and so reported once. */
function placeOf({ text, mention }: Suspect): string {
  const { origin, path } = text;
  return `${origin?.source}\0${origin?.path ?? path}\0${mention.start - text.text.search(/\S/)}`;
}

async function findStale(repo: Repo, texts: readonly AgentText[]): Promise<Suspect[]> {
  const mentions = texts.flatMap((text) => findMentions(text.text).map((mention) => ({ text, mention })));
  const found = await Promise.all([
    findStalePaths(
      repo,
      mentions.flatMap(({ text, mention }) => (mention.kind === "command" ? [] : { text, mention })),
    ),
    findStaleCommands(
      repo,
      mentions.flatMap(({ text, mention }) => (mention.kind === "command" ? { text, mention } : [])),
    ),
  ]);
  const distinct = new Map(found.flat().map((suspect) => [placeOf(suspect), suspect]));
  return [...distinct.values()].sort((a, b) => a.mention.start - b.mention.start);
}

function renamesIn(stale: readonly Suspect[]): Map<string, TextEdit[]> {
  const edits = new Map<string, TextEdit[]>();
  for (const { text, mention, replacement } of stale) {
    if (text.origin || replacement === undefined) continue;
    append(edits, text.path, {
      code: `stale-${mention.kind}`,
      start: mention.start,
      end: mention.end,
      text: replacement,
    });
  }
  return edits;
}

/** `undefined` if agents read nothing here. */
export async function checkTexts(
  project: Project,
  snapshot: Snapshot,
  session: Session,
): Promise<TextsReport | undefined> {
  const { root, checkout } = project;
  const state = readStateOrEmpty(project);
  const texts = findAgentTexts(root, state.lock, snapshot);
  if (texts.length === 0) return undefined;
  const stale = await findStale({ root, checkout, snapshot, history: openHistory(checkout) }, texts);
  const checks = [findingsOf(project, stale, session), repeatedParagraphFindings(project, state.lock)];
  return { findings: (await Promise.all(checks)).flat(), texts: texts.length, renames: renamesIn(stale) };
}
