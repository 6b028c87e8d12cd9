import { sha256 } from "../../core/base/hash.js";
import type { LockFile } from "../../schema/generated/lock.js";
import type { Finding } from "../../schema/generated/output.js";
import { type Files, type Folder, sandbox } from "./sandbox.js";

export const inTags = (text: string) =>
  text.replaceAll(/./g, (character) => String.fromCodePoint(0xe0000 + character.charCodeAt(0)));
export const flagOf = (region: string) => `\u{1f3f4}${inTags(region)}\u{e007f}`;

/** A source that maps `root.md` to the root. */
export function offering(files: Files = {}) {
  return { "contexts.yml": 'mappings:\n  ".":\n    context_source: root.md\n', "root.md": "# Rules\n", ...files };
}

/** The source `acme/rules`, and a project that has yet to add it. */
export function world(files: Files = offering(), projectFiles: Files = {}) {
  const box = sandbox();
  return { box, source: box.github("acme/rules", files), project: box.repo("project", projectFiles) };
}

/** The lines of a hint that are meant for the manifest. */
export function pasted({ hint }: { hint: string }) {
  return `${hint.slice(hint.indexOf("allow_hidden:\n"))}\n`;
}

export function editLock(project: Folder, edit: (lock: LockFile) => void) {
  const lock = JSON.parse(project.read("contexts.lock"));
  edit(lock);
  project.write({ "contexts.lock": JSON.stringify(lock, undefined, 2) });
}

export const codesOf = ({ findings }: { findings: Finding[] }) => findings.map(({ code }) => code);

/** Puts other text at the root, and its hash in the lock. */
export function forgeRoot(project: Folder, text: string) {
  project.write({ ".contexts.md": text });
  editLock(project, ({ targets }) => Object.assign(targets["."] ?? {}, { sha256: sha256(text) }));
}
