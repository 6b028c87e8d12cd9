/** An item of the project, as the new source would hold it. */
import { parse as parseToml, TomlError } from "smol-toml";
import type { Finding } from "../../../../schema/generated/output.js";
import { ContextsError } from "../../../base/error.js";
import { valueAt } from "../../../base/jsonc.js";
import { decodeText } from "../../../base/text.js";
import type { Fields } from "../../../formats/items/frontmatter.js";
import type { ItemName } from "../../../formats/items/item-id.js";
import type { Snapshot } from "../../../sources/snapshot.js";

export interface LiftedFile {
  readonly path: string;
  readonly bytes: Buffer;
  readonly executable?: boolean;
}

export interface ItemDraft extends ItemName {
  /** Its file or folder in the project. */
  readonly from: string;
  /** The path under which the new manifest names it. */
  readonly pattern: string;
  readonly files: readonly LiftedFile[];
  /** The same in two tools' copies of one item. */
  readonly identity: string;
  /** To be said if it is lifted. */
  readonly findings?: readonly Finding[];
}

export interface LiftContext {
  readonly snapshot: Snapshot;
  /** The folder of the new source that gets the items. */
  readonly home: string;
  /** Whether `contexts` wrote this file, or the member of it under these keys. */
  readonly isInstalled: (path: string, keys?: readonly string[]) => boolean;
  readonly findings: Finding[];
}

export function notLifted(path: string, what: string, reason: string, hint?: string): Finding {
  return { code: "not-lifted", severity: "note", path, message: `${what} is left out: ${reason}`, hint };
}

export function unreadable(path: string, thrown: unknown): Finding {
  // The parser's own message quotes the file, which may hold a secret.
  if (thrown instanceof TomlError) return notLifted(path, `\`${path}\``, `line ${thrown.line} is not valid TOML`);
  if (!(thrown instanceof ContextsError)) throw thrown;
  return notLifted(path, `\`${path}\``, thrown.problems[0]?.message ?? thrown.message);
}

/** A loaded JSON or TOML file. One that cannot be read is reported. */
export function readSettings({ snapshot, findings }: LiftContext, path: string): Fields | undefined {
  try {
    const text = decodeText(path, snapshot.read(path));
    return path.endsWith(".toml") ? parseToml(text) : (valueAt({ path, text }, []) as Fields);
  } catch (thrown) {
    findings.push(unreadable(path, thrown));
    return undefined;
  }
}

/** `add` takes over only an original that equals the source's item. */
export function notTakenOver(path: string, what: string, why: string): Finding {
  const message = `\`add\` will not take over ${what}, because ${why}`;
  return {
    code: "not-taken-over",
    severity: "warning",
    path,
    message,
    hint: "delete it before you install the source",
  };
}

export const jsonFile = (path: string, data: unknown): LiftedFile => ({
  path,
  bytes: Buffer.from(`${JSON.stringify(data, undefined, 2)}\n`),
});
