import { expect, test } from "vitest";
import { findMentions } from "../../../core/authoring/stale/mentions.js";
import { definitionsOf } from "../../../core/formats/scripts/definitions.js";

const claimsIn = (text) =>
  findMentions(text)
    .filter(({ isClaim }) => isClaim)
    .map(({ start, end }) => text.slice(start, end));
const invocationsIn = (text) => findMentions(text).flatMap((one) => (one.kind === "command" ? one.invocation : []));

test.each([
  ["Routes are in `src/routes.ts:12` and src/api/users.ts.", ["src/routes.ts", "src/api/users.ts"]],
  ["Read [`the/guide.md`](docs/guide.md#top) and @docs/style.md", ["docs/guide.md#top", "@docs/style.md"]],
  ["```sh\n$ ./scripts/setup.sh --out tmp/log.txt\nnode tools/run.js\n```", ["./scripts/setup.sh", "tools/run.js"]],
  ["- Run:\r\n\t```sh\r\n\tnpm run \\\r\n\t  lint\r\n\t```\r\n", ["lint"]],
  ["Run `CI=1 make -j 4 docs lint`.", ["docs", "lint"]],
])("%j claims %j", (text, claims) => {
  expect(claimsIn(text)).toEqual(claims);
});

test.each([
  "Tests mirror the code, e.g. `tests/users.py`.",
  "Create `docs/plan.md` first.",
  "`src/db.js` was removed.",
  "See `docs/rules.md` in that repo.",
  "Edit `src/path/to/file.ts`, `src/<name>.ts`, `src/**/*.ts`, `src/{a,b}.ts` or `src/MyWidget.tsx`.",
  "Ask @ada about @scope/package, read/write and https://example.com/docs/index.md.",
  "Run `npm run <script>`, `pnpm install`, `pnpm exec tsc`, `make -f ci.mk all` or `npm run lint --if-present`.",
  "```\nmake sure that it builds\n```",
  "```ts\nimport { db } from './src/db.ts';\n```",
  "<!-- `src/db.ts` -->",
])("%j claims nothing", (text) => {
  expect(claimsIn(text)).toEqual([]);
});

test.each([
  ["`pnpm --filter web run dev`", { runner: "npm", name: "dev", workspace: "web" }],
  ["`pnpm -w lint --filter web`", { name: "lint", mayBeProgram: true }],
  ["`npm run build -w web`", { name: "build", workspace: "web" }],
  ["`yarn workspace web test`", { name: "test", workspace: "web" }],
  ["`npm --prefix=web run build`", { name: "build", folder: "web" }],
  ["`cd apps && make -C web docs V=1`", { runner: "make", name: "docs", folder: "apps/web" }],
  ["```sh\ncd web\npnpm dev\n```", { name: "dev", folder: "web" }],
  ["`just db migrate`", { runner: "just", name: "db", rest: ["migrate"] }],
  ["`task docs:serve -- --open`", { runner: "task", name: "docs:serve" }],
])("%j runs %j", (text, invocation) => {
  expect(invocationsIn(text)).toMatchObject([invocation]);
});

test("a path after `cd` starts at that folder", () => {
  expect(findMentions("`cd web && node ./tools/run.js`")).toMatchObject([{ path: "web/tools/run.js" }]);
});

test("an entry of a drawing is a path from its top", () => {
  const drawing = "```\napp/\n├── src/\n│   └── db.ts  # Storage\n└── index.html\n```";
  expect(findMentions(drawing)).toMatchObject([{ path: "src/" }, { path: "src/db.ts" }, { path: "index.html" }]);
});

test.each([
  ["make", "\ufeffA := b:c\r\nlint fmt: deps\r\n\tx\r\ntest-%:\r\n\ty\r\n", ["lint", "fmt", "test-*"]],
  ["make", "ifdef CI\nci:\n\tx\nendif\n$(TOOLS):\n\ty\n", ["ci", "*"]],
  ["just", "set quiet := true\nalias b := build\n[private]\n@build mode='dev':\n  x\n", ["b", "build"]],
  ["task", "tasks:\n  build:\n    aliases: [b]\n  lint: x\n", ["build", "b", "lint"]],
] as const)("%s defines in %j the names %j", (runner, text, names) => {
  expect([...definitionsOf(runner, text).scripts.keys()]).toEqual(names);
});
