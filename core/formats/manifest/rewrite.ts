/** Makes YAML text say other data by replacing as little of it as it can, since printing it anew would restyle it. */
import { type Document, isCollection, isMap, isNode, isPair, isScalar, isSeq, type Pair, type YAMLSeq } from "yaml";
import { commentsIn, type Data, isSame, printBlock, printInline } from "./yaml-data.js";
import { yamlKeyOf } from "./yaml-file.js";

interface YamlText {
  /** With LF endings, the last line too. */
  readonly text: string;
  /** Spaces per level. */
  readonly step: number;
}

type Splice = readonly [start: number, end: number, text: string];
type DataMap = ReadonlyMap<string, Data>;

function startOf(node: unknown): number {
  if (isPair(node)) return startOf(node.key);
  return (isNode(node) && node.range?.[0]) || 0;
}

/** The range of a block takes in the comments after it, so its end is that of its last value. */
function endOf(node: unknown): number {
  if (isPair(node)) return Math.max(endOf(node.key), endOf(node.value));
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
  return (isNode(node) && node.range?.[1]) || 0;
}

const lineStart = ({ text }: YamlText, node: unknown): number => text.slice(0, startOf(node)).lastIndexOf("\n") + 1;
const lineEnd = ({ text }: YamlText, node: unknown): number => text.indexOf("\n", endOf(node) - 1) + 1;
const sourceOf = ({ text }: YamlText, node: unknown): string => text.slice(startOf(node), endOf(node));

/** Lines that start as the line of `node` does: with its indentation, and for an item its dash. */
function linesLike(yaml: YamlText, node: unknown, lines: readonly string[]): string {
  const [margin] = /^ *(?:- +)?/.exec(yaml.text.slice(lineStart(yaml, node), startOf(node))) ?? [];
  return lines.map((line) => `${margin}${line}\n`).join("");
}

/** A value between brackets, in which what stays keeps its spelling. */
function inline(yaml: YamlText, node: unknown, before: Data | undefined, after: Data): string {
  if (isSame(before, after)) return sourceOf(yaml, node);
  const padding = /^[[{]\s/.test(sourceOf(yaml, node)) ? " " : "";
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) {
    const kept = new Map(before.map((item, index) => [item, sourceOf(yaml, node.items[index])]));
    return `[${padding}${after.map((item) => kept.get(item) ?? printInline(item)).join(", ")}${padding}]`;
  }
  if (!isMap(node) || !(before instanceof Map) || !(after instanceof Map)) return printInline(after);
  const pairs = new Map(node.items.map((pair) => [yamlKeyOf(pair), pair]));
  const entries = [...after].map(([key, value]) => {
    const pair = pairs.get(key);
    return pair
      ? `${sourceOf(yaml, pair.key)}: ${inline(yaml, pair.value, before.get(key), value)}`
      : `${printInline(key)}: ${printInline(value)}`;
  });
  return `{${padding}${entries.join(", ")}${padding}}`;
}

function itemSplices(yaml: YamlText, { items }: YAMLSeq, before: readonly Data[], after: readonly Data[]): Splice[] {
  const [had, wanted] = [new Set(before), new Set(after)];
  const gone = items.filter((_, index) => !wanted.has(before[index] as Data));
  const end = lineEnd(yaml, items.at(-1));
  return [
    ...gone.map((item): Splice => [lineStart(yaml, item), lineEnd(yaml, item), ""]),
    [end, end, linesLike(yaml, items[0], after.filter((item) => !had.has(item)).map(printInline))],
  ];
}

function pairSplices(yaml: YamlText, pair: Pair, before: Data | undefined, after: Data | undefined): Splice[] {
  if (isSame(before, after)) return [];
  const { value } = pair;
  const isBlock = isCollection(value) && !value.flow;
  if (isBlock && isMap(value) && before instanceof Map && after instanceof Map) {
    return mapSplices(yaml, value.items, before, after);
  }
  if (isBlock && isSeq(value) && Array.isArray(before) && Array.isArray(after) && after.length > 0) {
    return itemSplices(yaml, value, before, after);
  }
  const [start, end] = [lineStart(yaml, pair), lineEnd(yaml, pair)];
  // The comments inside an entry go with it. That on a setting may still say something, so it gets a line of its own.
  if (after === undefined && isMap(value)) return [[start, end, ""]];
  const written = sourceOf(yaml, value);
  const fitsInline = isScalar(value)
    ? typeof after !== "object" && /^[^|>]/.test(written)
    : isCollection(value) && value.items.length > 0 && !isBlock;
  if (after !== undefined && fitsInline) {
    return [
      [start, start, linesLike(yaml, pair, commentsIn(written))],
      [startOf(value), endOf(value), inline(yaml, value, before, after)],
    ];
  }
  const printed = after === undefined ? [] : printBlock(new Map([[yamlKeyOf(pair), after]]), yaml.step);
  return [[start, end, linesLike(yaml, pair, [...commentsIn(yaml.text.slice(start, end)), ...printed])]];
}

function mapSplices(yaml: YamlText, pairs: readonly Pair[], before: DataMap, after: DataMap): Splice[] {
  const written = new Set(pairs.map(yamlKeyOf));
  // A key that `<<` supplies is written out only to change it.
  const added = new Map([...after].filter(([key, value]) => !written.has(key) && !isSame(before.get(key), value)));
  const end = lineEnd(yaml, pairs.at(-1));
  return [
    ...pairs.flatMap((pair) => pairSplices(yaml, pair, before.get(yamlKeyOf(pair)), after.get(yamlKeyOf(pair)))),
    [end, end, linesLike(yaml, pairs[0], added.size > 0 ? printBlock(added, yaml.step) : [])],
  ];
}

/** `document` is `text` parsed, and `before` its data. */
export function rewriteYaml(text: string, { contents }: Document, before: Data, after: Data): string {
  const yaml = { text, step: /^( +)[^\s#-]/m.exec(text)?.[1]?.length ?? 2 };
  const splices: Splice[] =
    isMap(contents) && !contents.flow && before instanceof Map && after instanceof Map
      ? mapSplices(yaml, contents.items, before, after)
      : [[startOf(contents), endOf(contents), inline(yaml, contents, before, after)]];
  const pieces = splices.map(([start, , inserted], index) => text.slice(splices[index - 1]?.[1], start) + inserted);
  return pieces.join("") + text.slice(splices.at(-1)?.[1]);
}
