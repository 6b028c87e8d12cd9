/** Reads which files a site generator or a packager takes from a project, and which ones its config excludes. */
import { posix } from "node:path";
import { isObject, listOf, own } from "../base/records.js";

type Matcher = (path: string) => boolean;

/** One site or package. */
export interface Publication {
  /** The folder that it is made from, if that is not the config's own. The matchers take paths from there. */
  readonly base?: string;
  /** What the tool would take if nothing were excluded. Default: every file. */
  readonly includes?: Matcher;
  readonly excludes: Matcher;
}

/** `sibling` gives the text of another file in the config's folder, which is empty if there is none. */
export type Reader = (text: string, sibling: (name: string) => string) => Promise<Publication[]>;

async function gitignore(patterns: readonly string[], ignorecase = false): Promise<Matcher> {
  const { default: ignore } = await import("ignore");
  const rules = ignore({ ignorecase, allowRelativePaths: true }).add(patterns);
  return (path) => rules.ignores(path);
}

/** Globs start at the base folder, and one that matches a folder matches all in it. With `bash`, `*` matches `/`. */
async function globs(patterns: readonly string[], options: { readonly bash?: boolean } = {}): Promise<Matcher> {
  const { default: picomatch } = await import("picomatch");
  const compile = (list: readonly string[]): Matcher => {
    const bare = list.map((glob) => glob.replaceAll(/^!?(?:\.?\/)?|\/$/g, "")).filter(Boolean);
    return picomatch([...bare, ...bare.map((glob) => `${glob}/**`)], { dot: true, ...options });
  };
  const matches = compile(patterns.filter((glob) => !isNegated(glob)));
  const isExcepted = compile(patterns.filter(isNegated));
  return (path) => matches(path) && !isExcepted(path);
}

const isNegated = (pattern: string): boolean => pattern.startsWith("!");
const isVisible: Matcher = (path) => !/(?:^|\/)\./.test(path);
const linesOf = (text: string): string[] => text.split(/\r?\n/);

