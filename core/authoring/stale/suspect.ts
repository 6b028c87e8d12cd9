/** A mention of something that the repo lacks, and the rule that decides whether it is reported. */
import type { Checkout } from "../../sources/git/checkout.js";
import type { Snapshot } from "../../sources/snapshot.js";
import type { History } from "./history.js";
import type { Mention } from "./mentions.js";
import type { AgentText } from "./texts.js";

export interface Repo {
  readonly root: string;
  readonly checkout: Checkout | undefined;
  readonly snapshot: Snapshot;
  readonly history: History;
}

export interface Mentioned<M extends Mention = Mention> {
  readonly text: AgentText;
  readonly mention: M;
}

export interface Removal {
  /** Absent for a change that is not committed yet. */
  readonly commit?: string;
  /** The path or the script that was removed. */
  readonly from: string;
  /** What it is called today, if it was renamed. */
  readonly to?: string;
}

export interface Suspect extends Mentioned {
  readonly message: string;
  /** Whether it is reported even if history knows nothing of it. */
  readonly isCertain: boolean;
  readonly removal?: Removal;
  /** What to write in the mention's place to follow the rename. */
  readonly replacement?: string;
}

/**
 * A doubtful mention is stale if its file already had it when the thing was removed. One that was written later is an
 * example that happens to match an old name, or tells of the removal.
 */
export async function keepStale<S extends Suspect>(history: History, suspects: readonly S[]): Promise<S[]> {
  const doubtful = suspects.filter(({ isCertain, removal }) => !isCertain && removal);
  const earlier = await history.read(
    doubtful.map(({ text, removal }) => [removal?.commit ? `${removal.commit}^` : "HEAD", text.path]),
  );
  const confirmed = new Set(doubtful.filter((suspect, index) => wasWrittenIn(earlier[index], suspect)));
  return suspects.filter((suspect) => suspect.isCertain || confirmed.has(suspect));
}

function wasWrittenIn(earlier: string | undefined, { text: { text }, mention: { start, end } }: Suspect): boolean {
  const line = text.slice(text.lastIndexOf("\n", start) + 1, end);
  // The few characters before it tell `pnpm test` from the word "test".
  return earlier?.includes(line.slice(-(end - start) - 2)) ?? false;
}
