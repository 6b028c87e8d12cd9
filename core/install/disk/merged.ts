/** Git merges our outputs as text. The result is ours if both sides were, and nobody has written in it since. */
import { ancestorText, hasConflict, splitConflict } from "../../base/conflict.js";
import { sha256, withLf } from "../../base/hash.js";
import { type Checkout, textAt } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { contentIn, readFound } from "./found.js";
import type { Disk } from "./inspect.js";
import type { Output } from "./output.js";
import type { Project } from "./project.js";

export interface Merged {
  readonly output: Output;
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

/** The revision that git is merging into `HEAD`, or `HEAD^2` if it has merged one. */
async function incomingOf(checkout: Checkout): Promise<string | undefined> {
  const revisions = [...INCOMING, "HEAD^2"];
  const answers = await git(checkout.folder, ["cat-file", "--batch-check"], {
    input: `${revisions.join("\n")}\n`,
  }).tryText();
  return revisions[answers?.split("\n").findIndex((line) => line.includes(" commit ")) ?? -1];
}

const sidesOf = (text: string): string[] => (hasConflict(text) ? Object.values(splitConflict(text)) : [text]);

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** A merge of two different texts has no new line, and keeps in their order the lines that each of them has once. */
export function isMergeOf(texts: readonly string[], content: Buffer): boolean {
  const [ours, theirs] = texts.map(plain);
  if (ours === undefined || theirs === undefined || ours === theirs) return false;
  const [left, right] = [countLines(ours), countLines(theirs)];
  const isShared = (line: string): boolean => left.get(line) === 1 && right.get(line) === 1;
  const sharedIn = (text: string): string => text.split("\n").filter(isShared).join("\n");
  const orders = [sharedIn(ours), sharedIn(theirs)];
  return sidesOf(plain(content)).every(
    (side) => side.split("\n").every((line) => left.has(line) || right.has(line)) && orders.includes(sharedIn(side)),
  );
}

/** Whether someone has written among the common ancestor's lines, which neither side of the conflict shows. */
async function isAncestorEdited(checkout: Checkout, disk: Disk, path: string): Promise<boolean> {
  const shown = ancestorText(plain(disk.read(path)));
  if (shown === "") return false;
  const lines = new Set(["", ...plain((await textAt(checkout, ":1", path)) ?? "").split("\n")]);
  return shown.split("\n").some((line) => !lines.has(line));
}

export async function isMergeOfKnown({ checkout }: Project, disk: Disk, merged: Merged): Promise<boolean> {
  const { output, isUnmerged, knownAt } = merged;
  const incoming = checkout && (await incomingOf(checkout));
  const isCommitted = incoming === "HEAD^2";
  const parents = incoming === undefined ? [] : [isCommitted ? "HEAD^1" : "HEAD", incoming];
  const known = (await Promise.all(["HEAD", ...parents].map(knownAt))).flat();
  const content = readFound(disk, output);
  const isEachSideKnown = sidesOf(plain(content)).every((side) => isAmong(known, side));
  if (!isUnmerged && isEachSideKnown) return true;
  if (!checkout) return false;

  const contentAt = async (revision: string): Promise<string[]> => {
    const file = await textAt(checkout, revision, output.path);
    return file === undefined ? [] : [contentIn(output, plain(file)) ?? []].flat();
  };
  if (isUnmerged && (await isAncestorEdited(checkout, disk, output.path))) return false;
  // What differs from a merge commit was written after git had merged.
  if (!isUnmerged && isCommitted && (await contentAt("HEAD"))[0] !== plain(content)) return false;
  const sides = (await Promise.all((isUnmerged ? [":2", ":3"] : parents).map(contentAt))).flat();
  return sides.every((side) => isAmong(known, side)) && (isEachSideKnown || isMergeOf(sides, content));
}
