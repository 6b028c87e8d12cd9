/** The agents of the client, backend and shared scopes: what each does, and what it builds on. */
import { getOwn } from "../../base/records.js";

export interface RosterRole {
  /** `<scope>-<role>`, since two scopes can have the same role. */
  readonly id: string;
  readonly title: string;
  readonly duty: string;
  readonly requires: readonly string[];
}

type Row = readonly [role: string, title: string, duty: string, ...requires: string[]];

const [UI, INIT, API] = ["client-ui", "backend-init", "backend-api"];

const ROLES: Readonly<Record<string, readonly Row[]>> = {
  client: [
    [
      "ui",
      "Client UI",
      "Scaffold the client, then build its layout, components and styles. Components take data as input and fetch none.",
    ],
    [
      "logic",
      "Client logic",
      "Keep the client's state and make its API calls, each with a loading and an error state.",
      UI,
    ],
    [
      "forms",
      "Client forms",
      "Build forms that validate input, show each error at its field, and cannot be sent twice.",
      UI,
    ],
    ["routing", "Client routing", "Define routes, navigation and route guards. Every page opens from its URL.", UI],
    [
      "testing",
      "Client tests",
      "Test what users see and do, with the network mocked. Report a bug; do not bend the test to it.",
      UI,
    ],
    [
      "accessibility",
      "Client accessibility",
      "Make every page work by keyboard and screen reader, with labels, focus order and contrast.",
      UI,
    ],
  ],
  backend: [
    [
      "init",
      "Backend setup",
      "Scaffold the backend, read its port and CORS origin from the environment, and start `CONTRACTS.md`.",
    ],
    [
      "api",
      "Backend API",
      "Build the endpoints in `CONTRACTS.md`. Handlers validate input and hold no business rules.",
      INIT,
    ],
    [
      "db",
      "Backend database",
      "Design the schema, migrations and queries. Never edit a migration that is merged.",
      INIT,
    ],
    ["logic", "Backend logic", "Write the business rules as services that know nothing of HTTP.", API],
    [
      "auth",
      "Backend auth",
      "Build sign-in, sessions and permissions. A route is closed unless it is opened on purpose.",
      API,
    ],
    [
      "events",
      "Backend events",
      "Publish and handle events and webhooks. A handler may get the same event twice.",
      API,
    ],
    ["jobs", "Backend jobs", "Build scheduled and background work that is safe to retry.", API],
    [
      "testing",
      "Backend tests",
      "Test endpoints and services, failures included. Report a bug; do not bend the test to it.",
      API,
    ],
  ],
  shared: [
    [
      "security",
      "Security",
      "Look for leaked secrets, unchecked input and missing permissions on both sides. Report each to the agent that owns the code.",
    ],
    [
      "cloud",
      "Cloud",
      "Write the files that build and deploy both sides. Create nothing that costs money without a person's approval.",
      UI,
      INIT,
    ],
  ],
};

/** The first is the one that scaffolds. None for a scope that the roster does not know. */
export function rolesOf(scope: string): RosterRole[] {
  const rows = getOwn(ROLES, scope) ?? [];
  return rows.map(([role, title, duty, ...requires]) => ({ id: `${scope}-${role}`, title, duty, requires }));
}
