/** Each row may import itself and the rows below it. */
const LAYERS = [
  "cli/",
  "core/index\\.ts",
  "core/ops/",
  "core/doctor/",
  "core/inbox/",
  "core/run/",
  "core/propose/",
  "core/fleet/",
  "core/(?:author|agents)/",
  "core/contract/",
  "core/select/",
  "core/trust/",
  "core/resolve/",
  "core/render/",
  "core/disk/",
  "core/(?:tree|manifest|lock|source)/",
  "core/github/",
  "core/tools/",
  "core/git/",
  "core/markdown/",
  "core/base/",
];

module.exports = {
  forbidden: [
    ...LAYERS.slice(1).map((layer, index) => ({
      name: "imports-run-down",
      severity: "error",
      from: { path: `^${layer}` },
      to: { path: LAYERS.slice(0, index + 1).map((above) => `^${above}`) },
    })),
    {
      name: "has-a-layer",
      severity: "error",
      from: {},
      to: { path: "^core/", pathNot: LAYERS.map((layer) => `^${layer}`) },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      // `completion` is in the command table that it reads. The table loads it lazily.
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"], pathNot: "^cli/commands/completion\\.ts" } },
    },
    {
      name: "the-page-takes-only-types-from-the-server",
      severity: "error",
      from: { path: "^cli/dashboard/page/" },
      to: {
        path: "^(?:cli|core)/",
        pathNot: "^cli/dashboard/page/|^core/base/(?:words|spending|answers)\\.ts",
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
