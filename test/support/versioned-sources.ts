import { type Folder, sandbox } from "./sandbox.js";

interface SourceOptions {
  sources?: object;
  folders?: string[];
  tags?: string[];
}

/** A source's files. Each mapped folder gets the one heading `# <label> <folder>`; `tags` are profiles of the root. */
export function sourceFiles(label: string, { sources, folders = ["."], tags = [] }: SourceOptions = {}) {
  const texts: Record<string, string> = {};
  const mapping = (heading: string) => {
    const file = `${heading.replaceAll(/\W/g, "_")}.md`;
    texts[file] = `# ${label} ${heading}\n`;
    return { context_source: file };
  };
  const manifest = {
    mappings: Object.fromEntries(folders.map((folder) => [folder, mapping(folder)])),
    tags: Object.fromEntries(tags.map((tag) => [tag, { mappings: { ".": mapping(tag) } }])),
    sources,
  };
  return { "contexts.yml": JSON.stringify(manifest, undefined, 2), ...texts };
}

/** A project, and `release`, which commits and tags a version of `acme/<name>`. */
export function company() {
  const box = sandbox();
  const repos: Record<string, Folder> = {};
  const folders = ["api", "web", "services/api", "packages/a", "packages/b"];
  const project = box.repo("project", Object.fromEntries(folders.map((folder) => [`${folder}/index.ts`, ""])));
  function release(name: string, version: string, options?: SourceOptions) {
    repos[name] ??= box.github(`acme/${name}`);
    repos[name].commit(sourceFiles(`${name} ${version}`, options));
    repos[name].git("tag", `v${version}`);
    return repos[name];
  }
  return { box, project, release };
}

/** The `sources` of a manifest, from names of `acme`'s repos to a range or to the other keys. */
export function requires(asked: Record<string, string | object>) {
  const entries = Object.entries(asked).map(([name, keys]) => [
    name,
    { url: `acme/${name}`, ...(typeof keys === "string" ? { version: keys } : keys) },
  ]);
  return { sources: Object.fromEntries(entries) };
}

export const headings = (project: Folder, folder = ".") =>
  project.has(`${folder}/AGENTS.md`) ? project.read(`${folder}/AGENTS.md`).match(/(?<=^# ).*/gm) : [];
