import { expect, test } from "vitest";
import { fileTreeOf } from "../../../core/work/script-tracing/file-tree.js";
import { traceCommands } from "../../../core/work/script-tracing/trace.js";

const PACKAGE = {
  scripts: { test: "npm run unit", unit: "sh api/check.sh", "check:a": "node tool.js", dev: "node api/code.js" },
  dependencies: {},
};
const MAKEFILE =
  "CHECK := api/check.sh\n.PHONY: test dev\ntest: unit\n\t@echo ok\nunit:\n\t@$(CHECK)\ndev:\n\tnode api/code.js\n";
const FILES = {
  "api/check.sh": '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\nnode --test api/code.test.js\n',
  "api/lib.sh": "# Not api/cli.js\n",
  "api/cli.js": "#!/usr/bin/env node\n",
  "api/code.js": "",
  "api/code.test.js": "",
  "api/package.json": JSON.stringify({ scripts: { verify: "./check.sh", t: "./check.sh" } }),
  "api/Makefile": "all:\n\t./check.sh\n",
  "api/deep/a.txt": "",
  "tool.js": "",
  "package.json": JSON.stringify(PACKAGE),
  Makefile: MAKEFILE,
  justfile: 'folder := "api"\ndev:\n  node api/code.js\ntest *flags:\n  cd {{folder}} && ./check.sh {{flags}}\n',
  "loop.sh": "#!/bin/sh\ncd api/..\n./loop.sh\n",
};

function trace(command) {
  const entries = Object.entries(FILES).map(([path, text]) => [
    `/${path}`,
    { isExecutable: text.startsWith("#!"), read: async () => text },
  ]);
  const link = ["/tools", { link: "api", isExecutable: false, read: async () => "api" }];
  return traceCommands(fileTreeOf(new Map([...entries, link])), [{ command, cwd: "/" }], ["/"]);
}

const started = async (command) => [...(await trace(command)).files].filter((path) => path.slice(1) in FILES).sort();

test.each([
  "./api/check.sh",
  "cd api && ./check.sh",
  "(cd api/deep; ../check.sh) > log 2>&1",
  "bash -o pipefail api/check.sh",
  "bash < api/check.sh",
  "cat api/check.sh | sh",
  "cat api/check.sh | timeout 60 /bin/sh",
  'eval "$(cat api/check.sh)"',
  'bash -ec "$(< api/check.sh)"',
  "find api -name check.sh -exec sh {} \\;",
  "find . -name 'ch*.sh' | xargs -n1 sh",
  "ls api/ch*.sh | xargs -I{} bash {}",
  "npm --prefix api run t",
  "timeout 60 ./api/check.sh",
  "env CI=1 api/check.sh",
  "env --chdir=api ./check.sh",
  "some-wrapper --flag -- sh api/check.sh",
  '"$PWD/api/check.sh"',
  '"$(git rev-parse --show-toplevel)"/api/check.sh',
  "S=api/check.sh; $S",
  "PATH=api:$PATH check.sh",
  `sh -ec 'cd api && bash -c "./check.sh now"'`,
  "if true; then api/check.sh; fi",
  'for one in api/ch*.sh; do sh "$one"; done',
  'test -z "$(api/check.sh)"',
  "tools/check.sh",
  "npm test",
  "npm t",
  "pnpm run unit",
  "yarn unit",
  "node --run unit",
  "npm --prefix api run verify",
  "cd api/deep && npm run verify",
  "pnpm -r verify",
  "npx concurrently npm:unit",
  "make",
  "make -j4 test",
  "make -C api",
  "cd api && make -f Makefile all",
  "just test",
])("`%s` starts the script and what that reads in", async (command) => {
  expect(await started(command)).toEqual(["/api/check.sh", "/api/lib.sh"]);
});

test.each([
  ["node --import ./tool.js api/code.js api/code.test.js", ["/api/code.js", "/tool.js"]],
  ["run-s 'check:*'", ["/tool.js"]],
  ["./loop.sh", ["/loop.sh"]],
  ["node --test api/code.test.js", []],
  ["node node_modules/.bin/jest api/code.test.js", []],
  ["npx vitest run api/code.test.js", []],
  ["npx eslint api/cli.js && shellcheck api/check.sh", []],
  ["test -f api/check.sh && grep -q x api/cli.js", []],
  [`node -e "require('./api/code.js')"`, []],
  ["cat tool.js | node", ["/tool.js"]],
  ["cat api/code.js | node tool.js", ["/tool.js"]],
  ["find api -name '*.sh' -exec shellcheck {} +", []],
  ["find api -name '*.test.js' | xargs node --test", []],
  ['test "$(cat api/code.js)" = ok', []],
  ["npm ci", []],
  ["yarn", []],
])("`%s` starts %j", async (command, files) => {
  expect(await started(command)).toEqual(files);
});

const withScripts = (scripts) => JSON.stringify({ ...PACKAGE, scripts: { ...PACKAGE.scripts, ...scripts } });

test.each([
  ["npm test", "package.json", withScripts({ unit: "true" }), true],
  ["npm test", "package.json", withScripts({ pretest: "true" }), true],
  ["npm ci", "package.json", withScripts({ postinstall: "true" }), true],
  ["npm test", "package.json", "", true],
  ["npm test", ".npmrc", "script-shell=true\n", true],
  ["npm test", ".npmrc", "fund=false\n", false],
  ["npm test", "package.json", withScripts({ dev: "true", more: "true" }), false],
  ["npm test", "package.json", JSON.stringify({ ...PACKAGE, dependencies: { a: "1" } }), false],
  ["make test", "Makefile", MAKEFILE.replace("test: unit", "test:"), true],
  ["make test", "Makefile", MAKEFILE.replace(".PHONY: test", ".PHONY:"), true],
  ["make test", "Makefile", `${MAKEFILE}SHELL := true\n`, true],
  ["make test", "Makefile", `${MAKEFILE}unit:\n\ttrue\n`, true],
  ["make", "Makefile", `first:\n\ttrue\n${MAKEFILE}`, true],
  ["make test", "Makefile", `${MAKEFILE}\n# Docs.\n.PHONY: docs\ndocs:\n\ttrue\n`, false],
])("under `%s`, a `%s` of %j changes what starts: %s", async (command, file, text, differs) => {
  const parts = (await trace(command)).parts.get(`/${file}`);
  expect(parts.some((part) => part(FILES[file] ?? "") !== part(text))).toBe(differs);
});

test.each([
  ["make test", "/GNUmakefile"],
  ["cd api/deep && npm run verify", "/api/deep/package.json"],
  ["tools/check.sh", "/tools"],
])("`%s` can be turned aside at `%s`", async (command, path) => {
  expect((await trace(command)).files).toContain(path);
});
