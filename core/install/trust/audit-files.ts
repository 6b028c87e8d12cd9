/** The checks of text, over files alone, so that a commit can be audited just as a working tree is. */
import type { AuditFinding } from "../../../schema/generated/output/audit.js";
import { statOf } from "../../base/files.js";
import { LIMITS } from "../../base/limits.js";
import { joinPath } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";
import { loadManifest } from "../../formats/manifest/load.js";
import { MANIFEST_NAMES, type Manifest, offersFiles } from "../../formats/manifest/manifest.js";
import { readSourceTree } from "../../formats/manifest/source-tree.js";
import { IGNORE_FILE } from "../../formats/tree/read.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { openFolder } from "../../sources/folder.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { fromRoot, type Project, readManifest } from "../disk/project.js";
import { collectLinkedFiles } from "../render/copies.js";
import { orUnchecked } from "./finding.js";
import { findHidden } from "./hidden.js";
import { filesOfItem } from "./item-originals.js";
import { findItemSecrets, type ItemWithFiles } from "./item-secrets.js";
import { findSecrets } from "./secrets.js";
import { distinctFiles, exceptionFor, isExcepted, type NamedFile } from "./source-files.js";

export type Accepted = Pick<Manifest, "allowHidden" | "allowSecrets">;

export interface Audited {
  readonly findings: AuditFinding[];
  /** The names of the files that were read. */
  readonly files: string[];
}

const TEXT_CHECKS = {
  "hidden-text": { key: "allowHidden", section: "allow_hidden", fix: "remove it" },
  secret: { key: "allowSecrets", section: "allow_secrets", fix: "revoke and remove it" },
} as const;

/** `items` are judged by what they run, beside their files. */
export async function auditFiles(
  files: readonly NamedFile[],
  accepted: Accepted,
  items: readonly ItemWithFiles[] = [],
): Promise<AuditFinding[]> {
  function toFinding(code: keyof typeof TEXT_CHECKS, file: NamedFile, line: number, message: string): AuditFinding {
    const { key, section, fix } = TEXT_CHECKS[code];
    const found = { code, path: file.name, line: file.lineInFile?.(line) ?? line, message };
    if (isExcepted(accepted[key], file)) {
      return { ...found, severity: "note", hint: `\`${section}\` accepts this file` };
    }
    const hint = `${fix}, or accept the file under \`${section}\` in \`contexts.yml\`:\n${exceptionFor(file)}`;
    return { ...found, severity: "error", hint };
  }
  const hidden = files.flatMap((file) =>
    findHidden(file.name, file.bytes, file.format).map(({ line = 1, message }) =>
      toFinding("hidden-text", file, line, message),
    ),
  );
  const secrets = (await findSecrets(files)).map(({ file, line, kind }) =>
    toFinding("secret", file, line, `this looks like a secret (${kind}): ********`),
  );
  const inItems = (await findItemSecrets(items))
    .map(({ file, line, message }) => toFinding("secret", file, line, message))
    .filter(({ path, line }) => !secrets.some((other) => other.path === path && other.line === line));
  return [...hidden, ...secrets, ...inItems];
}

/** These files of a snapshot, and all that they link to. */
export async function auditPaths(snapshot: Snapshot, paths: readonly string[], accepted: Accepted): Promise<Audited> {
  const present = paths.filter((path) => snapshot.has(path));
  const reached = await collectLinkedFiles(snapshot, present);
  const files = [...reached].map(([name, { bytes }]) => ({ name, bytes }));
  const findings = await auditFiles(files, accepted);
  for (const path of new Set(paths.filter((other) => !reached.has(other)))) {
    const read = (): Promise<AuditFinding[]> =>
      auditFiles([{ name: path, bytes: snapshot.read(path, LIMITS.manifestBytes) }], accepted);
    findings.push(...(await orUnchecked({ path, line: 1 }, "this file", read)));
  }
  return { findings, files: [...reached.keys()] };
}

/** All that a source can give an agent under any tag. The source's own exceptions count only if they are passed in. */
export async function auditSource(snapshot: Snapshot, accepted: Accepted = {}): Promise<Audited> {
  const manifests = MANIFEST_NAMES.filter((file) => snapshot.has(file));
  const start = [...manifests, ...(snapshot.has(IGNORE_FILE) ? [IGNORE_FILE] : [])];
  await snapshot.load(start);
  const unchecked: AuditFinding[] = [];
  const items: ItemWithFiles[] = [];
  for (const path of manifests) {
    const addMapped = async (): Promise<[]> => {
      const text = decodeText(path, snapshot.read(path, LIMITS.manifestBytes));
      const { mappings, tags, items: declared } = await loadManifest(path, text, "source");
      const all = [mappings, ...Object.values(tags)].flatMap((section) => Object.values(section));
      for (const { files } of all) start.push(...files);
      for (const patterns of typeof declared === "object" ? Object.values(declared) : []) {
        const { readItems } = await import("../../formats/items/read-items.js");
        for (const item of (await readItems(snapshot, { source: "source", declared: [patterns] })).items) {
          items.push({ item, files: filesOfItem(item, (file) => snapshot.read(file)) });
        }
      }
      return [];
    };
    unchecked.push(...(await orUnchecked({ path, line: 1 }, "the mapped files", addMapped)));
  }
  const addNodes = async (): Promise<[]> => {
    // A node that is not UTF-8 stays in the tree, and its bytes are checked like any others.
    for (const path of (await readSourceTree(snapshot, () => {}))?.nodes.keys() ?? []) start.push(path);
    return [];
  };
  unchecked.push(...(await orUnchecked({ path: NODE_FILE, line: 1 }, "the tree", addNodes)));
  const { findings, files } = await auditPaths(snapshot, start, accepted);
  const audited = new Set(files);
  const ofItems = distinctFiles(items.flatMap((entry) => entry.files)).filter(({ name }) => !audited.has(name));
  return {
    findings: [...unchecked, ...findings, ...(await auditFiles(ofItems, accepted, items))],
    files: [...files, ...ofItems.map(({ name }) => name)],
  };
}

/** The source that the user stands in, if any, with paths from the project's root. */
export async function auditOffered(project: Project, source: Project): Promise<Audited | undefined> {
  const { manifest } = await readManifest(source);
  if (!(manifest && offersFiles(manifest)) && !statOf(`${source.root}/${NODE_FILE}`)) return undefined;
  const { findings, files } = await auditSource(await openFolder(source.root), manifest);
  const from = (path: string): string => joinPath(fromRoot(project, source.root), path);
  return { findings: findings.map((finding) => ({ ...finding, path: from(finding.path) })), files: files.map(from) };
}
