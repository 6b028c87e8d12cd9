/** The `fullstack` template: a client and a backend that meet in a wiring file and in `CONTRACTS.md`. */
import type { InitResult } from "../../../schema/generated/output/init.js";
import { ContextsError } from "../../base/error.js";
import type { NewFile } from "../new-files.js";
import { installRoster } from "./install-roster.js";
import { rolesOf } from "./roles.js";
import type { Roster, Scope } from "./roster.js";
import { ignoreFile, scaffoldScript, testCommand } from "./stack-commands.js";
import { findStack, type Side, type Stack, stacksOf } from "./stacks.js";
import type { TreeOptions } from "./starter.js";

export interface TemplateOptions extends TreeOptions {
  /** Write and install a roster of agents. The one template is `fullstack`, and `folder` defaults to `context`. */
  readonly template?: string;
  /** The template's stacks, as people spell them. */
  readonly client?: string;
  readonly backend?: string;
  /** Lets a person pick a stack that these options leave open. Returns its id. */
  readonly chooseStack?: (side: string, stacks: readonly { id: string; title: string }[]) => Promise<string>;
}

const WIRING = "shared/wiring.config.json";
const CONTRACTS = "CONTRACTS.md";

const OPEN_AT_FIRST: Readonly<Record<Side, readonly string[]>> = { client: [WIRING], backend: [WIRING, CONTRACTS] };

const DEPLOYMENT: readonly string[] = [
  "/.github/workflows/",
  "/deploy/",
  "/Dockerfile",
  "/.dockerignore",
  "/docker-compose*.yml",
  "/.env.example",
  "/CLOUD*.md",
];

const RULES: readonly string[] = [
  `\`${CONTRACTS}\` lists the endpoints and types that client and backend agree on. Follow it; to change it, ask this node's owners.`,
  `\`${WIRING}\` holds the names of the environment variables that join the two, never their values. Read those variables, and write no URL, port or secret into code.`,
];

const CONTRACTS_TEXT = `# Contracts

What the client and the backend agree on: each endpoint with its method, path, request, response and errors.
`;

const HINTS: Readonly<Record<Side, readonly string[]>> = {
  client: ["frontend", "ui", "page", "screen", "form"],
  backend: ["api", "endpoint", "server", "database"],
};

function sideScope(stack: Stack): Scope {
  const { side, title, marker } = stack;
  const roles = rolesOf(side);
  const body = [
    `\`${side}/\` is built with ${title}. Keep its packages and settings inside that folder.`,
    "## Scaffold",
    `While there is no \`${side}/${marker}\`, \`${roles[0]?.id}\` starts by running this from the project's root:`,
    `\`\`\`sh\n${scaffoldScript(stack)}\n\`\`\``,
    "## Test",
    "This must pass in a fresh checkout. Commit the lockfile, and add a test with each change of behaviour.",
    `\`\`\`sh\ncd ${side} && ${stack.test}\n\`\`\``,
  ];
  return {
    name: side,
    description: `The ${side}, in ${title}`,
    body: body.join("\n\n"),
    folders: [side],
    hints: HINTS[side],
    agents: roles.map((role, index) => ({
      ...role,
      ownsScope: true,
      untilFirstMerge: index === 0 ? OPEN_AT_FIRST[side].map((file) => `/${file}`) : [],
      checks: [testCommand(stack)],
    })),
  };
}

function sharedScope(stacks: readonly Stack[]): Scope {
  return {
    name: "shared",
    description: "What both sides use",
    body: "`shared/` holds what both sides read, and imports from neither. A change here must keep both working.",
    folders: ["shared"],
    agents: rolesOf("shared").map((role) => {
      const deploys = role.id === "shared-cloud";
      return { ...role, ownsScope: !deploys, allow: deploys ? DEPLOYMENT : [], checks: stacks.map(testCommand) };
    }),
  };
}

function fullstackRoster(client: Stack, backend: Stack): Roster {
  const stacks = [client, backend];
  const wiring = {
    client: { apiBaseUrl: `${client.publicPrefix ?? ""}API_BASE_URL` },
    backend: { port: "PORT", corsOrigin: "CORS_ORIGIN" },
  };
  return {
    scopes: [...stacks.map(sideScope), sharedScope(stacks)],
    rules: RULES,
    files: [
      [WIRING, `${JSON.stringify(wiring, undefined, 2)}\n`],
      [CONTRACTS, CONTRACTS_TEXT],
      ...stacks.map((stack): NewFile => [`${stack.side}/.gitignore`, ignoreFile(stack)]),
    ],
  };
}

export async function applyTemplate(options: TemplateOptions): Promise<InitResult> {
  if (options.template?.toLowerCase().replace(/[- ]/, "") !== "fullstack") {
    throw new ContextsError("usage", `there is no template \`${options.template}\``, { hint: "use `fullstack`" });
  }
  const stackOf = async (side: Side): Promise<Stack> =>
    findStack(side, options[side] ?? (await options.chooseStack?.(side, stacksOf(side))));
  const roster = await installRoster(fullstackRoster(await stackOf("client"), await stackOf("backend")), options);
  const { applied, changes, findings } = roster.installed;
  return { applied, changes, roster, bindings: [], findings };
}
