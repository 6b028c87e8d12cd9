/** A lock of version 2 keeps each target's text under `.contexts/files/`, and links there from the target's folder. */
import { sha256 } from "../../base/hash.js";
import { type Lock, linkedOrCopied, type Target } from "./lock.js";
import { gitignoreFor } from "./setting-files.js";

const LONGEST_NAME = 180;

/** One flat, distinct name a target: `src/api` is `src+api.ctx.md`. */
function renderedName(target: string): string {
  if (target === ".") return "_root";
  const name = target.replaceAll(/^[._]|[%+]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`).replaceAll("/", "+");
  return Buffer.byteLength(name) <= LONGEST_NAME ? name : `_${sha256(target).slice(0, 32)}`;
}

export function importVersion2({ settings, local, sources, targets }: Lock): Lock {
  const withOutputs = [...targets].map(([folder, target]): [string, Target] => {
    const rendered = `.contexts/files/${renderedName(folder)}.ctx.md`;
    return [folder, { ...target, outputs: linkedOrCopied(folder, target.linkAs, settings.mode, rendered) }];
  });
  const settingFiles = { ".gitignore": gitignoreFor(settings.commit), ".gitattributes": "* -text -merge\n" };
  const imported = { format: "version 2", hasManifest: true, settingFiles };
  return { imported, settings, local, sources, targets: new Map(withOutputs), items: new Map() };
}
