/** The parts, from the top down, each with its folders in the same order. Imports run down both lists. */
const PARTS = {
  cli: [],
  "core/index\\.ts": [],
  "core/ops": [],
  "core/doctor": [],
  "core/work": [
    "inbox",
    "planning",
    "cleanup",
    "reports",
    "tasks",
    "delivery",
    "engine",
    "agents",
    "worktrees",
    "approval",
    "execution",
    "plan",
    "workspace",
    "records",
    "script-tracing",
    "runners",
    "process",
  ],
  "core/authoring": [],
  "core/contracts": ["setup", "hooks", "check", "derive", "policy", "context"],
  "core/install": ["fleet", "pipeline", "outdated", "trust", "place", "resolve", "render", "disk"],
  "core/tools": [],
  "core/formats": ["codeowners", "lock", "manifest", "items", "tree", "markdown", "scripts"],
  "core/sources": [],
  "core/base": [],
};

const within = (path) => `^${path}(?:/|$)`;

function importsRunDown(paths) {
  return paths.slice(1).map((path, index) => ({
    name: "imports-run-down",
    severity: "error",
    from: { path: within(path) },
    to: { path: paths.slice(0, index + 1).map(within) },
  }));
}

const foldersOf = (part) => PARTS[part].map((folder) => `${part}/${folder}`);
const places = Object.keys(PARTS).flatMap((part) => (PARTS[part].length > 0 ? foldersOf(part) : part));

module.exports = {
  forbidden: [
    ...importsRunDown(places),
    {
      name: "has-a-place-in-the-layout",
      severity: "error",
      from: {},
      to: { path: "^core/", pathNot: places.map(within) },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    {
      name: "the-page-takes-only-types-from-the-server",
      severity: "error",
      from: { path: "^cli/dashboard/page/" },
      to: {
        path: "^(?:cli|core)/",
        pathNot: "^cli/dashboard/page/|^core/base/(?:words|usage-text|answers)\\.ts",
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "only-cli-knows-a-terminal",
      severity: "error",
      from: { path: "^core/" },
      to: { path: "^(?:tty|readline)$|node_modules/(?:chalk|cac|@clack|nanospinner)/" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
