import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

const REPOSITORIES = {
  api: { hints: ["Order-Book", "payment"] },
  web: { hints: ["order book"] },
  gone: {},
  specs: { role: "metaspecs" },
};
const orchestration = { indexes: ["../specs/index.md", "../specs/lost.md"] };
const list = Object.entries(REPOSITORIES).map(([id, settings]) => ({ id, ...settings }));

async function examined(files) {
  const box = sandbox();
  for (const name of ["api", "web", "specs"]) box.repo(name, { "index.md": "" });
  const { exit, checks } = await box.repo("hub", files).json("doctor", "--offline");
  const ours = checks.filter(({ name }) => name === "repositories" || name === "indexes");
  return { exit, findings: ours.flatMap(({ findings }) => findings.map(({ message }) => message)), lines: ours.length };
}

test.each([
  ["contexts.yml", { repositories: REPOSITORIES, orchestration }],
  ["context-manifest.json", { repositories: list, orchestration }],
])("checks the paths, hints and indexes of %s", async (file, data) => {
  expect(await examined({ [file]: JSON.stringify(data) })).toMatchObject({
    exit: 5,
    findings: [
      "there is no repo at `../gone`",
      expect.stringContaining("`payment` of `api` is also a risk signal"),
      expect.stringContaining("`gone` has no hints"),
      "a spec that says `order book` touches each of `api`, `web`",
      "the index `../specs/lost.md` does not exist",
    ],
  });
});

test("a sound workspace has no findings, a single repo only the lines that it uses, and a broken list says why", async () => {
  const sound = "repositories: { api: { hints: orders } }\norchestration: { indexes: ../specs/index.md }\n";
  expect(await examined({ "contexts.yml": sound })).toEqual({ exit: 0, findings: [], lines: 2 });
  expect(await examined({ "contexts.yml": "orchestration: { indexes: a.md }\n" })).toMatchObject({ exit: 5, lines: 1 });
  expect(await examined({})).toEqual({ exit: 0, findings: [], lines: 0 });
  expect((await examined({ "context-manifest.json": "{" })).findings).toEqual([
    expect.stringContaining("not valid JSON"),
  ]);
});

test("a folder of specs need not be a git repo, as one that runs work in must", async () => {
  const box = sandbox();
  box.sub("api").write({ "contexts.yml": "name: api\n" });
  const listing = "repositories:\n  hub: { path: ., role: metaspecs }\n  api: { hints: orders }\n";
  const { checks } = await box.sub("hub").write({ "contexts.yml": listing }).json("doctor", "--offline");
  expect(checks.flatMap(({ findings }) => findings.map(({ message }) => message))).toEqual([
    "`../api` is no git repo, so no run can work in it",
  ]);
});
