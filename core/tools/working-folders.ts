/** Where the tools have a model write its plans, notes and memories. */
import { USER_FOLDERS } from "./user-level.js";

const { claude, codex, copilot, cursor, gemini } = USER_FOLDERS;

/** From the home folder. A `*` stands for the name that the tool gives to a project. */
export const WORKING_FOLDERS: readonly string[] = [
  `${claude}/plans`,
  `${claude}/projects/*/memory`,
  `${claude}/agent-memory`,
  `${codex}/memories`,
  `${copilot}/session-state`,
  `${cursor}/plans`,
  `${gemini}/tmp`,
];

/** The temporary folders that a tool uses in the place of the system's. */
export const movedTemporaryFolders = ({ CLAUDE_CODE_TMPDIR }: NodeJS.ProcessEnv): string[] =>
  CLAUDE_CODE_TMPDIR ? [CLAUDE_CODE_TMPDIR] : [];
