/** The diffs of items' files, members and links: against the disk, or against another lock. */
import type { FileDiff } from "../../../schema/generated/output/diff.js";
import { sameData } from "../../base/records.js";
import type { Lock } from "../../formats/lock/lock.js";
import { findAddedFiles, wasDeleted } from "../disk/added-files.js";
import type { Difference } from "../disk/compare.js";
import { foundAt, readFound } from "../disk/found.js";
import type { Disk } from "../disk/inspect.js";
import { canonicalJson } from "../disk/json-member.js";
import { type Output, outputKey } from "../disk/output.js";
import type { ProjectState } from "../disk/project-state.js";
import { outputsOf } from "../disk/wanted-outputs.js";
import { diffTexts } from "../render/diff.js";
import type { Contents } from "../render/source.js";
import { recover } from "../resolve/recover.js";
import type { Resolution } from "../resolve/resolve.js";
import type { SourceLoader } from "../resolve/source-loader.js";

type Content = Buffer | string;

const linkText = (value: string): string => `a link to ${value}\n`;

/** A JSON member is held on one line, where nobody could see what has changed. */
function readable({ kind, path }: Output, content: Buffer): Content {
  if (kind !== "member" || path.endsWith(".toml")) return content;
  return `${JSON.stringify(JSON.parse(canonicalJson(JSON.parse(content.toString()))), undefined, 2)}\n`;
}

function lockedContent(output: Output | undefined, contents: Contents): Content {
  if (!output) return "";
  return output.kind === "link" ? linkText(output.value) : readable(output, contents.get(output.sha256) as Buffer);
}

function foundContent(disk: Disk, output: Output): Content {
  const found = foundAt(disk, output);
  if (found.kind === "damaged") throw found.error;
  if (found.kind === "file") return readable(output, readFound(disk, output));
  return found.kind === "link" ? linkText(found.value) : found.kind === "other" ? "a folder\n" : "";
}

async function lockedContents(
  state: ProjectState,
  loader: SourceLoader,
  outputs: readonly Output[],
): Promise<Contents> {
  const files = outputs.filter(({ kind }) => kind !== "link");
  return (await recover(state, loader, { files, caches: [] })).contents;
}

/** `differences` are those of items that were asked about. `showsAdded` chooses among the files that someone added. */
export async function editedItemDiffs(
  state: ProjectState,
  loader: SourceLoader,
  differences: readonly Difference[],
  showsAdded: ((file: Output) => boolean) | undefined,
): Promise<FileDiff[]> {
  const { disk, lock } = state;
  const edited = differences.flatMap(({ output, owner }) =>
    owner === "user" || wasDeleted(disk, output) ? output : [],
  );
  const contents = await lockedContents(state, loader, edited);
  const added = showsAdded ? findAddedFiles(disk, lock).filter(showsAdded) : [];
  const diffOf = (output: Output, before: Content): FileDiff => ({
    ...diffTexts(output.path, before, foundContent(disk, output)),
    item: output.item,
  });
  return [
    ...edited.map((output) => diffOf(output, lockedContent(output, contents))),
    ...added.map((output) => diffOf(output, "")),
  ];
}

/** In copy mode a skill's file stands in several folders, and is shown once. */
function itemOutputsOf(lock: Lock): Map<string, Output> {
  const outputs = new Map<string, Output>();
  for (const output of outputsOf(lock, "links").filter(({ item }) => item)) {
    const inFolder = output.kind === "file" && output.folder && output.path.slice(output.folder.length);
    const key = `${output.item} ${inFolder || outputKey(output)}`;
    if (!outputs.has(key)) outputs.set(key, output);
  }
  return outputs;
}

const isExecutable = (output: Output): boolean => output.kind === "file" && output.executable === true;
const identityOf = (output: Output | undefined): unknown =>
  output && [output.kind === "link" ? output.value : output.sha256, isExecutable(output)];

function modeLines(from: Output | undefined, to: Output | undefined): string {
  if (!from || !to || isExecutable(from) === isExecutable(to)) return "";
  const [old, now] = [from, to].map((output) => (isExecutable(output) ? "100755" : "100644"));
  return `old mode ${old}\nnew mode ${now}\n`;
}

export async function comingItemDiffs(
  state: ProjectState,
  loader: SourceLoader,
  next: Resolution,
  isAsked: (output: Output, lock: Lock) => boolean,
): Promise<FileDiff[]> {
  const [before, after] = [itemOutputsOf(state.lock), itemOutputsOf(next.lock)];
  const changed = [...new Map([...before, ...after])]
    .map(([key, output]) => ({ output, from: before.get(key), to: after.get(key) }))
    .filter(({ from, to }) => !sameData(identityOf(from), identityOf(to)))
    .filter(({ output, to }) => isAsked(output, to ? next.lock : state.lock));
  const former = changed.flatMap(({ from }) => from ?? []);
  const contents = await lockedContents(state, loader, former);
  return changed.map(({ output, from, to }) => {
    const diff = diffTexts(output.path, lockedContent(from, contents), lockedContent(to, next.contents));
    return { ...diff, patch: modeLines(from, to) + diff.patch, item: output.item };
  });
}
