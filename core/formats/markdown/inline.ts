/** Line breaks, control characters, and the marks that reorder text on screen. */
const BLANKS = /[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu;
/**
 * A simple code span, or a word that an agent could import, or a character to escape. The lookarounds keep two runs of
 * backticks from touching, which would change where both spans end, and a `]:` from making the line a definition.
 */
const TOKEN = /(?<!`)(?!`[^`]*\]:)(`[^`@]+`|`@[^`@ ]+`)(?![`@])|(?<![\p{L}\p{N}])(@[^ `\]]+)|[\\`[\]<]/gu;

/** Someone's title or description as part of one generated line, where it can start no link, tag or import. */
export function inlineText(text: string): string {
  return text
    .replace(BLANKS, " ")
    .trim()
    .replace(TOKEN, (token, code?: string, word?: string) => code ?? (word ? quoteWord(word) : `\\${token}`));
}

function quoteWord(word: string): string {
  let end = word.length;
  while (".,;:!?)".includes(word.charAt(end - 1))) end--;
  return `\`${word.slice(0, end)}\`${word.slice(end)}`;
}

/** A code span that no backtick or line break in the text can end. */
export function codeSpan(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const pad = fence.length > 1 ? " " : "";
  return `${fence}${pad}${text.replaceAll(/\s*\n\s*/g, " ")}${pad}${fence}`;
}

/** A fenced block that the text cannot close. */
export function codeBlock(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
