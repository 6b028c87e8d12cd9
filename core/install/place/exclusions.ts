/** A project that keeps `AGENTS.md` out of its site or package does not want the same text there under another name. */
import { memoize } from "../../base/memoize.js";
import { chainTo, joinPath, leadsOut, relativePath } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { RENDERED_NAME } from "../../formats/lock/lock.js";
import type { Disk } from "../disk/inspect.js";
import { configText, entriesIn } from "./config-files.js";
import { PACKAGERS } from "./publishers/packagers.js";
import { type ConfigReader, type Publication, takenBy } from "./publishers/publication.js";
import { PYTHON_BACKENDS } from "./publishers/python.js";
import { SITE_GENERATORS } from "./publishers/sites.js";

/** A site's or a package's config that keeps some instruction files of a folder out of what it publishes. */
export interface Exclusion {
  /** The config file, from the project's root. */
  readonly file: string;
  /** Those of the names that it excludes. */
  readonly names: readonly string[];
}

/** `undefined` unless a config excludes some of `names` in `folder` and would publish other files that we write. */
export type FindExclusion = (folder: string, names: readonly string[]) => Promise<Exclusion | undefined>;

interface Config {
  readonly file: string;
  /** The folder that its paths start from. */
  readonly folder: string;
  readonly read: ConfigReader;
}

const PUBLISHERS = [...SITE_GENERATORS, ...PACKAGERS, ...PYTHON_BACKENDS];

function configsIn(disk: Disk, folder: string): Config[] {
  const entries = entriesIn(disk, folder);
  return PUBLISHERS.flatMap(({ files, read }) =>
    files
      .filter((file) => entries.has(file.replace(/\/.*/, "")))
      .map((file) => ({ file: joinPath(folder, file), folder, read })),
  );
}

/** Most configs name no instruction file, and need no parser. `{AGENTS,CLAUDE}.md` names two. */
function mentionsAny(text: string, names: readonly string[]): boolean {
  return names.some((name) => text.includes(name.replace(/\.mdc?$/, "").toLowerCase()));
}

/** The names that a publication excludes in a folder, if it would take another file of ours from there. */
function excludedNames(publication: Publication, folder: string, names: readonly string[]): string[] {
  if (leadsOut(folder)) return [];
  const paths = [...names, RENDERED_NAME].map((name) => joinPath(folder, name));
  const wouldPublish = paths.some(takenBy(publication));
  return wouldPublish ? names.filter((name) => publication.excludes(joinPath(folder, name))) : [];
}

/** The nearest config comes first. A farther one narrows its names, unless the two have none in common. */
function narrow(nearer: Exclusion | undefined, farther: Exclusion): Exclusion {
  if (!nearer) return farther;
  const names = nearer.names.filter((name) => farther.names.includes(name));
  if (names.length === 0 || names.length === nearer.names.length) return nearer;
  return { file: farther.file, names };
}

export function createExclusionFinder(disk: Disk): FindExclusion {
  const configsAt = memoize((folder) => configsIn(disk, folder));
  const lowerCased = new Map<Config, string>();
  const parsed = new Map<Config, Promise<Publication[]>>();

  async function parse({ file, folder, read }: Config): Promise<Publication[]> {
    return read(configText(disk, file), (sibling) => configText(disk, joinPath(folder, sibling)));
  }

  return async (folder, names) => {
    let found: Exclusion | undefined;
    for (const config of chainTo(folder).reverse().flatMap(configsAt)) {
      const text = getOrAdd(lowerCased, config, ({ file }) => configText(disk, file).toLowerCase());
      if (!mentionsAny(text, names)) continue;
      for (const publication of await getOrAdd(parsed, config, parse)) {
        const base = joinPath(config.folder, publication.base ?? ".");
        const excluded = excludedNames(publication, relativePath(base, folder), names);
        if (excluded.length > 0) found = narrow(found, { file: config.file, names: excluded });
      }
    }
    return found;
  };
}
