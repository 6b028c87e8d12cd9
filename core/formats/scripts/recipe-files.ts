/** What a task runner takes from its file when it is asked for some tasks. */
import { isObject } from "../../base/records.js";
import { UNKNOWN_VALUE } from "./shell.js";

export interface Recipes {
  /** All of the file that decides what the tasks do. The rest may change freely. */
  readonly definition: string;
  /** The shell text that they run. */
  readonly commands: readonly string[];
  /** Other files that are read as part of this one. */
  readonly includes?: readonly string[];
}

/** A package manager does not start with a file that it cannot parse, so that has no fields. */
export function fieldsOfPackage(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text.trim()) };
  } catch {
    return {};
  }
}

export function scriptsOfPackage(text: string): Record<string, unknown> {
  const { scripts } = fieldsOfPackage(text);
  return isObject(scripts) ? scripts : {};
}

export function packageRecipes(text: string, names: readonly string[]): Recipes {
  const scripts = scriptsOfPackage(text);
  const run = names.flatMap((name) => [`pre${name}`, name, `post${name}`]).map((name) => scripts[name]);
  return { definition: JSON.stringify(run), commands: run.filter((script) => typeof script === "string") };
}

interface Block {
  readonly text: string;
  /** None unless it is a rule. */
  readonly targets: readonly string[];
  readonly prerequisites: readonly string[];
  readonly recipe: string;
}

const RULE = /^@?([^\s:][^:\n]*?)\s*::?(?![:=])([^;\n]*);?(.*)$/s;
const ASSIGNMENT = /^(?:export\s+)?([\w.-]+)\s*[:?+]*=[ \t]*(.*)/;
export const INCLUDE = /^(?:-?include|sinclude|import\??)\s+(.*)/;

export const wordsIn = (text: string): string[] => text.match(/[^\s()'"]+/g) ?? [];

/** A Makefile and a justfile are both lines at the margin, each with the indented lines below it. */
export function blocksOf(text: string): Block[] {
  const lines = text.replaceAll(/\\\r?\n/g, " ").split(/\r?\n/);
  const joined = lines.filter((line) => !/^(?:#|\s*$)/.test(line)).join("\n");
  // A conditional may stand in the middle of a recipe.
  return joined.split(/\n(?!\s|(?:ifn?(?:eq|def)|else|endif)\b)/).map((block) => {
    const [, targets = "", prerequisites = "", recipe = ""] = (!ASSIGNMENT.test(block) && RULE.exec(block)) || [];
    return { text: block, targets: wordsIn(targets), prerequisites: wordsIn(prerequisites), recipe };
  });
}

/** For `make` and `just`. If no rule has one of `names`, the first rule runs. */
export function makeRecipes(text: string, names: readonly string[]): Recipes {
  const blocks = blocksOf(text);
  const variables = new Map([["MAKE", "make"]]);
  const expand = (line: string): string =>
    line.replaceAll(
      /(?<!\$)\$[({]([\w.-]+)[)}]|\{\{\s*(.*?)\s*\}\}/g,
      (_, make?: string, just = "") => variables.get(make ?? just) ?? UNKNOWN_VALUE,
    );
  for (const block of blocks) {
    const [, name, value = ""] = ASSIGNMENT.exec(block.text) ?? [];
    if (name) variables.set(name, expand(value).replace(/^(["'])(.*)\1$/, "$2"));
  }

  const rules = blocks.filter(({ targets: [first] }) => first !== undefined && !/^\.[A-Z_]+$/.test(first));
  const isNamed = rules.some(({ targets }) => targets.some((target) => names.includes(target)));
  const first = rules.find((rule) => !/^\S*%/.test(rule.text))?.targets[0] ?? "";
  const wanted = new Set(isNamed ? names : [...names, variables.get(".DEFAULT_GOAL") ?? first]);
  // A pattern rule, or one whose name is computed, may apply to any target.
  const isFor = ({ targets }: Block, name: string): boolean =>
    targets.some((target) => target === name || /[%$]/.test(target));
  const reached = new Set<Block>();
  for (const name of wanted) {
    for (const rule of rules.filter((one) => isFor(one, name))) {
      reached.add(rule);
      for (const next of wordsIn(expand(rule.prerequisites.join(" ")))) wanted.add(next);
    }
  }

  const definition = blocks.flatMap((block) => {
    if (block.targets[0] === ".PHONY") return block.prerequisites.filter((name) => wanted.has(name));
    return rules.includes(block) && !reached.has(block) ? [] : block.text;
  });
  return {
    definition: definition.join("\n"),
    commands: [...reached].map(({ recipe }) =>
      expand(recipe)
        .replaceAll(/^\s*[@+-]+/gm, "")
        .replaceAll("$$", "$"),
    ),
    includes: blocks.flatMap((block) => wordsIn(expand(INCLUDE.exec(block.text)?.[1] ?? ""))),
  };
}
