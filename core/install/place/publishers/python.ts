/** Python's build backends. */
import { posix } from "node:path";
import { listOf } from "../../../base/records.js";
import { type ConfigReader, gitignore, globs, type Matcher, type Publication, type Publisher } from "./publication.js";
import { commandsOf, configValueAt, stringsAt, tryParseToml } from "./values.js";

/** Where a Python build backend looks for the package when the config does not say. */
export function defaultPackages(config: unknown): string[] {
  const names = [...stringsAt(config, "project.name"), ...stringsAt(config, "tool.poetry.name")];
  return names
    .map((name) => name.toLowerCase().replaceAll(/[-.]/g, "_"))
    .flatMap((name) => [`/${name}`, `/src/${name}`]);
}

/** The key of an option. A target's own replaces the one for all targets. */
export function hatchOption(config: unknown, target: "sdist" | "wheel", name: string): string {
  const own = `tool.hatch.build.targets.${target}.${name}`;
  return configValueAt(config, own) === undefined ? `tool.hatch.build.${name}` : own;
}

export async function hatchTarget(config: unknown, target: "sdist" | "wheel"): Promise<Publication> {
  const option = (name: string): string[] => stringsAt(config, hatchOption(config, target, name));
  const folders = [...option("only-include"), ...option("packages")].map((path) => posix.join("/", path));
  const included = [...option("include"), ...folders];
  if (included.length === 0 && target === "wheel") included.push(...defaultPackages(config));
  return {
    includes: included.length > 0 ? await gitignore(included) : undefined,
    excludes: await gitignore(option("exclude")),
  };
}

export function poetryIncludes(config: unknown): string[] {
  return listOf(configValueAt(config, "tool.poetry.include")).flatMap((entry) =>
    typeof entry === "string" ? entry : stringsAt(entry, "path"),
  );
}

async function poetry(config: unknown): Promise<Publication> {
  const packages = listOf(configValueAt(config, "tool.poetry.packages")).map((entry) =>
    posix.join(...stringsAt(entry, "from"), ...stringsAt(entry, "include")),
  );
  return {
    includes: await globs([...(packages.length > 0 ? packages : defaultPackages(config)), ...poetryIncludes(config)]),
    excludes: await globs(stringsAt(config, "tool.poetry.exclude")),
  };
}

async function flit(config: unknown): Promise<Publication> {
  return {
    includes: await globs([...defaultPackages(config), ...stringsAt(config, "tool.flit.sdist.include")]),
    excludes: await globs(stringsAt(config, "tool.flit.sdist.exclude")),
  };
}

const pyproject: ConfigReader = async (text) => {
  const config = await tryParseToml(text);
  return Promise.all([hatchTarget(config, "sdist"), hatchTarget(config, "wheel"), poetry(config), flit(config)]);
};

/** The globs of a `MANIFEST.in` command, whether it adds or removes files. */
export function manifestGlobs([command = "", ...words]: readonly string[]): string[] {
  if (command.startsWith("global-")) return words.map((word) => `**/${word}`);
  if (command.startsWith("recursive-")) return words.slice(1).map((word) => `${words[0]}/**/${word}`);
  return words.map((word) => (word === "." ? "**" : word));
}

/** With setuptools-scm, the list starts from every file that git tracks. */
const manifestIn: ConfigReader = async (text, sibling) => {
  const matcherOf = (verb: RegExp): Promise<Matcher> =>
    globs(commandsOf(text).flatMap((command) => (verb.test(command[0] ?? "") ? manifestGlobs(command) : [])));
  const takesAll = ["pyproject.toml", "setup.py", "setup.cfg"].some((name) => /setuptools[-_]scm/.test(sibling(name)));
  return [
    { includes: takesAll ? undefined : await matcherOf(/include|graft/), excludes: await matcherOf(/exclude|prune/) },
  ];
};

export const PYTHON_BACKENDS: readonly Publisher[] = [
  { files: ["pyproject.toml"], read: pyproject },
  { files: ["MANIFEST.in"], read: manifestIn },
];
