import { describe, expect, test } from "vitest";
import { ruleNodesOf } from "../../../core/contracts/context/codeowners-nodes.js";
import { governorsOf, nodeId, scopeOf } from "../../../core/contracts/context/governance.js";
import { findCodeowners } from "../../../core/formats/codeowners/file.js";

function open(host: "github" | "gitlab", text: string, prefix = ".") {
  const { nodes, governors, findings } = ruleNodesOf({ path: "CODEOWNERS", text, host }, prefix);
  return {
    /** `*` is among them if the file is open to all. */
    ownersOf: (file: string) =>
      governorsOf(governors, file)
        .flatMap(({ node }) => nodes.find(({ source, path }) => nodeId(source, path) === node)?.owners)
        .join(" "),
    patterns: governors
      .filter(({ rule }) => rule?.line)
      .map(scopeOf)
      .sort(),
    skipped: findings.map(({ line }) => line),
  };
}

describe("GitHub", () => {
  test.each([
    ["/docs/ @a", "docs/x/y.md", "a"],
    ["/docs/ @a", "src/docs/y.md", "*"],
    ["/docs/ @a", "Docs/y.md", "*"],
    ["/docs/ @a", "docs", "*"],
    ["/docs @a", "docs", "a"],
    ["/docs @a", "docs/x/y.md", "a"],
    ["docs/ @a", "src/docs/y.md", "a"],
    ["docs/* @a", "docs/y.md", "a"],
    ["docs/* @a", "docs/x/y.md", "*"],
    ["docs/* @a", "src/docs/y.md", "*"],
    ["**/logs @a", "build/logs/x/y", "a"],
    ["*.js @a", "src/.hidden.js", "a"],
    ["/* @a", "README.md", "a"],
    ["/my\\ docs/ @a", "my docs/y.md", "a"],
    ["/a\\[1\\]/ @a", "a[1]/y.md", "a"],
    ["*.js @a # not @b", "x.js", "a"],
    ["*.js\t@org/team  me@example.com", "x.js", "org/team me@example.com"],
    ["\ufeff*.js @a\r\n*.ts @b\r\n", "x.js", "a"],
    ["* @all", "x.js", "all *"],
    ["/src/deep/ @a\n*.js @b", "src/deep/x.js", "b"],
    ["*.js @b\n/src/ @a", "src/x.js", "a"],
    ["/src/ @a\n* @all", "src/x.js", "all *"],
    ["/apps/ @a\n/apps/free", "apps/free/x.js", "*"],
    ["/build @a\n/build/ @b", "build", "a"],
  ])("%j gives %s to %s", (text, file, owners) => {
    expect(open("github", text).ownersOf(file)).toBe(owners);
  });

  test("skips the lines that GitHub skips", () => {
    const { ownersOf, skipped } = open("github", "*.c @a\n!x.c @b\n*.[ch] @b\n\\#x.c @b\n*.c b\n# comment\n");
    expect(skipped).toEqual([2, 3, 4, 5]);
    expect(ownersOf("x.c")).toBe("a");
  });

  test("lists each pattern in gitignore syntax, but none that a later rule overrides", () => {
    const text = "/a/b/ @x\n*.md @x\n/a/ @y\n*.md @y\n/ui @y\nnpm/ @y\ndocs/* @y";
    expect(open("github", text).patterns).toEqual(["**/*.md", "**/npm/**", "/ui", "a/**", "docs/*"]);
  });

  test("gives a project in a folder the rules that reach it", () => {
    const text = "* @all\n/apps/ @apps\n/apps/*/db/ @db\n*.md @docs\n/other/ @other";
    const { ownersOf, patterns } = open("github", text, "apps/web");
    expect(patterns).toEqual(["**", "**/*.md", "db/**"]);
    expect(ownersOf("x.js")).toBe("apps");
    expect(ownersOf("db/x.js")).toBe("db");
    expect(ownersOf("db/x.md")).toBe("docs");
  });
});

describe("GitLab", () => {
  test.each([
    ["api/README.md @a", "src/api/README.md", "a"],
    ["/docs @a", "docs/y.md", "*"],
    ["docs/ @a", "src/docs/x/y.md", "a"],
    ["/docs/**/*.md @a", "docs/y.md", "a"],
    ["*.[ch] @a", "x.h", "a"],
    ["*.[!ch] @a", "x.h", "*"],
    ["\\#x.rb @a", "#x.rb", "a"],
    ["*.rb nobody @a/b/c @@maintainer # and @d", "x.rb", "a/b/c maintainer d"],
    ["* @all\n[Docs]\n*.md @a\n/x.md @b\n[More]\n*.md @c", "x.md", "all b c"],
    ["[Docs][2] @a\r\n*.md\r\n*.txt @b\r\n", "x.md", "a"],
    ["[Docs][2] @a\n*.md\n*.txt @b", "x.txt", "b"],
    ["[Docs] @a\n*.md\n[Other]\n[DOCS] @b\n/x.md", "x.md", "b"],
    ["^[Go]\n*.go @a", "x.go", "a *"],
    ["^[Go]\n*.go @a\n[go]", "x.go", "a"],
    ["*.rb @a\n!/config/\n/config/x.rb @b", "config/x.rb", "*"],
    ["[Ruby]\n*.rb @a\n!/config/\n[Config]\n/config/ @b", "config/x.rb", "b"],
  ])("%j gives %s to %s", (text, file, owners) => {
    expect(open("gitlab", text).ownersOf(file)).toBe(owners);
  });

  test("skips a heading that cannot be read", () => {
    expect(open("gitlab", "[Docs\n*.md @a").skipped).toEqual([1]);
  });
});

test.each<[Record<string, string>, string]>([
  [{ ".github/CODEOWNERS": "[A]", CODEOWNERS: "" }, ".github/CODEOWNERS github"],
  [{ CODEOWNERS: "[Dd]ocs/ @a", "docs/CODEOWNERS": "" }, "CODEOWNERS github"],
  [{ "docs/CODEOWNERS": "[Docs] @a\r\n", ".gitlab/CODEOWNERS": "" }, "docs/CODEOWNERS gitlab"],
  [{ ".gitlab/CODEOWNERS": "" }, ".gitlab/CODEOWNERS gitlab"],
  [{ CODEOWNERS: "", ".gitlab-ci.yml": "" }, "CODEOWNERS gitlab"],
  [{ CODEOWNERS: "", ".gitlab-ci.yml": "", ".github": "" }, "CODEOWNERS github"],
])("of %j, the file and its host are %s", (files, expected) => {
  const found = findCodeowners(
    (path) => files[path],
    (path) => path in files,
  );
  expect(`${found?.path} ${found?.host}`).toBe(expected);
});
