/** The inbox's comments. The last line of each names the requests that it answers, so none is answered twice. */
import type { VerifyResult } from "../../../schema/generated/output/verify.js";
import { count } from "../../base/words.js";
import { splitAtFences } from "../../formats/markdown/fences.js";
import { codeBlock } from "../../formats/markdown/inline.js";
import type { ThreadEntry } from "../../sources/github/thread.js";

const MARKER = /(?:^|\n)<!-- contexts-inbox:((?: [\w-]+)*) -->\s*$/;
const NOT_OWN_WORDS = /^ *>.*|`[^`\n]+`|<!--[^]*?(?:-->|(?![^]))/gm;
const MAX_FINDINGS = 50;

export const withMarker = (text: string, keys: readonly string[]): string =>
  `${text}\n\n<!-- contexts-inbox: ${keys.join(" ")} -->`;

/** `undefined` unless the inbox wrote it. Its account may also be a person's, and anyone can type a marker. */
export function keysAnsweredBy({ by, text = "" }: ThreadEntry, me: string): string[] | undefined {
  return by === me ? MARKER.exec(text)?.[1]?.trim().split(" ") : undefined;
}

/** Outside code and quotes, as GitHub counts a mention. */
export function mentions(text: string, login: string): boolean {
  const prose = splitAtFences(text).flatMap((part) => (part.kind === "prose" ? part.text : []));
  const own = prose.join("").replaceAll(NOT_OWN_WORDS, " ");
  return [...own.matchAll(/(?<![\w/`])@([\w-]+)(?![\w/-])/g)].some(([, name]) => name?.toLowerCase() === login);
}

export function driftSummary({ nodes, findings }: VerifyResult): string {
  const head = `Drift audit of ${count(nodes, "node")}: ${count(findings.length, "finding")}.`;
  const lines = findings
    .slice(0, MAX_FINDINGS)
    .map(({ severity, code, path, message }) => `${severity} ${code}: ${path}: ${message}`.slice(0, 500));
  const rest = findings.length > lines.length ? "`contexts verify --drift` lists them all." : "";
  return [head, lines.length > 0 && codeBlock(lines.join("\n"), "text"), rest].filter(Boolean).join("\n\n");
}
