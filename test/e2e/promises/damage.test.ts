import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { contexts } from "../../support/library.js";
import { printCoverage, quickOrLong } from "../../support/long-form.js";
import { sourceSandbox } from "../../support/sources.js";
import { withoutText } from "../../support/team-project.js";

const TREE = { "NODE.md": "# Shop\n", "pay/NODE.md": "# Pay\n", "pay/refunds.md": "# Refunds\n\nWithin a week.\n" };
const DAMAGES = {
  deleted: () => null,
  "cut in half": (bytes) => bytes.subarray(0, bytes.length >> 1),
  ...quickOrLong({}, { emptied: () => "" }),
};

async function installedTree() {
  const box = sourceSandbox();
  box.github("acme/tree", { ...TREE, "contexts.yml": 'version: "1"\n' });
  const project = box.repo("project");
  await contexts.add({ cwd: project.root, source: "acme/tree" });
  project.commit();
  return { box, project, cwd: project.root, whole: project.state() };
}

function harm(folder, file, damage) {
  const content = damage(fs.readFileSync(folder.path(file)));
  folder.write({ [file]: null }).write({ [file]: content });
  return content;
}

describe.each(Object.entries(DAMAGES))("a file that is %s", (how, damage) => {
  test("in the store is fetched or computed again", async () => {
    const { box, project, cwd, whole } = await installedTree();
    const store = box.sub("store");
    const files = Object.keys(store.state()).filter((file) => fs.statSync(store.path(file)).isFile());
    expect(files.join()).toMatch(/\.pack.*memo/);
    fs.cpSync(store.root, box.path("sound"), { recursive: true });
    for (const file of files) {
      fs.cpSync(box.write({ store: null }).path("sound"), store.root, { recursive: true });
      harm(store, file, damage);
      for (const offline of [false, true]) {
        withoutText(project);
        await contexts.install({ cwd, offline });
        await contexts.update({ cwd, offline });
        expect(project.state(), file).toEqual(whole);
      }
    }
    printCoverage(`store: ${files.length} files ${how}`);
  });

  test("in the ignored part of `.contexts/` is repaired, and a changed node is backed up", async () => {
    const { project, cwd, whole } = await installedTree();
    const files = project.git("ls-files", "--others", "--ignored", "--exclude-standard").split("\n");
    expect(files.join()).toMatch(/cache.*journal/);
    for (const file of files) {
      const left = harm(project, file, damage);
      await contexts.install({ cwd });
      if (left !== null && file.includes("/cache/tree/")) {
        expect(project.read(`${file.replace(".contexts", ".contexts/backups")}.bak`)).toBe(left.toString());
        project.write({ ".contexts/backups": null });
      }
      expect(project.state(), file).toEqual(whole);
    }
    printCoverage(`.contexts: ${files.length} files ${how}`);
  });
});
