/** Text to `Manifest`. All problems of a file are reported together. */

import type { SourceRequest } from "../../../schema/generated/lock.js";
import type { ManifestFile, MappingsSection, SourceSection } from "../../../schema/generated/manifest.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { byPosition, ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import type { KeyPath } from "../../base/key-path.js";
import { checkCount } from "../../base/limits.js";
import { normalizePath, pathFault } from "../../base/paths.js";
import { getOwn, listOf, sortedRecord } from "../../base/records.js";
import { suggest } from "../../base/suggest.js";
import { parseLocation } from "../../sources/specifier.js";
import { ITEM_SECTIONS, isItemName, parseItemId } from "../items/item-id.js";
import { isSelector, SELECTOR_HINT } from "../items/selection.js";
import { readAgent, readPatterns } from "./agents.js";
import { DEFAULT_TAG, EVERY_TARGET, LOCAL, type Manifest, type Mappings, splitLocalFile } from "./manifest.js";
import { linkNameFault, projectPathFault, sourceNameFault } from "./names.js";
import { readPolicy } from "./policy.js";
import { type Report, readRepositories } from "./repositories.js";
import { type ManifestRole, readShape } from "./shape.js";
import { readYaml, type YamlFile } from "./yaml-file.js";

interface Reader {
  readonly yaml: YamlFile;
  readonly problems: Problem[];
}

type Fault = (value: string) => string | undefined;

function report({ yaml, problems }: Reader, keys: KeyPath, message: string, hint?: string): void {
  problems.push({ ...yaml.locate(keys), message, hint });
}

function readPath(reader: Reader, keys: KeyPath, written: string, faultOf: Fault): string {
  const path = normalizePath(written);
  const fault = faultOf(path);
  const hint = pathFault(path) && "write a relative path that stays inside the repo";
  if (fault) report(reader, keys, `\`${written}\` ${fault}`, hint);
  return path;
}

function readLinkNames(reader: Reader, keys: KeyPath, written: string | readonly string[]): string[] {
  const names = listOf(written).map((name, index) => readPath(reader, [...keys, index], name, linkNameFault));
  return [...new Set(names)].sort();
}

/** A map keyed by folder, in which `./a/` and `a` are one key. */
function readByFolder<T, U>(
  reader: Reader,
  keys: KeyPath,
  section: Readonly<Record<string, T>> | undefined,
  readValue: (value: T, at: KeyPath) => U,
): Record<string, U> | undefined {
  const values = new Map<string, U>();
  for (const [key, value] of Object.entries(section ?? {})) {
    const at = [...keys, key];
    const folder = readPath(reader, at, key, projectPathFault);
    if (values.has(folder)) report(reader, at, `two keys name the folder \`${folder}\``, "keep one");
    values.set(folder, readValue(value, at));
  }
  return sortedRecord(values);
}

function readMappings(
  reader: Reader,
  keys: KeyPath,
  section: MappingsSection | undefined,
  readFile = (file: string, at: KeyPath): string => readPath(reader, at, file, pathFault),
): Mappings {
  const readMapping = ({ context_source }: MappingsSection[string], at: KeyPath): Mappings[string] => ({
    files: listOf(context_source).map((file, index) => readFile(file, [...at, "context_source", index])),
    line: reader.yaml.locate([...at, "context_source"]).line,
  });
  return readByFolder(reader, keys, section, readMapping) ?? {};
}

function readLocal(reader: Reader, { local }: ManifestFile): Mappings {
  // As written, so that a source with a fault of its own is not also reported as missing.
  const names = Object.keys((reader.yaml.data as ManifestFile).sources ?? {});
  return readMappings(reader, ["local"], local, (file, at) => {
    const { source, path } = splitLocalFile(file);
    if (source === LOCAL) return readPath(reader, at, path, projectPathFault);
    if (!names.includes(source)) {
      report(reader, at, `there is no source \`${source}\``, suggest(source, names) ?? "list it under `sources`");
    }
    return `${source}:${readPath(reader, at, path, pathFault)}`;
  });
}

