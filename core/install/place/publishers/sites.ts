/** Site generators. */
import { listOf } from "../../../base/records.js";
import { type ConfigReader, gitignore, globs, type Matcher, type Publisher } from "./publication.js";
import { configLines, configValueAt, literalsOf, stringsAt, tryParseYaml } from "./values.js";

const isVisible: Matcher = (path) => !/(?:^|\/)\./.test(path);

const mintlify: ConfigReader = async (text) => [{ excludes: await gitignore(configLines(text)) }];

export const mkdocs: ConfigReader = async (text) => {
  const config = await tryParseYaml(text);
  const listed = (key: string): string[] => stringsAt(config, key).flatMap(configLines);
  const byPlugin = listOf(configValueAt(config, "plugins")).flatMap((plugin) => stringsAt(plugin, "exclude.glob"));
  const matchers = await Promise.all([
    gitignore([".*", "/templates/", ...listed("exclude_docs")]),
    gitignore(listed("draft_docs")),
    globs(byPlugin, { bash: true }),
  ]);
  return [{ base: listed("docs_dir")[0] ?? "docs", excludes: (path) => matchers.some((matches) => matches(path)) }];
};

const jekyll: ConfigReader = async (text) => {
  const config = await tryParseYaml(text);
  const excludes = await globs(stringsAt(config, "exclude"), { bash: true });
  return [{ base: stringsAt(config, "source")[0], includes: isVisible, excludes }];
};

const sphinx: ConfigReader = async (text) => [{ excludes: await globs(literalsOf(text, "exclude_patterns")) }];

const docusaurus: ConfigReader = async (text) => {
  const excludes = await globs(literalsOf(text, "exclude"));
  return [...new Set(["docs", ...literalsOf(text, "path")])].map((base) => ({ base, includes: isVisible, excludes }));
};

const vitepress: ConfigReader = async (text) => [
  { base: literalsOf(text, "srcDir")[0], includes: isVisible, excludes: await globs(literalsOf(text, "srcExclude")) },
];

const scriptsNamed = (stem: string): string[] => ["js", "ts", "mjs", "mts", "cjs"].map((end) => `${stem}.${end}`);

export const SITE_GENERATORS: readonly Publisher[] = [
  { files: ["mkdocs.yml", "mkdocs.yaml"], read: mkdocs },
  { files: ["_config.yml", "_config.yaml"], read: jekyll },
  { files: ["conf.py"], read: sphinx },
  { files: scriptsNamed("docusaurus.config"), read: docusaurus },
  { files: scriptsNamed(".vitepress/config"), read: vitepress },
  { files: [".mintignore"], read: mintlify },
];
