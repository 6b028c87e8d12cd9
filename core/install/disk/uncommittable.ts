/** A change that git would leave out of the next commit gives everyone else a lock without its text. */
import { ContextsError } from "../../base/error.js";
import { isWithin, parentOf } from "../../base/paths.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll } from "../../base/words.js";
import type { Lock } from "../../formats/lock/lock.js";
import type { Change } from "./changes.js";
import { type IndexState, isNotCheckedOut } from "./index-state.js";
import type { Disk } from "./inspect.js";
import { CONTEXTS_FOLDER } from "./layout.js";
import { type Output, outputKey } from "./output.js";
import { outputsOf } from "./wanted-outputs.js";

const contentKey = (output: Output): string =>
  `${outputKey(output)}\0${output.kind === "link" ? output.value : output.sha256}`;

/** Refuses a step between locks that changes an output outside a sparse checkout. */
export function refuseOutsideCheckout(
  index: IndexState,
  disk: Disk,
  before: Lock | undefined,
  after: Lock | undefined,
): void {
  if (index.sparse.size === 0) return;
  const [from = [], to = []] = [before, after].map((lock) =>
    lock && lock.settings.commit !== "none" ? outputsOf(lock, "links") : [],
  );
  const [old, next] = [new Set(from.map(contentKey)), new Set(to.map(contentKey))];
  const changed = [...from, ...to].filter((output) => !old.has(contentKey(output)) || !next.has(contentKey(output)));
  const folders = changed
    .filter(({ path }) => isNotCheckedOut(index, disk, path))
    .map(({ path, target }) => (isWithin(CONTEXTS_FOLDER, path) ? CONTEXTS_FOLDER : (target ?? parentOf(path))));
  if (folders.length === 0) return;
  const distinct = [...new Set(folders)];
  throw new ContextsError("usage", `this would change ${quoteAll(distinct)}, which the sparse checkout leaves out`, {
    hint: `nothing was changed; run \`git sparse-checkout add ${distinct.map(shellWord).join(" ")}\` first`,
  });
}

/** Refuses to write into files whose changes git was told to overlook, since they may also hold one person's text. */
export function refuseOverlooked({ overlooked }: IndexState, disk: Disk, changes: readonly Change[]): void {
  const { path } = changes.find((change) => overlooked.has(change.path) && disk.at(change.path).kind === "file") ?? {};
  if (path === undefined) return;
  const flag = overlooked.get(path);
  const message = `\`${path}\` is marked \`${flag}\`, so git would not commit what we write there`;
  throw new ContextsError("personal", message, {
    hint: `move any text of your own to a file such as \`CLAUDE.local.md\`, and run \`git update-index --no-${flag} ${shellWord(path)}\``,
  });
}
