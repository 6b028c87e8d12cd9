import type { Excerpt, NodeSkill, Reference } from "../../../schema/generated/output/context.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import { indexLine, withDistinctTitles } from "../../install/render/node.js";

export const MAX_INDEX_LINES = 30;

export function indexLines(references: readonly Reference[]): string[] {
  const shown = withDistinctTitles(references.slice(0, MAX_INDEX_LINES), ({ file }) => file);
  const lines = shown.map((reference) => {
    const { file, tokens, scope } = reference;
    return `${indexLine(reference, file)} (${tokens} tokens)${scope ? ` (${scope})` : ""}`;
  });
  const more = references.length - lines.length;
  if (more > 0) lines.push(`- ${more} more: find them with \`contexts context --query\` or \`contexts tree\``);
  return lines;
}

export function skillLine({ name, source, state, description, path }: NodeSkill): string {
  if (path !== undefined) return `${codeSpan(name)} (${codeSpan(path)})${description ? `: ${description}` : ""}`;
  const reason = state === "held" ? "is not installed until a person approves it" : "is not installed in this project";
  return `${codeSpan(name)} of ${codeSpan(source)} ${reason}`;
}

function skillsMarkdown(skills: readonly NodeSkill[]): string[] {
  return skills.length > 0 ? ["# Skills", skills.map((skill) => `- ${skillLine(skill)}`).join("\n")] : [];
}

const PRIVATE_HEADING = "# The user's own context (private)\n\nKeep what follows out of commits and pull requests.";

function sections(nodes: readonly Excerpt[], omitted: readonly Reference[], skills: readonly NodeSkill[]): string[] {
  const index =
    omitted.length > 0
      ? [`# Left out\n\nOpen these when the task needs them:\n\n${indexLines(omitted).join("\n")}`]
      : [];
  return [...nodes.map(({ text }) => text), ...skillsMarkdown(skills), ...index];
}

/** A selection as an agent reads it. */
export function contextMarkdown(
  nodes: readonly Excerpt[],
  omitted: readonly Reference[],
  skills: readonly NodeSkill[] = [],
): string {
  function sectionsOf(scope?: "private"): string[] {
    const isIn = (entry: { scope?: string }): boolean => entry.scope === scope;
    return sections(nodes.filter(isIn), omitted.filter(isIn), skills.filter(isIn));
  }
  const personal = sectionsOf("private");
  return [...sectionsOf(), ...(personal.length > 0 ? [PRIVATE_HEADING, ...personal] : [])].join("\n\n");
}
