/** What the tools make of the names that a target's instructions are installed under. */

/** Whether every tool that depends on this link name follows `@path` imports in it. */
export function followsImports(name: string): boolean {
  return name === "CLAUDE.md" || name === "GEMINI.md";
}

/** Other paths, from the same folder, that the tools take for the file of this name. */
export function otherPlacesOf(name: string): readonly string[] {
  return name === "CLAUDE.md" ? [".claude/CLAUDE.md"] : [];
}
