/** YAML with positions. The failsafe schema keeps every scalar as typed: `1.10`, `no` and `0123456` stay text. */

import { type Document, isAlias, isNode, isScalar, isSeq, LineCounter, type Pair, parseDocument, visit } from "yaml";
import { byPosition, type Problem } from "../../base/error.js";
import type { KeyPath } from "../../base/key-path.js";
import { LIMITS } from "../../base/limits.js";

type Position = Pick<Problem, "file" | "line" | "column">;

export interface YamlFile {
  readonly document: Document;
  /** The content; `undefined` if there are problems. */
  readonly data: unknown;
  readonly problems: readonly Problem[];
  /** Where a key stands, or its nearest ancestor that does. */
  locate(keys: KeyPath): Position;
}

const ALIAS_HINT = "write the aliased values out";
const SYNTAX_HINTS: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: "use plain spaces",
  BAD_SCALAR_START: "put the value in quotes",
  BLOCK_AS_IMPLICIT_KEY: "check the indentation, and put a value that holds `: ` in quotes",
  UNEXPECTED_TOKEN: "check the indentation, and put a value that starts with a symbol in quotes",
};

export function parseYaml(text: string, lineCounter?: LineCounter): Document {
  // `uniqueKeys` takes quadratic time; `readYaml` finds duplicates itself.
  return parseDocument(text, { schema: "failsafe", merge: true, uniqueKeys: false, prettyErrors: false, lineCounter });
}

export function yamlKeyOf(pair: Pair): string {
  return String(isScalar(pair.key) ? pair.key.value : pair.key);
}

function offsetOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

type Fault = readonly [offset: number | undefined, message: string, hint: string];

function syntaxFaults(text: string, { errors }: Document): Fault[] {
  // These look like spaces, and the parser's errors about them point at other lines.
  const lookalikes = errors.length > 0 ? [...text.matchAll(/^ *[\t\u00a0]|:\u00a0/gm)] : [];
  if (lookalikes.length > 0) {
    return lookalikes.map(({ 0: found, index }) => [
      index + found.length - 1,
      `YAML does not take a ${found.endsWith("\t") ? "tab" : "no-break space"} here`,
      "use plain spaces",
    ]);
  }
  return errors.map(({ pos: [offset], code, message }) =>
    code === "MULTIPLE_DOCS"
      ? [offset, "a second YAML document starts here", "remove this `---`"]
      : [offset, message, SYNTAX_HINTS[code] ?? "check the indentation, quotes and brackets up to here"],
  );
}

/** One pass, because asking an alias for its anchor walks the whole document. */
function aliasFaults(document: Document): Fault[] {
  const anchors = new Set<string | undefined>();
  const faults: Fault[] = [];
  let count = 0;
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) {
        faults.push([offsetOf(node), `\`*${node.source}\` reads as a YAML alias`, "put it in quotes"]);
      } else if (++count === LIMITS.aliases) {
        faults.push([offsetOf(node), `${LIMITS.aliases} YAML aliases are too many`, ALIAS_HINT]);
      }
    },
  });
  return faults;
}

/** Each map's pairs by key, and the keys that appear twice. */
function indexKeys(document: Document): { pairsOf: Map<unknown, Map<string, Pair>>; duplicates: Fault[] } {
  const pairsOf = new Map<unknown, Map<string, Pair>>();
  const duplicates: Fault[] = [];
  visit(document, {
    Map(_, map) {
      const pairs = new Map<string, Pair>();
      for (const pair of map.items) {
        const key = yamlKeyOf(pair);
        if (pairs.has(key)) duplicates.push([offsetOf(pair.key), `\`${key}\` appears twice`, "keep one"]);
        pairs.set(key, pair);
      }
      pairsOf.set(map, pairs);
    },
  });
  return { pairsOf, duplicates };
}

export function readYaml(file: string, text: string): YamlFile {
  const lines = new LineCounter();
  const document = parseYaml(text, lines);
  const at = (offset = 0): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const { pairsOf, duplicates } = indexKeys(document);
  const conflict = /^<{7} /m.exec(text);
  const faults: Fault[] = conflict
    ? [[conflict.index, "merge conflict", "resolve it, then run `contexts sync`"]]
    : [...aliasFaults(document), ...syntaxFaults(text, document), ...duplicates];

  let data: unknown;
  try {
    if (faults.length === 0) data = document.toJS({ maxAliasCount: LIMITS.aliases }) || {};
  } catch {
    faults.push([0, "its YAML aliases multiply or cannot be merged", ALIAS_HINT]);
  }
  // One slip often makes several errors on its line.
  const byLine = new Map<number | undefined, Problem>();
  for (const [offset, message, hint] of faults) {
    const place = at(offset);
    if (!byLine.has(place.line)) byLine.set(place.line, { ...place, message, hint });
  }

  function locate(keys: KeyPath): Position {
    let node: unknown = document.contents;
    let offset: number | undefined;
    for (const key of keys) {
      const pair: Pair | undefined = pairsOf.get(node)?.get(String(key));
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      offset = offsetOf(pair?.key ?? node) ?? offset;
    }
    return at(offset);
  }
  return { document, data, problems: [...byLine.values()].sort(byPosition), locate };
}
