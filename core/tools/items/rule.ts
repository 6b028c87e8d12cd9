/** What the tools' forms of a rule share. */

import { oneLine } from "../../base/one-line.js";
import type { Rule } from "../../formats/items/item.js";
import { codeSpan, inlineText } from "../../formats/markdown/inline.js";
import { descriptionOf } from "./files.js";
import { isInHome } from "./shell.js";

const MOST_GLOBS = 1000;
const BRACES = /\{([^{}]*,[^{}]*)\}/;

/** The globs as one comma-separated line, in which braces cannot stand. `undefined` if they do not fit in one. */
export function globLine(globs: readonly string[]): string | undefined {
  let all = globs.map(oneLine);
  while (all.length <= MOST_GLOBS && all.some((glob) => BRACES.test(glob))) {
    all = all.flatMap(
      (glob) =>
        BRACES.exec(glob)?.[1]
          ?.split(",")
          .map((word) => glob.replace(BRACES, () => word)) ?? glob,
    );
  }
  const fits = all.length <= MOST_GLOBS && !all.some((glob) => /,|---/.test(glob));
  return fits ? [...new Set(all)].join(",") : undefined;
}

/** The line of the instructions that leads a tool to a rule which it cannot load by itself. */
export function pointerTo(path: string, rule: Rule): string {
  const read = `read ${codeSpan(path)}${isInHome(path) ? "" : " (from the project's root)"} unless you have it already`;
  if (rule.applies === "always") return `Before you start, ${read}.\n`;
  return rule.applies === "paths"
    ? `Before you work on files that match ${rule.globs.map(codeSpan).join(", ")}, ${read}.\n`
    : `When it bears on your task, ${read}: ${inlineText(descriptionOf(rule))}\n`;
}
