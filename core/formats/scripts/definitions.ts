/** The names that a `package.json`, a Makefile, a justfile or a Taskfile lets one run. */
import { parseDocument } from "yaml";
import { isObject, listOf } from "../../base/records.js";
import { withoutBom } from "../../base/text.js";
import { RECIPE_FILES } from "./programs.js";
import { blocksOf, INCLUDE, scriptsOfPackage, wordsIn } from "./recipe-files.js";

/** `npm` stands for every program that runs the scripts of a `package.json`. */
export type Runner = "npm" | "make" | "just" | "task";

export interface Include {
  /** From the folder of the file, as written. The first that exists counts. */
  readonly paths: readonly string[];
  /** What the included names start with. */
  readonly prefix: string;
}

export interface Definitions {
  /** From each name to what it runs. A `*` in a name stands for any text. */
  readonly scripts: ReadonlyMap<string, string>;
  readonly includes: readonly Include[];
}

/** The files that each runner looks for, in order. */
export const RUNNER_FILES: Readonly<Record<Runner, readonly string[]>> = {
  npm: ["package.json"],
  make: RECIPE_FILES.make ?? [],
  just: RECIPE_FILES.just ?? [],
  task: ["Taskfile", "taskfile", "Taskfile.dist", "taskfile.dist"].flatMap((name) => [`${name}.yml`, `${name}.yaml`]),
};

const COMPUTED = /\$[({].*|%/;
const JUST_ALIAS = /^alias\s+([\w-]+)\s*:=\s*(\S+)/;
const JUST_MODULE = /^mod\??\s+([\w-]+)(?:\s+["'](.+?)["'])?\s*(?:#.*)?$/;

const inFolder = (folder: string, runner: Runner): string[] => RUNNER_FILES[runner].map((name) => `${folder}/${name}`);
const entriesOf = (value: unknown): [string, unknown][] => (isObject(value) ? Object.entries(value) : []);
const fieldsOf = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});
const includedBy = (line: string): Include[] =>
  wordsIn(INCLUDE.exec(line)?.[1]?.replace(/#.*/, "") ?? "").map((path) => ({ paths: [path], prefix: "" }));

function ofPackage(text: string): Definitions {
  const scripts = Object.entries(scriptsOfPackage(text)).map(([name, body]) => [name, String(body)] as const);
  return { scripts: new Map(scripts), includes: [] };
}

function ofMakefile(text: string): Definitions {
  const scripts = new Map<string, string>();
  // An indented `include` in a conditional would be taken for a line of a recipe.
  const blocks = blocksOf(text.replaceAll(/^ +(?=-?include\s)/gm, ""));
  for (const { text: block, targets, prerequisites, recipe } of blocks) {
    const head = block.slice(0, block.indexOf(":"));
    if (/^\$\((?:eval|foreach|call)\b|^\.DEFAULT\s*:/.test(block)) scripts.set("*", "");
    const names = targets.length > 0 && head.includes("$") ? head.trim().split(/\s+/) : targets;
    for (const name of names) scripts.set(name.replace(COMPUTED, "*"), `${prerequisites.join(" ")}${recipe}`);
  }
  return { scripts, includes: blocks.flatMap((block) => includedBy(block.text)) };
}

function ofJustfile(text: string): Definitions {
  const scripts = new Map<string, string>();
  const includes: Include[] = [];
  for (const { text: block, targets, prerequisites, recipe } of blocksOf(text)) {
    const [, alias, aliased = ""] = JUST_ALIAS.exec(block) ?? [];
    const [, module, path] = JUST_MODULE.exec(block) ?? [];
    if (alias) scripts.set(alias, aliased);
    else if (targets[0]) scripts.set(targets[0], `${prerequisites.join(" ")}${recipe}`);
    else if (module) {
      const folder = path ?? module;
      const paths = [path ?? `${module}.just`, `${folder}/mod.just`, ...inFolder(folder, "just")];
      includes.push({ paths, prefix: `${module}::` });
    } else includes.push(...includedBy(block));
  }
  return { scripts, includes };
}

function ofTaskfile(text: string): Definitions {
  const document = parseDocument(text);
  if (document.errors.length > 0) return { scripts: new Map([["*", ""]]), includes: [] };
  const { tasks, includes } = fieldsOf(document.toJS({ maxAliasCount: -1 }));
  const namesOf = (name: string, value: unknown): string[] => [name, ...listOf(fieldsOf(value).aliases).map(String)];
  const scripts = entriesOf(tasks).flatMap(([name, task]) =>
    namesOf(name, task).map((one) => [one, JSON.stringify(fieldsOf(task).cmds ?? task)] as const),
  );
  return {
    scripts: new Map(scripts),
    includes: entriesOf(includes).flatMap(([name, include]) => {
      const path = String(fieldsOf(include).taskfile ?? include);
      const prefixes = fieldsOf(include).flatten ? [""] : namesOf(name, include).map((one) => `${one}:`);
      return prefixes.map((prefix) => ({ paths: [path, ...inFolder(path, "task")], prefix }));
    }),
  };
}

const READERS = { npm: ofPackage, make: ofMakefile, just: ofJustfile, task: ofTaskfile };

export function definitionsOf(runner: Runner, text: string): Definitions {
  return READERS[runner](withoutBom(text));
}
