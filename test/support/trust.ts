import { sha256 } from "../../core/base/hash.js";
import { sandbox } from "./sandbox.js";

export const inTags = (text) => text.replaceAll(/./g, (sign) => String.fromCodePoint(0xe0000 + sign.charCodeAt(0)));
export const flagOf = (region) => `\u{1f3f4}${inTags(region)}\u{e007f}`;

/** A source that maps `root.md` to the root. */
export function offering(files = {}) {
  return { "contexts.yml": 'mappings:\n  ".":\n    context_source: root.md\n', "root.md": "# Rules\n", ...files };
}

/** The source `acme/rules`, and a project that has yet to add it. */
export function world(files = offering(), projectFiles = {}) {
  const box = sandbox();
  return { box, source: box.github("acme/rules", files), project: box.repo("project", projectFiles) };
}

/** The lines of a hint that are meant for the manifest. */
export function pasted({ hint }) {
  return `${hint.slice(hint.indexOf("allow_hidden:\n"))}\n`;
}

export function editLock(project, edit) {
  const lock = JSON.parse(project.read("contexts.lock"));
  edit(lock);
  project.write({ "contexts.lock": JSON.stringify(lock, undefined, 2) });
}

export const codesOf = ({ findings }) => findings.map(({ code }) => code);

/** Puts other text at the root, and its hash in the lock. */
export function forgeRoot(project, text) {
  project.write({ ".contexts.md": text });
  editLock(project, ({ targets }) => Object.assign(targets["."], { sha256: sha256(text) }));
}
