/** A stack's commands as they run from the project's root. */
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import type { Stack } from "./stacks.js";

/** What generators add that no agent may write, or that must not be moved. */
const TOOL_FILES = ".agents .claude .codex .cursor .gemini .github .husky .mcp.json .vscode/mcp.json";
const LEFT_OUT = `.git node_modules ${DEFAULT_LINK_NAMES.join(" ")} ${TOOL_FILES}`;

/** Generators refuse a folder that holds our links, or would write through them, so they run elsewhere. */
export function scaffoldScript({ side, scaffold, setUp, marker }: Stack): string {
  const steps = [
    `test ! -e ${side}/${marker}`,
    'root=$PWD && new=$(mktemp -d) && cd "$new"',
    ...scaffold,
    `cd ${side} && rm -rf ${LEFT_OUT}`,
    `(echo; cat "$root/${side}/.gitignore") >> .gitignore`,
    `cp -R . "$root/${side}" && cd "$root/${side}" && rm -rf "$new"`,
    setUp,
  ];
  return `(\n  ${steps.join(" &&\n  ")}\n) < /dev/null`;
}

/** A side that has no scaffold yet has nothing to fail. */
export function testCommand({ side, marker, test }: Stack): string {
  return `test ! -f ${side}/${marker} || (cd ${side} && ${test})`;
}

/** `check` goes by the base's ignore rules, so the packages that the first task installs must be ignored before it. */
export function ignoreFile({ ignored }: Stack): string {
  return `${[...ignored, ".env"].join("\n")}\n`;
}
