import { expect, test } from "vitest";
import { policyFaults } from "../../../core/formats/tree/faults.js";
import { parseNodeText } from "../../../core/formats/tree/frontmatter.js";

const KEYS = "title: Api\nowners: [ada]\npaths: [api]\ndecisionLocksCode: true";
const fenced = (lines) => `---\n${lines}\n---\n\nBody\n`;
const CLEAN = fenced(KEYS);
const faultsIn = (text) => policyFaults(parseNodeText(text));

test.each([
  CLEAN,
  `\ufeff${CLEAN.replaceAll("\n", " \r\n")}`,
  CLEAN.replaceAll(": ", ":\t"),
  CLEAN.replace("true", "Yes").replace("owners", "OWNERS"),
  fenced("owners:\n\t- @ada\n\npaths: api # why\ndecisionlockscode: 'on'"),
  fenced(`${KEYS}\ntitle: Twice\ndescription: wrapped\nwithout an indent\nowner: Platform team`),
  `${CLEAN}\n---\nowners: [<you>]\n---\n`,
])("%j reads as a clean file does", (text) => {
  expect(parseNodeText(text).meta).toMatchObject({ owners: ["ada"], paths: ["api"], decisionLocksCode: true });
  expect(faultsIn(text)).toEqual([]);
});

test.each([
  ...["[a, b]", "[]", "[*]", '["*"]', "[@a]", '["@a"]', "[org/team]", "\n- a\n- b"].map((v) => fenced(`owners: ${v}`)),
  fenced("title: Auth: the plan\nothers: 2\nparts: 3\ndates: 4"),
  fenced("title: 2026\nreview:\n  paths: [a]\ndescription: |\n  owners: those who decide"),
  fenced('paths: [my docs, Bob’s, "a, b", app/(shop)/[id], "src/{a,b}/**", *.md, @scope/a]'),
  "# No frontmatter\n\nOwners: Ada and Bob\n\n---\n",
  "Owners: Ada and Bob\n",
  "---\n\nProse between rules.\n\n---\n",
  "# Nodes\n\nStart one like this:\n\n---\nowners: [a]\n---\n",
  "# Nodes\n\n```yaml\n---\nowners: [a]\n---\n```\n",
  "---\ntitle: Nodes\n---\n```yaml\n---\nowners: [a]\n---\n```\n",
  "---\ntitle: Never closed\n\nText\n",
])("%j has no fault", (text) => {
  expect(faultsIn(text)).toEqual([]);
});

test.each(
  [
    [`\n${CLEAN}`, 2, "does not start the file"],
    [` ${CLEAN}`, 1, "does not start the file"],
    [`\u200b${CLEAN}`, 1, "does not start the file"],
    [`<!-- Copyright\n2026 -->\n${CLEAN}`, 3, "does not start the file"],
    [`# Api\n\n${CLEAN}`, 3, "does not start the file"],
    [`\`\`\`markdown\n${CLEAN}\`\`\`\n`, 2, "does not start the file"],
    [CLEAN.replaceAll("\n", "\r"), 1, "CR alone"],
    ...["--", "----", "—", "---yaml"].map((fence) => [CLEAN.replace("---", fence), 1, "does not open with"]),
    [`${KEYS}\n---\n`, 1, "does not open with"],
    ['+++\nowners = ["ada"]\n+++\n', 1, "does not open with"],
    [fenced("owners = [ada]"), 1, "not `key: value`"],
    ["---\ntitle: Api\n---\nowners: [ada]\n---\n", 4, "after the closing"],
    [`---\ntitle: Added by a tool\n---\n${CLEAN}`, 4, "after the closing"],
    [`---\n${KEYS}\n\nBody\n`, 1, "no closing"],
    [`---\n${KEYS}\n--\n\nBody\n`, 1, "no closing"],
    [fenced("title: Api\n\nstray words\nowners: [ada]"), 1, "no closing"],
    ...["owners [ada]", "owners：[ada]", "“owners”: [ada]", "- owners: [ada]"].map((line) => [
      fenced(`title: Api\n${line}`),
      3,
      "not `key: value`",
    ]),
    [fenced("owners:\nada"), 3, "not `key: value`"],
    [fenced("paths:\n\u00a0\u00a0- api"), 3, "not `key: value`"],
    [fenced("title: Api\n\towners: [ada]"), 3, "is indented"],
    [fenced("paths:\n  - api\n  decisionLocksCode: true"), 4, "is indented"],
    [fenced(`${KEYS}\nOwners: [bob]`), 6, "more than once"],
    [fenced("owners: [“ada”]"), 2, "not a handle"],
    [fenced("paths: [api"), 2, "cannot be read as a list"],
    [fenced("decisionLocksCode: ture"), 2, "neither `true` nor `false`"],
    ...["owner", "onwers", "path", "decision_locks_code", "decisionLockCode"].map((key) => [
      fenced(`title: Api\n${key}: x`),
      3,
      "has no meaning",
    ]),
    [fenced("paths: [“api”]"), 2, "curly quotes"],
    [fenced("paths:\n  - web\n  - ‘api’"), 4, "curly quotes"],
    [fenced("paths: [`api`]"), 2, "backtick"],
    [fenced('paths: web, "api"'), 2, "quote"],
    [fenced("paths: [api\u200b]"), 2, "invisible"],
    ...["- api", "\n  -api", "\n  * api", "api]"].map((v) => [
      fenced(`paths: ${v}`),
      1 + v.split("\n").length,
      "stray",
    ]),
    [fenced("paths: [api; web]"), 2, "several paths"],
    [fenced("paths:\n  - api, web"), 3, "several paths"],
    [fenced("paths:\n  api\n  web"), 2, "several lines"],
  ].map(([text, line, cause]) => ({ text, line, cause })),
)("$text has a fault on line $line: $cause", ({ text, line, cause }) => {
  expect(faultsIn(text)).toContainEqual(expect.objectContaining({ line, message: expect.stringContaining(cause) }));
});
