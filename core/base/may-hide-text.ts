/** Escapes in YAML, which a title in frontmatter turns into the characters. */
const ESCAPED = /^\\u(?:0000)?(?:20[26]|fe0|180|db40|000e0)/i;
const WIDE_BOM = /^(?:\xff\xfe|\0{0,2}\xfe\xff)/;

const isBetween = (byte: number | undefined, low: number, high: number): boolean =>
  byte !== undefined && byte >= low && byte <= high;

/** How tag characters, variation selectors and bidi controls start in UTF-8 or as escapes, by their first byte. */
const STARTS: readonly (readonly [first: number, goesOn: (bytes: Buffer, at: number) => boolean])[] = [
  [0xf3, (bytes, at) => bytes[at + 1] === 0xa0],
  [0xef, (bytes, at) => bytes[at + 1] === 0xb8],
  [0xe1, (bytes, at) => bytes[at + 1] === 0xa0],
  [
    0xe2,
    (bytes, at) =>
      (bytes[at + 1] === 0x80 && isBetween(bytes[at + 2], 0xaa, 0xae)) ||
      (bytes[at + 1] === 0x81 && isBetween(bytes[at + 2], 0xa6, 0xa9)),
  ],
  [0x5c, (bytes, at) => ((bytes[at + 1] ?? 0) | 0x20) === 0x75 && ESCAPED.test(bytes.toString("latin1", at, at + 12))],
];

/** Whether these bytes are worth screening for hidden characters. It decodes nothing, as every file passes here. */
export function mayHideText(bytes: Buffer): boolean {
  for (const [first, goesOn] of STARTS) {
    for (let at = bytes.indexOf(first); at >= 0; at = bytes.indexOf(first, at + 1)) if (goesOn(bytes, at)) return true;
  }
  // The BOMs of UTF-16 and UTF-32.
  return !isBetween(bytes[0], 1, 0xfd) && WIDE_BOM.test(bytes.toString("latin1", 0, 4));
}
