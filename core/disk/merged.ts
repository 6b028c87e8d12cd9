/** Git merges our outputs as text. The result is ours if both sides were, and nobody has written in it since. */
import { hasConflict, splitConflict } from "../base/conflict.js";
import { sha256, withLf } from "../base/hash.js";
import { askGit, type Checkout, textAt } from "../git/checkout.js";
import { contentIn } from "./found.js";
import type { Output } from "./output.js";
import type { Project } from "./project.js";

export interface Merged {
  readonly output: Output;
  /** What is in its place now. */
  readonly content: Buffer;
  readonly isUnmerged: boolean;
  /** The versions that are known to be ours, with those of the lock at a revision. */
  readonly knownAt: (revision: string) => Promise<readonly Output[]>;
}

/** What git is merging into `HEAD` while it waits for a person. A revert brings back the parent's text. */
const INCOMING: readonly string[] = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^"];

const plain = (text: string | Buffer): string => withLf(Buffer.from(text)).toString();

function isAmong(known: readonly Output[], text: string): boolean {
  const hash = sha256(text);
  return known.some((output) => hash === (output.lfSha256 ?? output.sha256));
}

/** The revisions that git has merged, or is merging. */
async function parentsOf(checkout: Checkout): Promise<string[]> {
  const answers = await askGit(checkout, ["cat-file", "--batch-check"], `${[...INCOMING, "HEAD^2"].join("\n")}\n`);
  const place = answers?.split("\n").findIndex((line) => line.includes(" commit ")) ?? -1;
  if (place < 0) return [];
  return place < INCOMING.length ? ["HEAD", INCOMING[place] as string] : ["HEAD^1", "HEAD^2"];
}

const sidesOf = (text: string): string[] => (hasConflict(text) ? Object.values(splitConflict(text)) : [text]);

export async function isMergeOfKnown({ checkout }: Project, merged: Merged): Promise<boolean> {
  const { output, isUnmerged, knownAt } = merged;
  const parents = checkout ? await parentsOf(checkout) : [];
  const known = (await Promise.all(["HEAD", ...parents].map(knownAt))).flat();
  const found = sidesOf(plain(merged.content));
  if (!isUnmerged && found.every((side) => isAmong(known, side))) return true;
  if (!checkout) return false;

  const files = await Promise.all((isUnmerged ? [":2", ":3"] : parents).map((at) => textAt(checkout, at, output.path)));
  const sides = files.flatMap((file) => (file === undefined ? [] : (contentIn(output, plain(file)) ?? [])));
  if (!sides.every((side) => isAmong(known, side))) return false;
  if (found.every((side) => isAmong(known, side))) return true;
  // A merge of two different texts has no new line, and keeps each line that both have.
  const [ours, theirs] = sides.map((side) => new Set(side.split("\n")));
  if (!ours || !theirs || sides[0] === sides[1]) return false;
  const lines = new Set(found.flatMap((side) => side.split("\n")));
  return (
    [...lines].every((line) => ours.has(line) || theirs.has(line)) &&
    [...ours].every((line) => lines.has(line) || !theirs.has(line))
  );
}
