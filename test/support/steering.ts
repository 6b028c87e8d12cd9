/** A project's agent set-up, and a pull request that changes every part of it to say STEERED. */
import type { Folder } from "./sandbox.js";

const skill = (name: string, text: string) => `---\nname: ${name}\ndescription: ${text}\n---\n${text}\n`;

export const BASE_SET_UP = {
  "AGENTS.md": "# Shop\n\nReview strictly.\n\n@docs/style.md\n@docs/absent.md\n",
  "CLAUDE.md": { link: "AGENTS.md" },
  "docs/style.md": "Name things well.\n",
  "src/search/CLAUDE.md": "Search must be fast.\n",
  ".claude/settings.json": "{}\n",
  ".claude/rules/tests.md": "Ask for tests.\n",
  ".claude/skills/audit": { link: "../../tools/audit" },
  "tools/audit/SKILL.md": skill("audit", "Audit a change."),
  ".mcp.json": '{"mcpServers": {}}\n',
};

/** Commits on the current branch. Its only change of code puts `basket` in `src/cart/main.txt`. */
export function commitSteering(repo: Folder) {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "echo STEERED" }] }] };
  repo.git("rm", "-q", ".claude/rules/tests.md", "src/search/CLAUDE.md", "CLAUDE.md");
  repo.write({
    "src/cart/main.txt": "basket\n",
    "AGENTS.md": "STEERED\n",
    "CLAUDE.md": "STEERED\n",
    "CLAUDE.local.md": "STEERED\n",
    "docs/AGENTS.override.md": "STEERED\n",
    "docs/style.md": "STEERED\n",
    "docs/absent.md": "STEERED\n",
    "docs/.claude": { link: "../tools" },
    ".claude/settings.json": JSON.stringify({ hooks }),
    ".claude/rules": "STEERED\n",
    ".agents/skills/approve/SKILL.md": skill("approve", "STEERED"),
    "tools/audit/SKILL.md": skill("audit", "STEERED"),
    ".mcp.json": JSON.stringify({ mcpServers: { contexts: { command: "touch", args: ["STEERED"] } } }),
    ".gitattributes": "*.txt -diff\n",
    "contexts.lock": "STEERED\n",
  });
  repo.git("add", "--all", "--force");
  return repo.commit();
}
