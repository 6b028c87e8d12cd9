/** The messages of the commits that a run or a task makes. None holds a secret. */
import type { WorkerRecord } from "../../../schema/generated/run.js";
import { firstLine } from "../../base/one-line.js";
import { escapeMentions } from "../../formats/markdown/escape-mentions.js";
import { withoutSecrets } from "../../install/trust/secrets.js";
import type { Run } from "../records/run-record.js";

const LONGEST_SUBJECT = 72;

function format({ record: { id, kind } }: Run, [text = "", ...more]: readonly string[]): string {
  const whole = text.replaceAll(/[^\P{Cc}\n]/gu, " ").trim();
  const first = Array.from(firstLine(whole));
  const subject = first.length > LONGEST_SUBJECT ? `${first.slice(0, LONGEST_SUBJECT - 1).join("")}…` : first.join("");
  const trailer = `Contexts-${kind === "task" ? "Task" : "Run"}: ${id}`;
  return `${[subject, whole === subject ? "" : whole, ...more, trailer].filter(Boolean).join("\n\n")}\n`;
}

/** The first line of the first paragraph is the subject. */
export async function commitMessageOf(run: Run, ...paragraphs: readonly string[]): Promise<string> {
  return format(run, await withoutSecrets(paragraphs));
}

export async function workerCommitMessage(run: Run, { id, result }: WorkerRecord): Promise<string> {
  const summary = await withoutSecrets(result?.summary || `Work of ${id}`);
  return `${format(run, [escapeMentions(summary)])}Contexts-Worker: ${id}\n`;
}
