/** A spec as people write it: Markdown, perhaps under frontmatter. */
import fs from "node:fs";
import path from "node:path";
import type { Complexity } from "../../../schema/generated/plan.js";
import { ContextsError, lineAt } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { oneLine } from "../../base/one-line.js";
import { suggest } from "../../base/suggest.js";
import { decodeText } from "../../base/text.js";
import { quoteAll } from "../../base/words.js";
import { firstHeading } from "../../formats/markdown/blocks.js";
import { readValue } from "../../formats/tree/yaml-value.js";
import { criteriaIn } from "./criteria.js";
import { runIdOf } from "./run-id.js";

export interface Spec {
  /** As the user typed it. */
  readonly file: string;
  readonly absolute: string;
  /** All of it, with LF line ends. */
  readonly text: string;
  /** Where units and risks are looked for: the body, and the frontmatter's values but for `id` and `complexity`. */
  readonly words: string;
  readonly title: string;
  readonly id?: string;
  readonly complexity?: Complexity;
  readonly criteria: readonly string[];
}

const COMPLEXITIES: readonly Complexity[] = ["simple", "medium", "complex"];
const OPENER = /^\s*---[ \t]*\n/;
const CLOSER = /^(?:---|\.\.\.)[ \t]*$/m;
const SETTING = /^[ \t]*["']?(?:id|complexity)["']?[ \t]*:.*$/gim;
const KEY = /^[ \t]*[\w-]+:/gm;

function readText(absolute: string, file: string): string {
  if (!fs.existsSync(absolute) || isFolder(absolute)) {
    throw new ContextsError("usage", `there is no file \`${file}\``, {
      hint: "name a Markdown file, or say what you need with `contexts plan --prompt`",
    });
  }
  checkSize(file, fs.statSync(absolute).size, LIMITS.contextFileBytes);
  return decodeText(file, fs.readFileSync(absolute)).replaceAll(/\r\n?/g, "\n");
}

export function readSpec(absolute: string, file: string): Spec {
  const text = readText(absolute, file);
  const start = OPENER.exec(text)?.[0].length ?? 0;
  const closer = start > 0 ? CLOSER.exec(text.slice(start)) : null;
  const head = closer ? text.slice(start, start + closer.index) : "";
  const body = closer ? text.slice(start + closer.index + closer[0].length) : text;
  const refuse = (offset: number, message: string, hint: string): ContextsError =>
    new ContextsError("usage", `${file}:${lineAt(text, start + offset)}: ${message}`, { hint });
  if (start > 0 && !closer && text.search(SETTING) >= 0) {
    throw refuse(-1, "the frontmatter has no closing `---`", "add that line after its last key");
  }

  function field(key: string): { value: string; at: number } | undefined {
    const indent = /^[ \t]*(?=[^\s#])/m.exec(head)?.[0] ?? "";
    const match = new RegExp(`^${indent}["']?${key}["']?[ \\t]*:(.*(?:\\n${indent}[ \\t].*)*)`, "im").exec(head);
    if (!match) return undefined;
    const written = match[1] as string;
    const read = readValue(written, indent.length);
    if (read.kind === "empty") return undefined;
    const value = (read.kind === "text" ? read.text : written).trim();
    return value ? { value, at: match.index } : undefined;
  }
  const [named, sized] = [field("id"), field("complexity")];
  const id = named && runIdOf(named.value);
  if (named && !id) {
    throw refuse(named.at, `\`${named.value}\` cannot name a run`, "use letters, digits and hyphens, as in `PAY-12`");
  }
  const complexity = COMPLEXITIES.find((one) => one === sized?.value.toLowerCase());
  if (sized && !complexity) {
    const hint = suggest(sized.value, COMPLEXITIES) ?? `use ${quoteAll(COMPLEXITIES)}`;
    throw refuse(sized.at, `there is no complexity \`${sized.value}\``, hint);
  }
  const title = oneLine(field("title")?.value ?? firstHeading(body) ?? path.parse(file).name);
  const words = `${head.replaceAll(SETTING, "").replaceAll(KEY, ";")};${body}`;
  return { file, absolute, text, words, title, id, complexity, criteria: criteriaIn(body) };
}
