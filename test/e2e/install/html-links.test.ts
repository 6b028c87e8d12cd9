import { expect, test } from "vitest";
import { renderSource } from "../../../core/install/render/source.js";
import { memorySnapshot } from "../../support/memory-snapshot.js";
import { edit, proposed, withSource } from "../../support/proposals.js";
import { sandbox } from "../../support/sandbox.js";
import { offering } from "../../support/team-project.js";
import { node } from "../../support/trees.js";

const RULES = [
  '<a href="/Q&amp;A.md?a=1&amp;b=2#top">Answers</a> and <a href="https://example.com/">the web</a>',
  `<picture><source srcset="img/a.png, img/a%20b.png 2x"><img src='img/it&#39;s.png'></picture>`,
  "[Answers](<./Q&A.md>)\n",
].join("\n\n");
const FILES = {
  "contexts.yml": offering({ pay: "rules.md" }),
  "rules.md": RULES,
  "Q&A.md": "<img src=img/deep.png>\n",
  ...Object.fromEntries(["a", "a b", "it's", "deep"].map((name) => [`img/${name}.png`, name])),
};
const COPIES = "../.contexts/files/kb";

test("links and images lead to copies, in layers and in the copies themselves", async () => {
  const { project } = await withSource(FILES);
  expect(project.read("pay/AGENTS.md").split("\n\n").slice(0, 2)).toEqual([
    `<a href="${COPIES}/Q%26A.md?a=1&amp;b=2#top">Answers</a> and <a href="https://example.com/">the web</a>`,
    `<picture><source srcset="${COPIES}/img/a.png, ${COPIES}/img/a%20b.png 2x"><img src='${COPIES}/img/it%27s.png'></picture>`,
  ]);
  expect(project.read(".contexts/files/kb/img/it's.png")).toBe("it's");
  expect(project.read(".contexts/files/kb/Q&A.md")).toBe("<img src=../../cache/kb/img/deep.png>\n");
  expect(project.read(".contexts/cache/kb/img/deep.png")).toBe("deep");
});

test("rendering 2 leaves HTML alone, whichever rendering read the source first", async () => {
  const material = { name: "kb", snapshot: memorySnapshot(FILES), tree: undefined, home: undefined };
  const recipes = new Map([["pay", { layers: [{ source: "kb", path: "rules.md" }], linkAs: [] }]]);
  for (const rendering of [2, 3, 2]) {
    const rendered = await renderSource(material, recipes, rendering);
    const { linked, cached } = rendered;
    expect(linked.size).toBe(rendering === 2 ? 1 : 4);
    expect(cached.size).toBe(rendering === 2 ? 0 : 1);
    if (rendering === 3) continue;
    expect(rendered.layer("pay", "rules.md").toString()).toBe(RULES.replace("<./Q&A.md>", `${COPIES}/Q&A.md`));
    expect(linked.get("Q&A.md").toString()).toBe(FILES["Q&A.md"]);
  }
});

test("`propose` gives back the source's spelling, and aims a new link at the source's file", async () => {
  const { source, project } = await withSource(FILES);
  edit(project, "pay/AGENTS.md", "the web", "the site");
  edit(project, "pay/AGENTS.md", "</picture>", `</picture><img src="${COPIES}/Q&A.md">`);
  await project.ok("propose");
  expect(proposed(source)).toEqual({
    "rules.md": RULES.replace("the web", "the site").replace("</picture>", '</picture><img src="Q%26A.md">'),
  });
});

test("`verify` finds a dead one, and `--fix` follows a rename", async () => {
  const root = (image) => node({ title: "Root", owners: "[ada]" }, `<img alt="Logo" src="./${image}">`);
  const tree = sandbox().repo("tree", { "NODE.md": root("logo.png"), "logo.png": "logo" });
  tree.git("mv", "logo.png", "our logo.png");
  expect(await tree.json("verify")).toMatchObject({ exit: 5, findings: [{ code: "dead-link", line: 6 }] });
  await tree.ok("verify", "--fix");
  expect(tree.read("NODE.md")).toBe(root("our%20logo.png"));
});

test("`import` aims them from the folder where the text will be read", async () => {
  const box = sandbox();
  const project = box.repo("project", { ".github/copilot-instructions.md": '<img src="../a.png">\n', "a.png": "a" });
  await project.ok("import", "--to", "../tree");
  expect(box.read("tree/NODE.md")).toMatch(/linksFrom: project\n[^]*<img src="a.png">/);
});
