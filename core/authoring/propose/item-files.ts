/** The edits of items that are not traced line by line: files that go to their source whole, and what cannot go. */
import type { Finding } from "../../../schema/generated/output.js";
import { sha256 } from "../../base/hash.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { joinPath } from "../../base/paths.js";
import { sameData } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { isText } from "../../base/text.js";
import { quoteAll } from "../../base/words.js";
import type { LockedItem } from "../../formats/lock/items.js";
import { type AddedFile, findAddedFiles, wasDeleted } from "../../install/disk/added-files.js";
import { modeAt } from "../../install/disk/inspect.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { type Asked, isAskedFor, namesInFolder } from "../../install/pipeline/asked.js";
import { splitLines } from "../../install/render/parts.js";
import type { EditedOutput, TraceContext } from "./context.js";
import { mayBeOutdated } from "./installed.js";
import { unplaceable } from "./line-edits.js";
import { realFileOf } from "./renderer.js";

export interface WholeFile {
  readonly source: string;
  readonly path: string;
  readonly bytes: Buffer;
  /** Only a new file has this. One that the source has keeps its mode there, which an editor may have dropped. */
  readonly isExecutable?: boolean;
}

function lockedItem({ lock }: ProjectState, id: string): LockedItem {
  return lock.items.get(id) as LockedItem;
}

function readWhole({ disk }: ProjectState, path: string): Buffer {
  const bytes = disk.read(path);
  checkSize(path, bytes.length, LIMITS.itemFileBytes);
  return bytes;
}

/** `undefined` for an edit of lines. Throws for a link or a settings entry, which no file of the source is a copy of. */
export async function wholeFileOf(context: TraceContext, edit: EditedOutput): Promise<WholeFile | undefined> {
  const { state, renderer, originals } = context;
  const { output, found } = edit;
  const id = output.item as string;
  const { source, path: definition } = lockedItem(state, id);
  if (found.kind === "damaged") throw found.error;
  if (output.kind !== "file" || found.kind !== "file") {
    const what = output.kind === "member" ? "is a translated settings entry" : "was replaced, not edited";
    throw unplaceable(
      `this part of \`${id}\` ${what}, so it cannot be traced to its source`,
      `make the change in \`${source}:${definition}\`; to propose your other edits alone, name them`,
    );
  }
  const [{ bytes: rendered, path }, bytes] = [(await renderer.item(id)).fileOf(output), readWhole(state, output.path)];
  // A text that is now in another encoding goes the same way, and is refused there.
  const isOfLines = isText(rendered) && Math.max(rendered.length, bytes.length) <= LIMITS.contextFileBytes;
  if (isOfLines && !sameData(splitLines(rendered.toString()), splitLines(bytes.toString()))) return undefined;
  const real = realFileOf((await renderer.loadedSource(source)).snapshot, path);
  const original = await originals.readBytes(source, real);
  // A run that stopped half way has written it already.
  if (!original.equals(bytes)) {
    if (!original.equals(rendered)) {
      throw unplaceable("it is not a plain copy of a source's file", `make the change in \`${source}:${path}\``);
    }
    if (sha256(rendered) !== output.sha256 || mayBeOutdated(state, output)) {
      throw unplaceable(
        `\`${source}:${path}\` has changed too, and the two cannot be merged`,
        "set yours aside with `contexts sync --force`, and make the edit again",
      );
    }
  }
  return { source, path: real, bytes };
}

export async function wholeFileOfAdded(context: TraceContext, added: AddedFile): Promise<WholeFile> {
  const { state, renderer, originals } = context;
  const { source } = lockedItem(state, added.item);
  const path = joinPath((await renderer.item(added.item)).folder, added.path.slice(added.folder.length + 1));
  const bytes = readWhole(state, added.path);
  if ((await originals.has(source, path)) && !bytes.equals(await originals.readBytes(source, path))) {
    throw unplaceable(`\`${source}\` has another \`${path}\``, "give yours another name, and run `contexts sync`");
  }
  return { source, path, bytes, isExecutable: ((modeAt(state.disk, added.path) ?? 0) & 0o100) !== 0 };
}

export function deletionNotes({ disk, lock }: ProjectState, asked: Asked): Finding[] {
  const deleted = outputsOf(lock, "links").filter(
    (file) => wasDeleted(disk, file) && isAskedFor(asked, file, lock, []),
  );
  if (deleted.length === 0) return [];
  const message = `a deletion is not sent, so this leaves out ${quoteAll(deleted.map(({ path }) => path))}`;
  const hint = "delete the file in its source, or bring it back with `contexts install`";
  return [{ code: "deleted-file", severity: "note", message, hint }];
}

/** An added file may be anything of the user's, such as a `.env`, so it is sent only if its own path was typed. */
export function selectAddedFiles(state: ProjectState, asked: Asked): { named: AddedFile[]; notes: Finding[] } {
  const { disk, lock } = state;
  const added = findAddedFiles(disk, lock).filter((file) => isAskedFor(asked, file, lock, []));
  const isNamed = ({ item, folder, path }: AddedFile): boolean =>
    namesInFolder(lockedItem(state, item), folder, path).some((name) => asked.paths.includes(name));
  const others = added.filter((file) => !isNamed(file));
  const notes = others.slice(0, 1).map(
    ({ item, path }): Finding => ({
      code: "added-file",
      severity: "note",
      message: `an added file is sent only when it is named, so this leaves out ${quoteAll(others.map((file) => file.path))}`,
      hint: `name it, as in \`contexts propose ${item} ${shellWord(path)}\``,
    }),
  );
  return { named: added.filter(isNamed), notes };
}
