import { expect, test } from "vitest";
import { readItems } from "../../../core/formats/items/read-items.js";
import { snapshotOfBlobs } from "../../../core/sources/git-snapshot.js";
import { named } from "../../support/read-items.js";

test("in a commit, symlinks to folders lead to skills, and one that dangles is named", async () => {
  const links = { skills: "store/all", "store/all/a": "../a/", "other/skills/b": "../../gone" };
  const contents: Record<string, string> = { ...links, "store/a/SKILL.md": named("a") };
  const files = Object.keys(contents).map((path) => ({ path, id: path, isLink: path in links, isExecutable: false }));
  const snapshot = snapshotOfBlobs(
    new Map(files.map((file) => [file.path, file])),
    async (wanted) => new Map(wanted.map(({ id }) => [id, Buffer.from(contents[id] ?? "")])),
  );
  expect(await readItems(snapshot, { source: "acme" })).toMatchObject({
    items: [{ name: "a", path: "store/a/SKILL.md" }],
    notes: [expect.stringContaining("`acme:other/skills/b` is a symlink")],
  });
});