/** The words of each line that is not empty or a comment. */
function commandsOf(text: string): string[][] {
  return linesOf(text)
    .filter((line) => /^\s*[^\s#]/.test(line))
    .map((line) => line.trim().split(/\s+/));
}

/** A config that cannot be parsed excludes nothing, since its own tool cannot publish with it either. */
function parseWith(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** `silent` lets tags such as MkDocs' `!ENV` and `!!python/name` pass. */
async function parseYaml(text: string): Promise<unknown> {
  const { parse } = await import("yaml");
  return parseWith((source) => parse(source, { logLevel: "silent", merge: true }), text);
}

const parseToml = async (text: string): Promise<unknown> => parseWith((await import("smol-toml")).parse, text);

function valueAt(data: unknown, keys: string): unknown {
  return keys.split(".").reduce((value, key) => (isObject(value) ? own(value, key) : undefined), data);
}

function stringsAt(data: unknown, keys: string): string[] {
  return listOf(valueAt(data, keys)).filter((value) => typeof value === "string");
}

/** The strings in the list, or the one string, that JavaScript or Python source gives to a key. */
function literalsOf(source: string, key: string): string[] {
  const code = source.replaceAll(/(["'`]).*?\1|(?:#|\/\/).*/g, (token, quote) => (quote ? token : ""));
  const values = code.match(new RegExp(String.raw`\b${key}["']?\s*(?::|\+?=)\s*(?:\[[^\]]*\]|(["']).*?\1)`, "g"));
  return (values ?? []).flatMap((value) =>
    [...value.slice(key.length + 1).matchAll(/(["'`])(.*?)\1/g)].map(([, , literal = ""]) => literal),
  );
}

const ignoreFile: Reader = async (text) => [{ excludes: await gitignore(linesOf(text)) }];

const vscodeignore: Reader = async (text) => [
  { excludes: await globs(commandsOf(text).map((line) => line.join(" "))) },
];

const gitattributes: Reader = async (text) => {
  const patterns = commandsOf(text).flatMap(([pattern = "", ...attributes]) => {
    const attribute = attributes.findLast((word) => /^[-!]?export-ignore$/.test(word));
    return attribute ? [attribute === "export-ignore" ? pattern : `!${pattern}`] : [];
  });
  return [{ excludes: await gitignore(patterns) }];
};

const npmFiles = (packageJson: string): string[] => stringsAt(parseWith(JSON.parse, packageJson), "files");

const packageJson: Reader = async (text) => {
  const files = npmFiles(text);
  const negated = files.filter(isNegated).map((pattern) => pattern.slice(1).replace(/^\.\//, "/"));
  if (negated.length === 0) return [];
  return [
    { includes: await globs(files.filter((glob) => !isNegated(glob))), excludes: await gitignore(negated, true) },
  ];
};

/** npm does not read the `.npmignore` beside a `package.json` that has `files`. */
const npmignore: Reader = async (text, sibling) =>
  npmFiles(sibling("package.json")).length > 0 ? [] : [{ excludes: await gitignore(linesOf(text), true) }];

const mkdocs: Reader = async (text) => {
  const config = await parseYaml(text);
  const listed = (key: string): string[] => stringsAt(config, key).flatMap(linesOf);
  const byPlugin = listOf(valueAt(config, "plugins")).flatMap((plugin) => stringsAt(plugin, "exclude.glob"));
  const matchers = await Promise.all([
    gitignore([".*", "/templates/", ...listed("exclude_docs")]),
    gitignore(listed("draft_docs")),
    globs(byPlugin, { bash: true }),
  ]);
  return [{ base: listed("docs_dir")[0] ?? "docs", excludes: (path) => matchers.some((matches) => matches(path)) }];
};

const jekyll: Reader = async (text) => {
  const config = await parseYaml(text);
  const excludes = await globs(stringsAt(config, "exclude"), { bash: true });
  return [{ base: stringsAt(config, "source")[0], includes: isVisible, excludes }];
};

const sphinx: Reader = async (text) => [{ excludes: await globs(literalsOf(text, "exclude_patterns")) }];

const docusaurus: Reader = async (text) => {
  const excludes = await globs(literalsOf(text, "exclude"));
  return [...new Set(["docs", ...literalsOf(text, "path")])].map((base) => ({ base, includes: isVisible, excludes }));
};

const vitepress: Reader = async (text) => [
  { base: literalsOf(text, "srcDir")[0], includes: isVisible, excludes: await globs(literalsOf(text, "srcExclude")) },
];

/** Cargo does not read `exclude` beside `include`, where `!` does its job. */
const cargo: Reader = async (text) => {
  const config = await parseToml(text);
  const include = stringsAt(config, "package.include");
  if (include.length === 0) return [{ excludes: await gitignore(stringsAt(config, "package.exclude")) }];
  const negated = include.filter(isNegated).map((pattern) => pattern.slice(1));
  return [
    { includes: await gitignore(include.filter((line) => !isNegated(line))), excludes: await gitignore(negated) },
  ];
};

/** Where a Python build backend looks for the package when the config does not say. */
function defaultPackages(config: unknown): string[] {
  const names = [...stringsAt(config, "project.name"), ...stringsAt(config, "tool.poetry.name")];
  return names
    .map((name) => name.toLowerCase().replaceAll(/[-.]/g, "_"))
    .flatMap((name) => [`/${name}`, `/src/${name}`]);
}

/** A target's option replaces the one for all targets. */
async function hatchTarget(config: unknown, target: "sdist" | "wheel"): Promise<Publication> {
  const build = valueAt(config, "tool.hatch.build");
  const option = (key: string): string[] =>
    stringsAt(build, valueAt(build, `targets.${target}.${key}`) ? `targets.${target}.${key}` : key);
  const folders = [...option("only-include"), ...option("packages")].map((path) => posix.join("/", path));
  const included = [...option("include"), ...folders];
  if (included.length === 0 && target === "wheel") included.push(...defaultPackages(config));
  return {
    includes: included.length > 0 ? await gitignore(included) : undefined,
    excludes: await gitignore(option("exclude")),
  };
}

async function poetry(config: unknown): Promise<Publication> {
  const packages = listOf(valueAt(config, "tool.poetry.packages")).map((entry) =>
    posix.join(...stringsAt(entry, "from"), ...stringsAt(entry, "include")),
  );
  const extras = listOf(valueAt(config, "tool.poetry.include")).flatMap((entry) =>
    typeof entry === "string" ? entry : stringsAt(entry, "path"),
  );
  return {
    includes: await globs([...(packages.length > 0 ? packages : defaultPackages(config)), ...extras]),
    excludes: await globs(stringsAt(config, "tool.poetry.exclude")),
  };
}

async function flit(config: unknown): Promise<Publication> {
  return {
    includes: await globs([...defaultPackages(config), ...stringsAt(config, "tool.flit.sdist.include")]),
    excludes: await globs(stringsAt(config, "tool.flit.sdist.exclude")),
  };
}

const pyproject: Reader = async (text) => {
  const config = await parseToml(text);
  return Promise.all([hatchTarget(config, "sdist"), hatchTarget(config, "wheel"), poetry(config), flit(config)]);
};

/** The globs of a `MANIFEST.in` command, whether it adds or removes files. */
function manifestGlobs([command = "", ...words]: readonly string[]): string[] {
  if (command.startsWith("global-")) return words.map((word) => `**/${word}`);
  if (command.startsWith("recursive-")) return words.slice(1).map((word) => `${words[0]}/**/${word}`);
  return words.map((word) => (word === "." ? "**" : word));
}

/** With setuptools-scm, the list starts from every file that git tracks. */
const manifestIn: Reader = async (text, sibling) => {
  const matcherOf = (verb: RegExp): Promise<Matcher> =>
    globs(commandsOf(text).flatMap((command) => (verb.test(command[0] ?? "") ? manifestGlobs(command) : [])));
  const takesAll = ["pyproject.toml", "setup.py", "setup.cfg"].some((name) => /setuptools[-_]scm/.test(sibling(name)));
  return [
    { includes: takesAll ? undefined : await matcherOf(/include|graft/), excludes: await matcherOf(/exclude|prune/) },
  ];
};

const scriptsNamed = (stem: string): string[] => ["js", "ts", "mjs", "mts", "cjs"].map((end) => `${stem}.${end}`);

export const PUBLISHERS: readonly { readonly files: readonly string[]; readonly read: Reader }[] = [
  { files: ["mkdocs.yml", "mkdocs.yaml"], read: mkdocs },
  { files: ["_config.yml", "_config.yaml"], read: jekyll },
  { files: ["conf.py"], read: sphinx },
  { files: scriptsNamed("docusaurus.config"), read: docusaurus },
  { files: scriptsNamed(".vitepress/config"), read: vitepress },
  { files: [".mintignore", ".helmignore"], read: ignoreFile },
  { files: [".npmignore"], read: npmignore },
  { files: ["package.json"], read: packageJson },
  { files: [".vscodeignore"], read: vscodeignore },
  { files: ["Cargo.toml"], read: cargo },
  { files: ["pyproject.toml"], read: pyproject },
  { files: ["MANIFEST.in"], read: manifestIn },
  { files: [".gitattributes"], read: gitattributes },
];
