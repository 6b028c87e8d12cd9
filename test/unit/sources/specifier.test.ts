import { expect, test } from "vitest";
import { defaultName, parseLocation, splitSpecifier, withoutCredentials } from "../../../core/sources/specifier.js";
import { sourceSandbox } from "../../support/sources.js";

test.each([".", "..", "./a/b", "../a", "/a:b", "contexts", "a/b/c", ".agents/x", "my team/x", "a/..", "C:/a"])(
  "`%s` is a folder",
  (path) => expect(parseLocation(path)).toEqual({ kind: "folder", path }),
);

test.each(["git@host:a/b.git", "ssh://git@host:22/a", "git://host/a", "file:///a b", "https://host/a/b/tree/c.git"])(
  "`%s` is a git URL as written",
  (url) => expect(parseLocation(url)).toEqual({ kind: "git", url, fetchUrl: url }),
);

test.each([
  ["acme/next.js", "https://github.com/acme/next.js.git", undefined],
  ["acme/x.git", "https://github.com/acme/x.git", undefined],
  ["https://tok@ghe.test/a/b/tree/feat/x/caf%C3%A9%/?tab=1", "https://ghe.test/a/b.git", "feat/x/café%"],
  ["https://gitlab.com/a/b/c/-/tree/main/docs?ref_type=heads", "https://gitlab.com/a/b/c.git", "main/docs"],
])("`%s` is `%s`", (written, url, treePath) => {
  const location = parseLocation(written);
  expect(location.url).toEqual(url);
  expect(location.treePath).toEqual(treePath);
});

test.each(["", "-x", "ssh://-x/a", "git@-x:a", "ext::x", "FD::3", "a/b\n", "https://me:s3cret/x@host/a"])(
  "%j is refused without being quoted",
  (url) => {
    const refusal = { code: "invalid-source", message: expect.not.stringContaining("s3cret") };
    expect(() => parseLocation(url)).toThrow(expect.objectContaining(refusal));
  },
);

test.each([
  ["https://token@host/a@b", "https://host/a@b"],
  ["HTTP://me:p@ss@host:8/a", "HTTP://host:8/a"],
  ["ssh://git:pw@host/a", "ssh://git@host/a"],
  ["ssh://git@host:22/a@b", "ssh://git@host:22/a@b"],
  ["git@host:a", "git@host:a"],
])("`%s` is stored as `%s`", (url, safe) => expect(withoutCredentials(url)).toBe(safe));

test("a URL too long to match quickly is refused", () => {
  expect(() => parseLocation("/tree/../-/tree/".repeat(1000))).toThrow(/longer than 8192/);
});

test("splits what is typed, and makes folders relative to the project", () => {
  const box = sourceSandbox().write({ "project/src/acme/local/x": "", "project/c#/x": "", "home/mine/x": "" });
  const split = (typed) => splitSpecifier(typed, box.path("project/src"), box.path("project"));
  expect(split("acme/remote#^1.2.0")).toEqual({ url: "acme/remote", wanted: "^1.2.0" });
  expect(split("acme/local#main")).toEqual({ url: "./src/acme/local", wanted: "main" });
  expect(split("https://token@host/a#")).toEqual({ url: "https://token@host/a" });
  expect(["..", "../c#", "~/mine"].map((typed) => split(typed).url)).toEqual([".", "./c#", "../home/mine"]);
  expect(() => split("./absent")).toThrow("there is no folder `./absent`");
});

test.each([
  ["acme/Agent-Contexts", undefined, "agent-contexts"],
  ["git@host:repo.git", undefined, "repo"],
  ["https://token@host/a/b/tree/main/x", undefined, "b"],
  ["acme/contexts", "teams/backend/", "backend"],
  ["../Équipe docs/.git", undefined, "equipe-docs"],
  ["./2024", undefined, "source-2024"],
  [".", undefined, "source"],
])("`%s` with path %s is named `%s`", (url, path, name) => expect(defaultName(url, path)).toBe(name));

test("a well-known host needs no scheme", () => {
  expect(splitSpecifier("github.com/o/r#v1", "/", "/")).toEqual({ url: "https://github.com/o/r", wanted: "v1" });
});

test.each([
  ["o/r@v1", "`'o/r#v1'`"],
  ["git.acme.test/o/r", "`https://git.acme.test/o/r`"],
  ["https://tok@github.com/o/r/blob/main/teams/a/contexts.yml#L3", "`https://github.com/o/r/tree/main/teams/a`"],
  ["gitlab.com/o/g/r/-/blob/main/NODE.md?ref_type=heads", "`https://gitlab.com/o/g/r/-/tree/main`"],
])("`%s` gets a hint that names %s", (typed, form) => {
  const refusal = { code: "invalid-source", hint: expect.stringContaining(form) };
  expect(() => splitSpecifier(typed, "/", "/")).toThrow(expect.objectContaining(refusal));
});
