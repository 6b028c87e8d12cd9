import { WORD_JOINER } from "./escape-mentions.js";
import { splitAtFences } from "./fences.js";
import { codeBlock } from "./inline.js";

/** A code span on one line. A bare URL would take its first backtick. */
const SPAN = /`(?<!``|(?:\/\/|www\.)\S*)[^`\n]+`(?!`)/;
/** What could start a mention, HTML, an image or code, or a link whose address could take a backtick. */
const ACTIVE = /[@<`]|&(?=#|commat)|!(?=\[)|~(?=~~)|\](?=:|\((?![^\s`()\\]*\)))/;
const TOKEN = new RegExp(`\\\\[^@\\n]|${SPAN.source}|${ACTIVE.source}`, "g");
const TABLE_RULE = /-[\s:]*\||\|[\s:]*-/;
const ESCAPED: Readonly<Record<string, string>> = { "@": `@${WORD_JOINER}`, "<": "&lt;", "&": "&amp;" };

function sanitizeProse(text: string): string {
  const hasTable = TABLE_RULE.test(text);
  return text.replaceAll(TOKEN, (found) => {
    if (found.length === 1) return ESCAPED[found] ?? `\\${found}`;
    // A table is cut into cells before its code spans are read.
    return hasTable && found.startsWith("`") ? found.replaceAll(/\\*\|/g, "\\|") : found;
  });
}

/** The text with every mention as it was typed. */
export const withoutJoiners = (text: string): string => text.replaceAll(`@${WORD_JOINER}`, "@");

/**
 * An agent's Markdown, where it pings nobody, hides nothing and loads no image. Code stays as it is, in fences that
 * are written anew, so that GitHub takes for code just what we do.
 */
export function sanitizeMarkdown(markdown: string): string {
  const parts = splitAtFences(markdown).map(({ kind, text, language }) =>
    kind === "code" ? codeBlock(text, language) : sanitizeProse(text).trim(),
  );
  return parts.filter(Boolean).join("\n\n");
}
