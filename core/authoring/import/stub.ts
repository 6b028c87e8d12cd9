/** A stub only sends an agent to another instruction file, as `@AGENTS.md` and "See AGENTS.md for details" do. */

const INSTRUCTION_FILE = /[\w./-]*(?:(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md|\.cursorrules)\b/g;
const TITLE = /^\s*# .*/;
const COMMENT = /<!--[^]*?-->/g;

/** A text with any other word may hold a rule, and so is kept. The sentence that Claude Code's `/init` writes is among these. */
const POINTING_WORDS = new Set(
  `a agent agents ai all and are assistant assistants at canonical claude cli code codebase coding context conventions
  copilot cursor details directory documentation file folder follow for found full gemini github guidance guide
  guidelines here in information instead instructions is live lives main more moved of please project provides read
  refer repo repository root rules s see shared single source the these this to truth use when with working`.split(
    /\s+/,
  ),
);

export function isStub(text: string): boolean {
  const body = text.replaceAll(COMMENT, "").replace(TITLE, "");
  const rest = body.replaceAll(INSTRUCTION_FILE, " ");
  const words = rest.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return rest !== body && words.every((word) => POINTING_WORDS.has(word));
}
