/**
 * Full-text search over the nodes, ranked by MiniSearch's BM25. Loading a whole index takes longer than all else that
 * `context` does, so the store keeps it in shards by term and a query loads only its own terms. No score changes.
 */
import MiniSearch, { type AsPlainObject, type Options } from "minisearch";
import { stemmer } from "stemmer";
import { sha256 } from "../../base/hash.js";
import { compareText } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { readMemo, writeMemo } from "../../sources/store/store.js";
import type { ContextNode, NodeSet } from "./node-set.js";

type Postings = AsPlainObject["index"];

const SHARDS = 64;
/** Below this share of the best score, a match is weak. */
const MIN_SCORE_RATIO = 0.2;
const STOP_WORDS = new Set(
  "a an and are as at be by do does for from how i in is it of on or that the this to we what when where which who why with".split(
    " ",
  ),
);

function stemOf(word: string): string | false {
  const plain = word
    .toLowerCase()
    .normalize("NFKD")
    .replaceAll(/[\u0300-\u036f]/g, "");
  return !STOP_WORDS.has(plain) && stemmer(plain);
}

const stems = new Map<string, string | false>();
const toTerm = (word: string): string | false => getOrAdd(stems, word, stemOf);

/** Scripts without spaces between words are indexed by character. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;
const tokenize = (text: string): string[] => text.match(WORD) ?? [];

const OPTIONS: Options = {
  fields: ["title", "description", "path", "body"],
  tokenize,
  processTerm: toTerm,
  searchOptions: { boost: { title: 3, description: 2, path: 2 } },
};

function shardOf(term: string): number {
  return Number.parseInt(sha256(term).slice(0, 4), 16) % SHARDS;
}

/** Builds and stores the index. Its last part is all but the postings. */
async function buildParts(nodeSet: NodeSet, key: string): Promise<unknown[]> {
  const index = new MiniSearch(OPTIONS);
  for (const node of nodeSet.nodes.values()) {
    if (node.personal) continue;
    const { id, title, description, path } = node;
    const body = (await nodeSet.read(node)).slice(node.bodyOffset);
    index.add({ id, title, description, path: path.replace(/(?:NODE)?\.md$/, ""), body });
  }
  const whole = index.toJSON();
  const shards = Array.from({ length: SHARDS }, (): Postings => []);
  for (const posting of whole.index) shards[shardOf(posting[0])]?.push(posting);
  const parts = [...shards, { ...whole, index: [] }];
  for (const [number, part] of parts.entries()) writeMemo("search", `${key} ${number}`, part);
  return parts;
}

const termsOf = (query: string): Set<string> => new Set(tokenize(query).flatMap((word) => toTerm(word) || []));

/** The words of a text that a query finds, as the text writes them. */
export function matchingWords(text: string, query: string): string[] {
  const terms = termsOf(query);
  return [...new Set(tokenize(text))].filter((word) => terms.has(toTerm(word) || ""));
}

export interface NodeMatch {
  readonly node: ContextNode;
  /** It is worth a line in a list, but not the tokens of its text. */
  readonly isWeak: boolean;
}

/** Every match, the best first. */
export async function searchNodes(nodeSet: NodeSet, query: string): Promise<NodeMatch[]> {
  const terms = termsOf(query);
  if (terms.size === 0 || nodeSet.nodes.size === 0) return [];
  const key = sha256(nodeSet.key);
  const numbers = [SHARDS, ...new Set([...terms].map(shardOf))];
  let parts = numbers.map((number) => readMemo("search", `${key} ${number}`)?.value);
  if (parts.includes(undefined)) {
    const built = await buildParts(nodeSet, key);
    parts = numbers.map((number) => built[number]);
  }
  const [head, ...shards] = parts as [AsPlainObject, ...Postings[]];
  const index = shards.flat().filter(([term]) => terms.has(term));
  const results = MiniSearch.loadJSON(JSON.stringify({ ...head, index }), OPTIONS).search(query);
  const minScore = (results[0]?.score ?? 0) * MIN_SCORE_RATIO;
  return results
    .sort((a, b) => b.score - a.score || compareText(a.id, b.id))
    .map(({ id, score }) => ({ node: nodeSet.nodes.get(id) as ContextNode, isWeak: score < minScore }));
}
