/**
 * The items of the built-in source come from the running program, so a lock pins them by their hashes alone. They stay
 * as they are until a person asks for others, and teammates with different releases do not undo each other's locks.
 */
import { ContextsError } from "../../../base/error.js";
import { sha256 } from "../../../base/hash.js";
import { isWithin } from "../../../base/paths.js";
import { sortedEntries, sortedRecord } from "../../../base/records.js";
import { shellWord } from "../../../base/shell.js";
import { isBuiltIn, type LockedItems, pathsOfItem, renameCommand } from "../../../formats/lock/items.js";
import type { Lock } from "../../../formats/lock/lock.js";
import { textAt } from "../../../sources/git/checkout.js";
import { contentIn } from "../../disk/found.js";
import type { Output } from "../../disk/output.js";
import type { ProjectState } from "../../disk/project-state.js";
import type { Contents } from "../../render/source.js";
import type { Resolution } from "../resolve.js";

export const builtInItemsOf = ({ items }: Lock): LockedItems =>
  new Map([...items].filter(([, item]) => isBuiltIn(item)));

/** The items of a lock, with these in the place of its built-in ones. */
export function withBuiltInItems(lock: Lock, builtIn: LockedItems): LockedItems {
  const others = [...lock.items].filter(([, item]) => !isBuiltIn(item));
  const clash = others.find(([id]) => builtIn.has(id));
  if (!clash) return new Map(sortedEntries([...others, ...builtIn]));
  const [id, item] = clash;
  throw new ContextsError("source-conflict", `\`${item.source}\` and \`contexts setup\` would both install \`${id}\``, {
    hint: `give it another name with \`${renameCommand(lock, id, item)}\`,\nor leave ours out with \`contexts setup --only ${shellWord(`!${id}`)}\``,
  });
}

export function keepBuiltIn(resolution: Resolution, before: Lock): Resolution {
  const { lock } = resolution;
  const kept = builtInItemsOf(before);
  const paths = [...kept.values()].flatMap(pathsOfItem);
  const onTheWay = Object.entries(before.aliases ?? {}).filter(([link]) => paths.some((path) => isWithin(link, path)));
  const aliases = sortedRecord(new Map([...onTheWay, ...Object.entries(lock.aliases ?? {})]));
  return { ...resolution, lock: { ...lock, setup: before.setup, aliases, items: withBuiltInItems(lock, kept) } };
}

/** What another release wrote can only be had from the project's last commit. */
async function committedBytes({ project: { checkout } }: ProjectState, output: Output): Promise<Buffer | undefined> {
  const text = checkout && (await textAt(checkout, "HEAD", output.path));
  const content = text === undefined ? undefined : contentIn(output, text);
  return content !== undefined && sha256(content) === output.sha256 ? Buffer.from(content) : undefined;
}

/** Adds the bytes of those `outputs` that are built in. No other source's bytes count, as nobody approves these. */
export async function recoverBuiltIn(
  state: ProjectState,
  outputs: readonly Output[],
  contents: Contents,
): Promise<void> {
  const { items, setup } = state.lock;
  const needed = outputs.filter(({ item = "", text }) => text === undefined && isBuiltIn(items.get(item)));
  if (needed.length === 0) return;
  const given = await state.builtInContents?.(
    state,
    needed.map(({ item }) => item as string),
  );
  for (const output of needed) {
    const bytes = given?.get(output.sha256) ?? (await committedBytes(state, output));
    if (!bytes) {
      const message = `\`${output.path}\` cannot be written as contexts ${setup?.version} locked it, and no commit holds it`;
      throw new ContextsError("lock-mismatch", message, { hint: "run `contexts setup`, which locks it anew" });
    }
    contents.set(output.sha256, bytes);
  }
}
