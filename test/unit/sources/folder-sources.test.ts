import { expect, test } from "vitest";
import { sourceSandbox } from "../../support/sources.js";

const UNSAFE = { error: "unsafe-path" };

test("a checkout offers its working tree with LF, less ignored, deleted and installed files", async () => {
  const box = sourceSandbox();
  const repo = box.repo("repo", { ".gitignore": "mine.md\n", "a.md": "A", "gone.md": "", ".contexts/files/x": "" });
  repo.write({ "gone.md": null, "mine.md": "personal", "new é.md": "one\r\ntwo\r\n" });
  box.repo("repo/nested", { "b.md": "B" });
  expect(await box.texts({ url: "./repo" })).toEqual({
    ".gitignore": "mine.md\n",
    "a.md": "A",
    "new é.md": "one\ntwo\n",
  });
});

test("a folder outside a checkout, or ignored as a whole, is walked", async () => {
  const box = sourceSandbox();
  const files = { "a/b.md": "B", "node_modules/x.md": "", ".contexts/x": "" };
  box.sub("plain").write(files);
  const repo = box.repo("repo", { ".gitignore": "vendor/\n*.local.md\n" });
  repo.write({ "notes/me.local.md": "personal" }).sub("vendor/source").write(files);
  expect(await box.texts({ url: "./plain" })).toEqual({ "a/b.md": "B" });
  expect(await box.texts({ url: "./repo/vendor/source" })).toEqual({ "a/b.md": "B" });
  expect(await box.texts({ url: "./repo/notes" })).toEqual({});
});

test("no symlink reaches outside the folder, into `.git`, or to an ignored file", async () => {
  const box = sourceSandbox().write({ "outside/x.md": "secret" });
  box.repo("repo", { ".gitignore": "mine.md", "a.md": "A", "swapped/x.md": "" }).write({
    "mine.md": "personal",
    swapped: { link: "../outside" },
    "good.md": { link: "a.md" },
    "out.md": { link: "../outside/x.md" },
    "git.md": { link: ".git/config" },
    "personal.md": { link: "mine.md" },
    "loop.md": { link: "loop.md" },
  });
  expect(await box.texts({ url: "./repo" })).toMatchObject({
    "good.md": "A",
    "swapped/x.md": UNSAFE,
    "out.md": UNSAFE,
    "git.md": UNSAFE,
    "personal.md": UNSAFE,
    "loop.md": UNSAFE,
  });
  await expect(box.texts({ url: "./repo", path: "swapped" })).rejects.toMatchObject({ code: "unsafe-path" });
});

test("refuses what is absent or too large", async () => {
  const box = sourceSandbox().write({ "source/big.md": "x".repeat(5 << 20) });
  expect(await box.texts({ url: "./source" })).toEqual({ "big.md": { error: "too-large" } });
  await expect(box.texts({ url: "./source", path: "absent" })).rejects.toMatchObject({ code: "invalid-source" });
  await expect(box.texts({ url: "./absent" })).rejects.toMatchObject({ code: "unreachable" });
});
