/** Cuts an edited text at the lines that we generated, into what each part now says. */
import { append } from "../../base/records.js";
import { trimBlankLines } from "../../install/render/node.js";
import { type GeneratedText, type RenderedPart, splitLines } from "../../install/render/parts.js";
import { unplaceable } from "./line-edits.js";

interface GeneratedLine extends GeneratedText {
  readonly part: RenderedPart;
  /** Its index among the edited lines. */
  readonly at: number;
}

const BY_FRONTMATTER = "put the line back, and change the frontmatter with `contexts propose --node <path> --file <f>`";
const CAUSES: Record<GeneratedText["kind"], readonly [what: string, hint: string]> = {
  heading: ["marks where a layer starts", "put the line back, so that each layer's text can be told from the next"],
  title: ["is generated from the node's `title`", BY_FRONTMATTER],
  owners: ["is generated from the node's `owners`", BY_FRONTMATTER],
  index: ["is part of a generated index", BY_FRONTMATTER],
};

const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)]) /;

function refusal({ kind, text }: GeneratedText, how: string): Error {
  const [what, hint] = CAUSES[kind];
  return unplaceable(`the line "${text}" was ${how}, but it ${what}`, hint);
}

/** A file's own text may repeat a generated line, so each is known by how many like it come before. */
function findGeneratedLines(parts: readonly RenderedPart[], edited: readonly string[]): GeneratedLine[] {
  const places = new Map<string, number[]>();
  for (const [index, line] of edited.entries()) append(places, line.trimEnd(), index);
  const generated: GeneratedLine[] = [];
  for (const part of parts) {
    for (const line of [...part.before, ...part.lines, ...part.after]) {
      const at = places.get((typeof line === "string" ? line : line.text).trimEnd())?.shift();
      if (typeof line === "string") continue;
      if (at === undefined) throw refusal(line, "changed or removed");
      const previous = generated.at(-1);
      if (previous && at < previous.at) throw refusal(previous, "changed or moved");
      generated.push({ ...line, part, at });
    }
  }
  return generated;
}

/** What was written around a node's generated lines joins its body: as the next items of its list, or a new paragraph. */
function joined(segments: readonly string[][]): string[] {
  return segments
    .map((lines) => splitLines(trimBlankLines(lines.join("\n"))))
    .filter((lines) => lines.length > 0)
    .reduce((body, lines) => {
      const goesOn = body.length === 0 || (LIST_ITEM.test(body.at(-1) ?? "") && LIST_ITEM.test(lines[0] ?? ""));
      return [...body, ...(goesOn ? [] : [""]), ...lines];
    }, []);
}

/** The own lines of each part, in their order. */
export function splitIntoParts(parts: readonly RenderedPart[], edited: readonly string[]): string[][] {
  const generated = findGeneratedLines(parts, edited);
  const segments = new Map([[parts[0], [edited.slice(0, generated[0]?.at)]]]);
  for (const [index, current] of generated.entries()) {
    const next = generated[index + 1];
    const lines = edited.slice(current.at + 1, next?.at);
    if (current.kind === "index" && next?.kind === "index" && lines.some((line) => line.trim() !== "")) {
      throw unplaceable(
        `text was added inside a generated index, after "${current.text}"`,
        "move it above or below the index, or add a node with `contexts propose --node <path> --file <f>`",
      );
    }
    // The blank line that parts two layers belongs to neither.
    if (next?.kind === "heading" && lines.at(-1) === "") lines.pop();
    append(segments, current.part, lines);
  }
  return parts.map((part) => (part.isTrimmed ? joined(segments.get(part) ?? []) : (segments.get(part) ?? []).flat()));
}