function byTarget<T>(setting: string | string[] | Record<string, T> | undefined): Record<string, T> | undefined {
  return typeof setting === "string" || Array.isArray(setting) ? { [EVERY_TARGET]: setting as T } : setting;
}

function checkAddress(reader: Reader, name: string, { url, ref, version }: SourceSection): void {
  const keys = ["sources", name];
  if (ref && version) report(reader, keys, `\`${name}\` has both \`ref\` and \`version\``, "keep one");
  if (version && !/[\d*]/.test(version)) {
    const hint = "write one such as `^1.2.0`, or use `ref` for a branch, git tag or commit";
    report(reader, [...keys, "version"], `\`${version}\` is not a version range`, hint);
  }
  try {
    parseLocation(url);
    if (url.includes("#") && parseLocation(url.replace(/#.*/, "") || ".").kind === "git") {
      report(reader, [...keys, "url"], "a `url` takes no `#`", "put what follows it under `ref` or `version`");
    }
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    report(reader, [...keys, "url"], error.message, error.hint);
  }
}

function readSelection(
  reader: Reader,
  keys: KeyPath,
  source: Pick<SourceSection, "only" | "as">,
): Pick<SourceRequest, "only" | "as"> {
  const only = listOf(source.only);
  for (const [index, entry] of only.entries()) {
    if (!isSelector(entry)) {
      report(reader, [...keys, "only", index], `\`${entry}\` names no kind of item`, SELECTOR_HINT);
    }
  }
  for (const [id, name] of Object.entries(source.as ?? {})) {
    if (parseItemId(id) && isItemName(name)) continue;
    report(
      reader,
      [...keys, "as", id],
      `\`${id}: ${name}\` does not rename an item`,
      "write, say, `skill:pdf: office-pdf`",
    );
  }
  return {
    only: only.length > 0 ? [...new Set(only)].sort() : undefined,
    as: sortedRecord(Object.entries(source.as ?? {})),
  };
}

/** The paths and globs that name a source's items, at the root of its manifest and under each tag. */
function readItemPatterns(reader: Reader, data: ManifestFile): Manifest["items"] {
  const sections = [[DEFAULT_TAG, data] as const, ...Object.entries(data.tags ?? {})];
  const byTag = sections.flatMap(([tag, section]) => {
    const kinds = Object.entries(ITEM_SECTIONS).flatMap(([kind, key]) => {
      const at = tag === DEFAULT_TAG ? [key] : ["tags", tag, key];
      const patterns = listOf(section[key]).map((path, index) => readPath(reader, [...at, index], path, pathFault));
      return patterns.length > 0 ? [[kind, patterns] as const] : [];
    });
    return kinds.length > 0 ? [[tag, Object.fromEntries(kinds)] as const] : [];
  });
  return sortedRecord(byTag);
}

function readSource(reader: Reader, name: string, source: SourceSection): SourceRequest {
  const keys = ["sources", name];
  const folder = (written: string, at: KeyPath): string => readPath(reader, at, written, projectPathFault);
  const nameFault = sourceNameFault(name);
  if (nameFault) report(reader, keys, `\`${name}\` ${nameFault}`);
  checkAddress(reader, name, source);
  const path = readPath(reader, [...keys, "path"], source.path ?? ".", pathFault);
  const targets = source.targets && listOf(source.targets).map((target, i) => folder(target, [...keys, "targets", i]));
  return {
    url: source.url,
    path: path === "." ? undefined : path,
    ref: source.ref,
    version: source.version,
    targets: targets && !targets.includes(EVERY_TARGET) ? [...new Set(targets)].sort() : undefined,
    remap: readByFolder(reader, [...keys, "remap"], source.remap, folder),
    linkAs: readByFolder(reader, [...keys, "link_as"], byTarget(source.link_as), (names, at) =>
      readLinkNames(reader, at, names),
    ),
    tag: source.tag === DEFAULT_TAG ? undefined : readByFolder(reader, [...keys, "tag"], byTarget(source.tag), String),
    ...readSelection(reader, keys, source),
  };
}

function readSources(reader: Reader, sources: ManifestFile["sources"]): Manifest["sources"] {
  const seen = new Set<string>();
  const requests = Object.entries(sources ?? {}).map(([name, source]) => {
    // Each has a folder in the cache, and letter case is no difference on most users' disks.
    if (seen.has(name.toLowerCase())) {
      const message = `\`${name}\` differs from another source's name only in letter case`;
      report(reader, ["sources", name], message, "rename one");
    }
    seen.add(name.toLowerCase());
    return [name, readSource(reader, name, source)];
  });
  return Object.fromEntries(requests);
}

function readModes(reader: Reader, written: ManifestFile["mode"]): Pick<Manifest["settings"], "mode" | "modes"> {
  const all = readByFolder(reader, ["mode"], byTarget(written), (mode) => mode as Manifest["settings"]["mode"]);
  const { [EVERY_TARGET]: mode = "symlink", ...modes } = all ?? {};
  return { mode, modes: sortedRecord(Object.entries(modes)) };
}

export function parseManifest(file: string, text: string, role: ManifestRole): Manifest {
  // Parsing this many mappings would take seconds and most of a gigabyte, only to refuse them.
  checkCount("targets", text.match(/\bcontext_source["']? *:/g)?.length ?? 0);
  const yaml = readYaml(file, text);
  rejectProblems("invalid-manifest", yaml.problems);
  const { data, problems } = readShape(yaml, role);
  const reader: Reader = { yaml, problems };
  function reportIn(section: string): Report {
    return (keys, message, hint) => report(reader, [section, ...keys], message, hint);
  }
  if (getOwn(data.tags, DEFAULT_TAG)) {
    report(reader, ["tags", DEFAULT_TAG], "`default` is the name of the root mappings", "give this tag another name");
  }
  const tags = Object.entries(data.tags ?? {}).map(
    ([tag, { mappings }]) => [tag, readMappings(reader, ["tags", tag, "mappings"], mappings)] as const,
  );
  const lines = Object.keys(data.sources ?? {}).map((name) => {
    const [url, tag, targets] = ["url", "tag", "targets"].map((key) => yaml.locate(["sources", name, key]).line);
    return [name, { url, tag, targets }];
  });
  const manifest: Manifest = {
    mappings: readMappings(reader, ["mappings"], data.mappings),
    tags: sortedRecord(tags) ?? {},
    items: readItemPatterns(reader, data),
    sources: readSources(reader, data.sources),
    lines: Object.fromEntries(lines),
    local: readLocal(reader, data),
    setup: data.setup && {
      tools: [...new Set(data.setup.tools)].sort(),
      only: readSelection(reader, ["setup"], data.setup).only,
      lang: data.setup.lang,
    },
    budget: data.budget,
    agents: Object.fromEntries(Object.entries(data.agents ?? {}).map(([name, agent]) => [name, readAgent(agent)])),
    owners: data.owners,
    specs: data.specs === undefined ? undefined : readPatterns(data.specs),
    name: data.name,
    policy: data.policy && readPolicy(data.policy, reportIn("policy")),
    allowHidden: data.allow_hidden,
    allowSecrets: data.allow_secrets,
    allowRun: data.allow_run,
    repositories: data.repositories && readRepositories(data.repositories, reportIn("repositories")),
    orchestration: data.orchestration,
    runners: data.runners,
    inbox: data.inbox,
    settings: {
      commit: data.commit ?? "files",
      linkAs: readLinkNames(reader, ["link_as"], data.link_as ?? DEFAULT_LINK_NAMES),
      ...readModes(reader, data.mode),
      tools:
        data.tools === undefined
          ? undefined
          : ([...new Set(listOf(data.tools))].sort() as Manifest["settings"]["tools"]),
    },
  };
  rejectProblems("invalid-manifest", problems.sort(byPosition));
  return manifest;
}
