/** Packagers other than Python's, and `git archive`. */
import { negatedOf } from "./npm.js";
import { type ConfigReader, gitignore, globs, isNegated, type Publisher } from "./publication.js";
import { commandsOf, configLines, stringsAt, tryParseJson, tryParseToml } from "./values.js";

const helm: ConfigReader = async (text) => [{ excludes: await gitignore(configLines(text)) }];

export const vscodeignore: ConfigReader = async (text) => [
  { excludes: await globs(commandsOf(text).map((line) => line.join(" "))) },
];

const gitattributes: ConfigReader = async (text) => {
  const patterns = commandsOf(text).flatMap(([pattern = "", ...attributes]) => {
    const attribute = attributes.findLast((word) => /^[-!]?export-ignore$/.test(word));
    return attribute ? [attribute === "export-ignore" ? pattern : `!${pattern}`] : [];
  });
  return [{ excludes: await gitignore(patterns) }];
};

const npmFiles = (packageJson: string): string[] => stringsAt(tryParseJson(packageJson), "files");

const packageJson: ConfigReader = async (text) => {
  const files = npmFiles(text);
  const negated = negatedOf(files);
  if (negated.length === 0) return [];
  return [
    { includes: await globs(files.filter((glob) => !isNegated(glob))), excludes: await gitignore(negated, true) },
  ];
};

/** npm does not read the `.npmignore` beside a `package.json` that has `files`. */
const npmignore: ConfigReader = async (text, sibling) =>
  npmFiles(sibling("package.json")).length > 0 ? [] : [{ excludes: await gitignore(configLines(text), true) }];

/** Cargo does not read `exclude` beside `include`, where `!` does its job. */
export const cargo: ConfigReader = async (text) => {
  const config = await tryParseToml(text);
  const include = stringsAt(config, "package.include");
  if (include.length === 0) return [{ excludes: await gitignore(stringsAt(config, "package.exclude")) }];
  const negated = include.filter(isNegated).map((pattern) => pattern.slice(1));
  return [
    { includes: await gitignore(include.filter((line) => !isNegated(line))), excludes: await gitignore(negated) },
  ];
};

export const PACKAGERS: readonly Publisher[] = [
  { files: [".npmignore"], read: npmignore },
  { files: ["package.json"], read: packageJson },
  { files: [".vscodeignore"], read: vscodeignore },
  { files: ["Cargo.toml"], read: cargo },
  { files: [".helmignore"], read: helm },
  { files: [".gitattributes"], read: gitattributes },
];
