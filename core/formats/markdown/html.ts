/** Where CommonMark sees HTML, in which brackets, backticks and fences lose their meaning. */

const BLOCK_NAMES = `address article aside base basefont blockquote body caption center col colgroup dd details dialog
  dir div dl dt fieldset figcaption figure footer form frame frameset h[1-6] head header hr html iframe legend li link
  main menu menuitem nav noframes ol optgroup option p param search section summary table tbody td tfoot th thead
  title tr track ul`;

// The bound on attributes keeps the regex engine's stack small.
const ATTRIBUTES = /(?:\s+[a-z_:][\w.:-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?){0,256}/.source;
const TAG = `<[a-z][a-z\\d-]*${ATTRIBUTES}\\s*/?>|</[a-z][a-z\\d-]*\\s*>`;
const AUTOLINK = /<[a-z][a-z\d+.-]{1,31}:[^\s<>]*>/.source;

const BLOCK_TAG = new RegExp(`^</?(?:${BLOCK_NAMES.replace(/\s+/g, "|")})(?:[ \\t]|/?>|$)`, "i");
const LONE_TAG = new RegExp(`^(?:${TAG})[ \\t]*$`, "i");
const INLINE_TAG = new RegExp(`${TAG}|${AUTOLINK}`, "iy");

const RAW_BLOCKS: readonly (readonly [opener: RegExp, closer: RegExp])[] = [
  [/^<!--/, /-->/],
  [/^<(?:pre|script|style|textarea)(?:[ \t>]|$)/i, /<\/(?:pre|script|style|textarea)>/i],
  [/^<\?/, /\?>/],
  [/^<!\[CDATA\[/, /\]\]>/],
  [/^<![a-z]/i, />/],
];

/** The HTML block that this line starts. One without a `closer` ends at a blank line. */
export function htmlBlockAt(line: string, inParagraph: boolean): { closer?: RegExp } | undefined {
  const raw = RAW_BLOCKS.find(([opener]) => opener.test(line));
  if (raw) return { closer: raw[1] };
  return BLOCK_TAG.test(line) || (!inParagraph && LONE_TAG.test(line)) ? {} : undefined;
}

/** The end of the tag or autolink that starts at `at`. */
export function tagEnd(text: string, at: number): number | undefined {
  INLINE_TAG.lastIndex = at;
  return INLINE_TAG.test(text) ? INLINE_TAG.lastIndex : undefined;
}
