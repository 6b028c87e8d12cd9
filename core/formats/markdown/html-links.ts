/** The URLs in the attributes of an HTML tag. Other tags, such as the `<file src>` of a prompt, name no file. */

/** The URL as written is `start..end` of the tag. */
export interface HtmlLink {
  readonly start: number;
  readonly end: number;
  /** With its character references decoded. */
  readonly destination: string;
}

const URL_ATTRIBUTES = new Map([
  ["a", ["href"]],
  ["area", ["href"]],
  ["audio", ["src"]],
  ["embed", ["src"]],
  ["iframe", ["src"]],
  ["img", ["src", "srcset"]],
  ["link", ["href"]],
  ["object", ["data"]],
  ["source", ["src", "srcset"]],
  ["track", ["src"]],
  ["video", ["src", "poster"]],
]);

/** A pattern for the start of a tag that may hold a URL. */
export const LINKING_TAG = `<(?:${[...URL_ATTRIBUTES.keys()].join("|")})\\s`;
const ATTRIBUTE = /(?<=\s)([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/dg;
const WHOLE_VALUE = /(\S(?:[^]*\S)?)/g;
/** In a `srcset`, a URL may hold commas but not end in one. A size such as `2x` may follow it, up to the next comma. */
const IMAGE_CANDIDATE = /([^\s,](?:\S*[^\s,])?)[^,]*/g;
const CHARACTER_REFERENCE = /&(?:#(\d{1,6})|#x([\da-f]{1,5})|(\w+));/gi;
const NAMED_CHARACTERS = new Map(Object.entries({ amp: "&", apos: "'", gt: ">", lt: "<", quot: '"' }));

function decodeCharacters(written: string): string {
  return written.replace(CHARACTER_REFERENCE, (reference, decimal?: string, hex?: string, name?: string) =>
    name ? (NAMED_CHARACTERS.get(name) ?? reference) : String.fromCodePoint(Number(decimal ?? `0x${hex}`)),
  );
}

/** `tag` is one whole tag. A value with a `{` is a placeholder of a template, and no URL. */
export function linksInTag(tag: string): HtmlLink[] {
  const wanted = URL_ATTRIBUTES.get(/^<(\w+)\s/.exec(tag)?.[1]?.toLowerCase() ?? "");
  if (!wanted) return [];
  return [...tag.matchAll(ATTRIBUTE)].flatMap(({ 1: written = "", indices }) => {
    const name = written.toLowerCase();
    const [from = 0, to = 0] = indices?.[2] ?? indices?.[3] ?? indices?.[4] ?? [];
    const value = tag.slice(from, to);
    if (!wanted.includes(name) || value.includes("{")) return [];
    return Array.from(value.matchAll(name === "srcset" ? IMAGE_CANDIDATE : WHOLE_VALUE), ({ 1: url = "", index }) => ({
      start: from + index,
      end: from + index + url.length,
      destination: decodeCharacters(url),
    }));
  });
}
