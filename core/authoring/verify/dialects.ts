/** Rewrites frontmatter that has one plain meaning as the YAML that says it. Comments and line ends stay. */
import { sameData } from "../../base/records.js";
import { type NodeText, parseNodeText } from "../../formats/tree/frontmatter.js";
import type { Field, NodeMeta } from "../../formats/tree/meta.js";
import { applyTextEdits, type TextEdit } from "./text-edit.js";

const COMMENT = /[ \t]+#.*|(?<!.)#.*/g;

function scalar(text: string): string {
  const isPlain = /^[\p{L}/][\p{L}\p{N} _./-]*$/u.test(text) && !/^(?:true|false|null|yes|no|on|off)$/i.test(text);
  return isPlain ? text : JSON.stringify(text);
}

/** Lines up the items, and quotes those that need it. */
function blockList(written: string): string {
  const indent = /\n( *)-/.exec(written)?.[1] ?? "  ";
  return written.replaceAll(/\n[ \t]*-[ \t]+(.*?)(?=[ \t]+#|[ \t]*$)/gm, (_, item: string) => {
    return `\n${indent}- ${/^["']/.test(item) ? item : scalar(item)}`;
  });
}

function meaningOf(key: string, { value }: Field, meta: NodeMeta): string | undefined {
  if (key === "decisionLocksCode") return String(meta.decisionLocksCode);
  const { owners, softLinks, paths, hints, skills, domains } = meta;
  const known = new Map(Object.entries({ owners, soft_links: softLinks, paths, hints, skills, domains })).get(key);
  const items = known ?? (value.kind === "list" ? value.items : undefined);
  if (typeof items === "object") return `[${items.map(scalar).join(", ")}]`;
  return value.kind === "text" ? scalar(value.text) : undefined;
}

/** Ways to write what follows the colon, the least changed first. */
function spellings(key: string, field: Field, written: string, meta: NodeMeta): string[] {
  const asWritten = written.replace(/^(?=\S)/, " ");
  if (/^[^\n]*\n\s*-\s/.test(written.replaceAll(COMMENT, ""))) return [asWritten, blockList(written)];
  const meaning = meaningOf(key, field, meta);
  const comments = written.match(COMMENT) ?? [];
  if (meaning === undefined || comments.length > 1) return [asWritten];
  return [asWritten, ` ${meaning}${comments[0]?.replace(/^#/, " #") ?? ""}`];
}

/** Whether the node now says the same, with nothing left to note about this key. */
function isFaithful(before: NodeText, after: NodeText, key: string): boolean {
  const line = after.fields.get(key)?.line;
  return sameData(before.meta, after.meta) && before.body === after.body && !after.notes.some((n) => n.line === line);
}

export function dialectEdits(text: string): TextEdit[] {
  const node = parseNodeText(text);
  const lines = new Set(node.notes.filter(({ code }) => code === "old-dialect").map(({ line }) => line));
  const fields = [...node.fields].filter(([, { line }]) => lines.has(line)).sort(([, a], [, b]) => a.line - b.line);
  return fields.flatMap(([key, field]) => {
    const { start, valueStart, end } = field;
    const name = text.slice(start, valueStart).replace(/\S.*/, (written) => {
      return written.replaceAll(/["'\s:]/g, "").toLowerCase() === key.toLowerCase() ? `${key}:` : written;
    });
    const edits = spellings(key, field, text.slice(valueStart, end), node.meta).map(
      (value): TextEdit => ({ code: "old-dialect", start, end, text: name + value }),
    );
    return edits.find((edit) => isFaithful(node, parseNodeText(applyTextEdits(text, [edit])), key)) ?? [];
  });
}
