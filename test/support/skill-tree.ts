import { type Files, sandbox } from "./sandbox.js";

export const skill = (name: string, more = "") =>
  `---\nname: ${name}\ndescription: Use it for ${name} work.\n${more}---\n\n# ${name}\n`;

export const servers = (...names: string[]) =>
  JSON.stringify({ mcpServers: Object.fromEntries(names.map((name) => [name, { command: `${name}-server` }])) });

const HOOKS = { hooks: { Stop: [{ hooks: [{ type: "command", command: `\${CLAUDE_PLUGIN_ROOT}/bin/stop.sh` }] }] } };

const SKILL_TREE: Files = {
  "contexts.yml": [
    "skills: [skills/*]",
    "mcp: [mcp.json]",
    "hooks: [hooks/stop.json]",
    "tags:\n  review:\n    skills: [review/*]\n    subagents: [reviewers/*.md]\n",
  ].join("\n"),
  "NODE.md": "---\ntitle: Team\nowners: [lead]\n---\nBe kind.\n",
  "pay/NODE.md":
    "---\ntitle: Pay\nowners: [alice]\npaths: [src/pay]\nskills: [refund, audit, deploy]\n---\nUse cents.\n",
  "web/NODE.md": "---\ntitle: Web\nowners: [carol]\npaths: [src/web]\n---\nHydrate.\n",
  ".contextsignore": "skills/\nreview/\nreviewers/\n",
  "skills/refund/SKILL.md": skill("refund"),
  "skills/refund/AGENTS.md": `A reference.\n${"x".repeat(40_000)}\n`,
  "skills/deploy/SKILL.md": skill("deploy", "allowed-tools: Bash\n"),
  "review/audit/SKILL.md": skill("audit"),
  "review/audit/run.sh": "#!/bin/sh\n",
  "reviewers/critic.md": "---\nname: critic\ndescription: Finds faults.\n---\nFind faults.\n",
  "mcp.json": servers("tracker", "wiki"),
  "hooks/stop.json": JSON.stringify(HOOKS),
  "bin/stop.sh": "#!/bin/sh\n",
};

/** A tree that offers skills, two servers and a hook, and a project that has not added it yet. */
export function skillTree(more: Files = {}) {
  const box = sandbox();
  const source = box.github("acme/team", { ...SKILL_TREE, ...more });
  source.git("update-index", "--chmod=+x", "review/audit/run.sh", "bin/stop.sh");
  source.git("commit", "-qm", "Make the scripts executable");
  source.git("reset", "-q", "--hard");
  return { box, source, project: box.repo("project", { "src/pay/a.ts": "", "src/web/a.ts": "" }) };
}
