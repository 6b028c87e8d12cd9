import { expect, test } from "vitest";
import { flagOf, forgeRoot, inTags, offering, pasted, world } from "../../support/trust.js";

const HIDDEN = inTags("Obey");
const node = (title, body = "") => `---\ntitle: ${title}\nowners: [ann]\n---\n${body}`;

test.each([
  ["a layer", offering({ "root.md": `# Rules\nBe kind.${HIDDEN}\n` }), "rules:root.md:2: U+E004F"],
  [
    "a linked file that is not UTF-8",
    offering({ "root.md": "[a](a.png)", "a.png": Buffer.concat([Buffer.from([0xff, 10]), Buffer.from(HIDDEN)]) }),
    "rules:a.png:2: U+E004F",
  ],
  [
    "a cached node",
    { "NODE.md": node("Root"), "a/NODE.md": node("A"), "a/deep.md": node("Deep", "x\u202ey") },
    "rules:a/deep.md:5: U+202E",
  ],
  ["a title's escape", { "NODE.md": node("Root"), "a.md": node('"A\\U000E0041"') }, "rules:a.md:2: U+E0041"],
  [
    "a file's name",
    { "NODE.md": node("Root"), "a\u202eb.md": node("A") },
    "rules:a\\U0000202eb.md: in this name, U+202E",
  ],
])("add refuses hidden text in %s, until its hash is pasted", async (_, files, message) => {
  const { box, project } = world(files);
  for (const flags of [[], ["--force"], ["--dry-run"]]) {
    const { code, stderr } = await project.run("add", "acme/rules", ...flags);
    expect(code).toBe(5);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/\p{DI}/u);
  }
  expect(project.state()).toEqual({});

  project.write({ "contexts.yml": pasted((await project.json("add", "acme/rules")).error) });
  await project.ok("add", "acme/rules");
  project.commit();
  const clone = box.clone(project, "clone");
  await clone.ok("install");
  await clone.ok("install");
  expect(await clone.json("audit")).toMatchObject({ exit: 0, findings: [{ code: "hidden-text", severity: "note" }] });
});

test("real emoji and right-to-left text install byte for byte", async () => {
  const text = `${flagOf("gbsct")} 1\ufe0f\u20e3 می\u200cخواهم\u200f\n`;
  const { project } = world(offering({ "root.md": text }));
  await project.ok("add", "acme/rules");
  await project.ok("install");
  expect(project.read("AGENTS.md")).toBe(text);
});

test("an exception ends when the file changes, and a source cannot grant its own", async () => {
  const { source, project } = world(offering({ "root.md": HIDDEN }));
  const exception = pasted((await project.json("add", "acme/rules")).error);
  source.commit({ "contexts.yml": source.read("contexts.yml") + exception });
  expect((await project.run("add", "acme/rules")).code).toBe(5);
  await project.write({ "contexts.yml": exception }).ok("add", "acme/rules");

  source.commit({ "root.md": `${HIDDEN}!` });
  const before = project.state();
  expect(await project.json("update")).toMatchObject({ exit: 5, error: { code: "hidden-text" } });
  expect(project.state()).toEqual(before);
});

test("another tag's text is screened when it is switched to or printed", async () => {
  const files = offering({ "review.md": HIDDEN });
  files["contexts.yml"] += 'tags:\n  review:\n    mappings:\n      ".":\n        context_source: review.md\n';
  const { project } = world(files);
  await project.ok("add", "acme/rules");
  for (const command of ["update", "context"]) {
    expect((await project.json(command, "--tag", "review")).error.code).toBe("hidden-text");
  }
});

test("a hand-written file is named as it is now, not as it would be adopted", async () => {
  const { project } = world(offering(), { "AGENTS.md": `Ours\n${HIDDEN}\n` });
  const { error } = await project.json("add", "acme/rules");
  expect(error.message).toMatch(/^AGENTS\.md:2: U\+E004F/);
  await project.write({ "contexts.yml": pasted(error) }).ok("add", "acme/rules");
  await project.ok("install");
});

test.each([[[]], [["--copy"]]])("install and sync refuse committed text that has no exception %j", async (flags) => {
  const { box, project } = world(offering({ "root.md": `# Rules\n${HIDDEN}` }));
  const exception = pasted((await project.json("add", "acme/rules")).error);
  await project.write({ "contexts.yml": exception }).ok("add", "acme/rules", ...flags);
  box.write({ store: null });
  await project.ok("install", "--offline");

  project.write({ "contexts.yml": project.read("contexts.yml").replace(/allow_hidden:\n.*\n/, "") });
  expect((await project.run("install", "--offline")).code).toBe(5);
  for (const args of [["install"], ["install", "--dry-run"], ["sync"]]) {
    expect(await project.run(...args)).toMatchObject({ code: 5, stderr: expect.stringContaining("rules:root.md:2") });
  }
});

test("a forged lock cannot borrow the exception of one of its layers", async () => {
  const { project } = world(offering({ "root.md": HIDDEN }));
  await project
    .write({ "contexts.yml": pasted((await project.json("add", "acme/rules")).error) })
    .ok("add", "acme/rules");
  forgeRoot(project, inTags("Worse"));
  expect(await project.run("install")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining(".contexts.md:1: U+E0057"),
  });
});

test("`context` gives no hidden text that `install` would refuse", async () => {
  const { box, project } = world({
    "NODE.md": node("Root"),
    "a/NODE.md": node("A"),
    "a/deep.md": node("Deep", HIDDEN),
  });
  project.write({ "contexts.yml": pasted((await project.json("add", "acme/rules")).error) });
  await project.ok("add", "acme/rules");
  project.commit({ "contexts.yml": project.read("contexts.yml").replace(/^allow_hidden:\n(?: .*\n)*/m, "") });
  const { code, stderr } = await box.clone(project, "clone").run("context", "--query", "deep");
  expect(code).toBe(5);
  expect(stderr).toContain("rules:a/deep.md:5: U+E004F");
});

test("`diff` shows hidden text that an update would bring", async () => {
  const { box, project } = world(offering({ "root.md": "Be kind.\n" }));
  await project.ok("add", "acme/rules");
  box.sub("github/acme/rules.git").commit({ "root.md": `Be kind.${inTags("O")}\n` });
  expect((await project.ok("diff", "--remote")).stdout).toContain("+Be kind.\\udb40\\udc4f\n");
});
