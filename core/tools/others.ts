/** Tools that we write nothing for, but whose files can stand beside ours or hide them. */
import { COPILOT_INSTRUCTIONS } from "./copilot.js";

/** The rule folders of Windsurf, Roo Code and Cline. */
export const OTHER_RULES = /(?:^|\/)(?:\.(?:windsurf|roo)\/rules\/.+\.mdc?$|\.clinerules\/.)/;

/** Zed reads the first of these that the root has, and gets to `AGENTS.md` only after them. */
export const BEFORE_AGENTS_IN_ZED: readonly string[] = [
  ".rules",
  ".cursorrules",
  ".windsurfrules",
  ".clinerules",
  COPILOT_INSTRUCTIONS,
  "AGENT.md",
];
