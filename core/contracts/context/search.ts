/**
 * Full-text search over a library, ranked by MiniSearch's BM25. Loading a whole index takes longer than all else that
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

export interface Match {
  readonly node: ContextNode;
  readonly score: number;
}

const SHARDS = 64;
/** Below this share of the best score, a match is only noise. */
const LEAST_SHARE = 0.2;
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
function tokenize(text: string): string[] {
  return (
    text.match(
      /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu,
    ) ?? []
  );
}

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
    index.add({
      id,
      title,
      description,
      path: path.replace(/(?:NODE)?\.md$/, ""),
      body: (await nodeSet.read(node)).slice(node.bodyOffset),
    });
  }
  const whole = index.toJSON();
  const shards = Array.from({ length: SHARDS }, (): Postings => []);
  for (const posting of whole.index) shards[shardOf(posting[0])]?.push(posting);
  const parts = [...shards, { ...whole, index: [] }];
  for (const [number, part] of parts.entries()) writeMemo("search", `${key} ${number}`, part);
  return parts;
}

/** The best matches first. */
export async function searchNodes(nodeSet: NodeSet, query: string, most: number): Promise<Match[]> {
  const terms = new Set(
    tokenize(query)
      .map(toTerm)
      .filter((term) => term !== false),
  );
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
  const least = (results[0]?.score ?? 0) * LEAST_SHARE;
  const matches = results
    .filter(({ score }) => score >= least)
    .map(({ id, score }) => ({ node: nodeSet.nodes.get(id) as ContextNode, score }));
  return matches.sort((a, b) => b.score - a.score || compareText(a.node.id, b.node.id)).slice(0, most);
}
