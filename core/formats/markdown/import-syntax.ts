/**
 * `@path`, as Claude Code or Gemini CLI reads it: after white space, up to the next white space, with `\ ` for a space.
 * Markup may also end a word, so in `**@~/notes.md**` a path that is plainly a path counts too.
 */

const PATH_START = /^(?:[\p{L}\p{N}._/-]|~\/)/u;
const PLAIN_PATH = /^(?:~|\.\.?)?\/./;
const PATH_END = /(?<!\\) |[^\S ]|[`<]|\]\(|-->|$/g;
const TRAILING_PUNCTUATION = ".,;:!?)]}\"'*_~\\ …”’。，";

/** What may stand directly before the `@` of a plain path, in prose and in HTML. */
export const MARKUP = { prose: "*_~[)>`", html: ">" } as const;

/** The end of the import whose `@` is at `at`. */
export function importEnd(text: string, at: number, markup: string): number | undefined {
  const before = text[at - 1] ?? " ";
  const head = text.slice(at + 1, at + 5);
  if (!(/\s/.test(before) ? PATH_START.test(head) : markup.includes(before) && PLAIN_PATH.test(head))) return undefined;
  PATH_END.lastIndex = at;
  let end = PATH_END.exec(text)?.index ?? text.length;
  while (TRAILING_PUNCTUATION.includes(text.charAt(end - 1))) end--;
  return end > at + 1 ? end : undefined;
}
