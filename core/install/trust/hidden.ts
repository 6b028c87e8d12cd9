/** Characters that a model reads and a person who reviews the text does not see, or sees in another order. */
import { isUtf8 } from "node:buffer";
import { mayHideText } from "../../base/may-hide-text.js";
import { parseNodeText } from "../../formats/tree/frontmatter.js";
import { possibleDecodings } from "./decode.js";

/** Of a file of an item: `binary` is read by no agent, and `data` is parsed, so its escapes stand for characters. */
export type FileFormat = "binary" | "data";

export interface Hidden {
  /** Absent for a character in the file's name. */
  readonly line?: number;
  /** Names the code point. */
  readonly message: string;
}

const inTags = (letters: string): string =>
  letters.replaceAll(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));

/** England, Scotland and Wales: the only tag sequences that Unicode recommends. Any other could spell anything. */
const FLAG = `\u{1f3f4}(?:${["gbeng", "gbsct", "gbwls"].map(inTags).join("|")})\u{e007f}`;
/** Emoji pickers often double the selector that asks for colour. */
const DOUBLED = String.raw`(?<=\p{Extended_Pictographic})\ufe0f{2}(?!\p{DI}{0,64}\p{VS})`;

const KINDS = {
  tag: ["a Unicode tag character", String.raw`[\u{e0000}-\u{e007f}]+`],
  override: ["a bidi override", String.raw`[\u202d\u202e]`],
  embedding: ["a bidi control in a line without right-to-left text", String.raw`[\u202a-\u202c\u2066-\u2069]`],
  // Other invisible characters do not end a run.
  run: ["the start of a run of variation selectors", String.raw`\p{VS}\p{DI}*\p{VS}`],
  // One selector after each letter carries as much as a run does.
  stray: [
    "a variation selector on a character that has no variants",
    String.raw`(?<!\p{Ideographic})[\u{e0100}-\u{e01ef}]|(?<=[^\P{ASCII}0])[\ufe00-\ufe0d]`,
  ],
} as const;

type Kind = keyof typeof KINDS;

const SEQUENCE = new RegExp(
  [FLAG, DOUBLED, ...Object.entries(KINDS).map(([kind, [, pattern]]) => `(?<${kind}>${pattern})`)].join("|"),
  "gu",
);
const RIGHT_TO_LEFT = /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{1e900}-\u{1e95f}]/u;

/** Compressed data spells a bidi control by chance about once in 2 MiB, and is then garbage on both sides of it. */
const CHANCE = { most: 16, reach: 32, garbage: 6 };

interface Match extends Required<Hidden> {
  readonly offset: number;
}

function describe(kind: Kind, sequence: string): string {
  const hex = (sequence.codePointAt(0) as number).toString(16).toUpperCase();
  return `U+${hex} is ${KINDS[kind][0]}`;
}

function matchesIn(text: string): Match[] {
  const matches: Match[] = [];
  let start = 0;
  for (const [index, line] of text.split("\n").entries()) {
    let isRightToLeft: boolean | undefined;
    for (const { 0: sequence, groups = {}, index: at } of line.matchAll(SEQUENCE)) {
      const kind = Object.keys(groups).find((name) => groups[name]) as Kind | undefined;
      if (!kind || (kind === "embedding" && (isRightToLeft ??= RIGHT_TO_LEFT.test(line)))) continue;
      matches.push({ line: index + 1, message: describe(kind, sequence), offset: start + at });
      if (matches.length > 4 * CHANCE.most) return matches;
    }
    start += line.length + 1;
  }
  return matches;
}

function isAmidGarbage(text: string, { offset }: Match): boolean {
  const sides = [text.slice(Math.max(0, offset - CHANCE.reach), offset), text.slice(offset, offset + CHANCE.reach)];
  const isAlone = !/^\p{DI}{3}/u.test(sides[1] as string);
  return isAlone && sides.every((side) => (side.match(/\ufffd/g)?.length ?? 0) >= CHANCE.garbage);
}

/** With the escapes of its frontmatter read as YAML reads them, since titles and descriptions reach agents that way. */
function withEscapesRead(text: string, isData: boolean): string {
  if (!/\\u/i.test(text)) return text;
  const end = isData ? text.length : text.length - parseNodeText(text.replace(/^\ufeff/, "")).body.length;
  const head = text
    .slice(0, end)
    .replaceAll(/\\(?:\\|u([\da-fA-F]{4})|U(000[\da-fA-F]{5}))/g, (written, short, long) => {
      const point = Number.parseInt(short ?? long, 16);
      return point > 0x7f ? String.fromCodePoint(point) : written;
    });
  return head + text.slice(end);
}

function inContent(bytes: Buffer, format: FileFormat | undefined): Match[] {
  if (format === "binary" || !mayHideText(bytes)) return [];
  return possibleDecodings(bytes).flatMap((reading) => {
    const text = withEscapesRead(reading, format === "data");
    const matches = matchesIn(text);
    const mayBeChance = matches.length <= CHANCE.most && !isUtf8(bytes);
    return mayBeChance ? matches.filter((match) => !isAmidGarbage(text, match)) : matches;
  });
}

/** The first in the file's name, and the first of each line. */
export function findHidden(name: string, bytes: Buffer, format?: FileFormat): Hidden[] {
  const [inName] = mayHideText(Buffer.from(name)) ? matchesIn(name) : [];
  const firsts = inContent(bytes, format).filter(({ line }, index, all) => line !== all[index - 1]?.line);
  return [
    ...(inName ? [{ message: `in this name, ${inName.message}` }] : []),
    ...firsts.map(({ line, message }) => ({ line, message })),
  ];
}

/** A name with its invisible characters written as YAML escapes, so that a message does not pass them on. */
export function spelledOut(name: string): string {
  return name.replaceAll(/\p{DI}/gu, (sign) => `\\U${(sign.codePointAt(0) as number).toString(16).padStart(8, "0")}`);
}
