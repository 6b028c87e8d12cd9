/** What a run must do beside its changes in a checkout that cannot hold links, so that commits from it still do. */
import type { Lock } from "../../formats/lock/lock.js";
import { checksOutLinks } from "../../sources/git/checkout.js";
import { readExcluded } from "../../sources/git/exclude.js";
import { findIgnored } from "../../sources/git/ignored.js";
import type { IndexUpdates } from "../../sources/git/link-copies.js";
import type { Change } from "./changes.js";
import type { Transition } from "./compare.js";
import { COPIES_MARKER } from "./layout.js";
import { knownLinkSupport } from "./link-support.js";
import { type FileOutput, isItemLink, type Output } from "./output.js";
import { outputsOf } from "./wanted-outputs.js";

const entriesOf = (lock: Lock): (Output & Pick<FileOutput, "standsFor">)[] =>
  outputsOf(lock, "copies").flatMap((output) => {
    if (isItemLink(output)) return { ...output, standsFor: output.value };
    return output.role === "entry" ? output : [];
  });

/** `undefined` where links are links. Git is asked only if the run touches a file that might stand for one. */
export async function findIndexUpdates(
  transition: Transition,
  changes: readonly Change[],
): Promise<IndexUpdates | undefined> {
  const { project, disk, lock, replaced, differences } = transition;
  const marker = changes.find(({ path }) => path === COPIES_MARKER);
  const holdsCopies = marker ? marker.body !== undefined : knownLinkSupport(disk) === "copies";
  const entries = differences.filter(({ output }) => output.role === "entry");
  if (!holdsCopies && !marker) {
    const isInDoubt = entries.some(({ output, found }) => found.kind === "file" || output.adoption?.kind === "link");
    if (!isInDoubt || (await checksOutLinks(project.checkout))) return undefined;
  }

  const written = new Set(changes.flatMap(({ path, body }) => (body ? path : [])));
  const wanted = lock ? entriesOf(lock) : [];
  const copies = wanted.filter(
    ({ role, path, standsFor }) => standsFor && (role === "item" || written.has(path) || disk.at(path).kind === "file"),
  );
  // A link committed at an ignored path would overwrite the personal file that someone else keeps there.
  const copyPaths = copies.map(({ path }) => path);
  const hidden = new Set(project.checkout && readExcluded(project.checkout));
  const ignored = await findIgnored(
    project.checkout,
    copyPaths.filter((path) => !hidden.has(`${path}/`)),
  );
  const staged = holdsCopies && lock?.settings.commit !== "none" ? copies.filter(({ path }) => !ignored.has(path)) : [];
  const placeholders = new Map(
    entries.flatMap(({ output: { path, adoption }, leaving, owner }) =>
      leaving && adoption?.kind === "link" && (written.has(path) || owner === "adopted")
        ? [[path, adoption.value]]
        : [],
    ),
  );
  const links = new Set([...wanted.flatMap(({ path, standsFor }) => (standsFor ? path : [])), ...placeholders.keys()]);
  const known = [...wanted, ...replaced.flatMap(entriesOf), ...entries.map(({ output }) => output)];
  return {
    linkCopies: new Map(staged.map(({ path, standsFor }) => [path, standsFor as string])),
    placeholders,
    others: known.map(({ path }) => path).filter((path) => !links.has(path)),
  };
}

/** The folders that stand in for links. Git would offer their files for the next commit, beside the link. */
export function foldersForLinks(lock: Lock | undefined, updates: IndexUpdates | undefined): string[] {
  const links = lock && updates ? outputsOf(lock, "links").filter(isItemLink) : [];
  return links.flatMap(({ path }) => (updates?.linkCopies.has(path) ? `${path}/` : []));
}

/** The user's own links come back as git would check them out here. */
export function withPlaceholders(changes: readonly Change[], { placeholders }: IndexUpdates): Change[] {
  return changes.map((change) => {
    const content = placeholders.get(change.path);
    return content === undefined ? change : { ...change, body: { kind: "file", content } };
  });
}
