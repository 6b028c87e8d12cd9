import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { targetOutputs } from "../../../core/formats/lock/lock.js";
import { parseLock } from "../../../core/formats/lock/parse.js";
import { gitUntilConflict, unmergedIn } from "../../support/git-operations.js";
import { attempt, contexts } from "../../support/library.js";
import { printCoverage, quickOrLong, SEED } from "../../support/long-form.js";
import { sourceSandbox } from "../../support/sources.js";
import { MINE, offering, TEAM_FILES } from "../../support/team-project.js";

const FOLDERS = [".", "api", "web"];
const REVIEW = 'tags:\n  review:\n    mappings:\n      ".": { context_source: review.md }\n';
const SOURCE = { ...TEAM_FILES, "root.md": "See [a](a.md).\n", "a.md": "See [b](b.md).\n", "b.md": "B\n" };
const REFUSALS = ["edited", "no-lock", "usage", "unknown-tag", "lock-mismatch", "conflicted-lock", "invalid-manifest"];
const BLOCK = /<!-- contexts:begin[^]*<!-- contexts:end -->\n/;

const { boolean, constant, constantFrom, record, subarray, tuple } = fc;
const name = constantFrom("one", "two");
const force = constantFrom(false, false, true);
const command = (word, options) => record({ command: constant(word), options: record(options) });
const handEdit = record({
  edit: fc.oneof(
    tuple(constantFrom(...FOLDERS), constantFrom("AGENTS.md", "CLAUDE.md")).map((parts) => parts.join("/")),
    constantFrom("api/GEMINI.md", ".contexts/cache/one/b.md", ".contexts/files/one/a.md"),
  ),
  where: constantFrom("before", "inside", "after", "after"),
  // Many editors save by renaming a new file over the link.
  replacesLink: boolean(),
});
const addition = command("add", { source: name.map((repo) => `acme/${repo}`), force });
const change = fc.oneof(
  { arbitrary: addition, weight: 2 },
  { arbitrary: handEdit, weight: 3 },
  command("remove", { only: tuple(constantFrom("one", "two", "api")), force }),
  command("update", { force }),
  command("update", { tag: constantFrom("review", "default"), force }),
  command("sync", { force }),
  command("install", { force }),
  command("reset", { force, keep: boolean() }),
  record({ upstream: name, maps: subarray(FOLDERS.slice(1)), file: constantFrom("root.md", "api.md", "a.md", "b.md") }),
  record({ rename: constantFrom("api", "web") }),
);
const side = fc.array(change, { minLength: 1, maxLength: 2 });
const divergence = record({ join: constantFrom("merge", "rebase"), sides: tuple(side, side) });
const step = fc.oneof({ arbitrary: change, weight: 10 }, divergence, record({ branch: constantFrom("main", "other") }));
const steps = fc.array(step, { minLength: 3, maxLength: 6, size: "max" });
const history = tuple(
  subarray(["AGENTS.md", "api/CLAUDE.md"]),
  fc.array(handEdit, { maxLength: 2 }),
  addition,
  steps,
  divergence,
  steps,
);

const without = (state, pattern) => Object.fromEntries(Object.entries(state).filter(([file]) => !pattern.test(file)));

/** The user's lines, wherever a person would find them. */
function userLines(state) {
  const texts = Object.values(without(state, /^\.contexts\/journal|^contexts\.lock/));
  return [...new Set(JSON.stringify(texts).match(/User line \d+\./g))];
}

function editByHand(project, { edit, where, replacesLink }, line) {
  const exists = fs.existsSync(project.path(edit));
  if (!exists && edit.startsWith(".contexts/")) return;
  const lines = exists ? project.read(edit).split(/(?<=\n)/) : [];
  const at = { before: 0, inside: lines.length >> 1, after: lines.length }[where];
  const text = lines.toSpliced(at, 0, `${line}\n`).join("");
  if (replacesLink || !exists || edit.startsWith(".contexts/")) project.write({ [edit]: null });
  project.write({ [edit]: text });
}

/** A block may lie anywhere in its file. */
function withBlocksApart(state) {
  const apart = (is) =>
    typeof is === "string" && BLOCK.test(is) ? [BLOCK.exec(is)[0], is.replace(BLOCK, "").match(/.+/g)] : is;
  return Object.fromEntries(Object.entries(state).map(([file, is]) => [file, apart(is)]));
}

/** Holds a project whose `status` is clean against one that has the same lock and nothing installed. */
async function expectFreshIfClean(box, project, kept, tally) {
  const status = await contexts.status({ cwd: project.root }).catch((error) => {
    expect(REFUSALS, error.stack).toContain(error.code);
  });
  if (!status || !contexts.isClean(status)) return;
  tally.clean++;
  const state = project.state();
  const fresh = box.write({ fresh: null }).sub("fresh");
  for (const [file, is] of Object.entries(without(state, /^\.contexts\//))) {
    if (is === "(folder)") fresh.sub(file);
    else fresh.write({ [file]: is });
  }
  const { settings, targets } = parseLock(state["contexts.lock"], project.root);
  for (const { kind, path } of [...targets].flatMap((target) => targetOutputs(settings, ...target))) {
    fresh.write({ [path]: kind === "block" ? state[path].replace(BLOCK, "") : null });
  }
  await contexts.install({ cwd: fresh.root });
  for (const file of kept) if (!fresh.has(file)) delete state[file];
  // A cache may be absent, and that of another branch may linger, out of git's and the agents' sight.
  const both = Object.keys(JSON.parse(state["contexts.lock"]).sources).filter(
    (source) => state[`.contexts/cache/${source}`],
  );
  const disposable = new RegExp(`^\\.contexts/(?:journal|backups|cache(?!/(?:${both.join("|")})/))`);
  expect(withBlocksApart(without(state, disposable))).toEqual(withBlocksApart(without(fresh.state(), disposable)));
}

async function runCommand(project, { command: word, options }, tally) {
  const before = project.state();
  const { error } = await attempt(project, word, options);
  tally[error ? "refused" : "applied"]++;
  if (error) {
    expect(REFUSALS, error.stack).toContain(error.code);
    expect(project.state()).toEqual(before);
    return false;
  }
  expect(userLines(project.state())).toEqual(expect.arrayContaining(userLines(before)));
  const { writes } = await attempt(project, word, options);
  expect(writes.filter((call) => !/\.turn|^rm\w* \.contexts(?:\/stage)?$/.test(call))).toEqual([]);
  return true;
}

/** Joins `topic` as a person would, who settles each conflict with `update` and gives up where that refuses. */
async function joinTopic(project, join, run, tally) {
  gitUntilConflict(project, join, "topic");
  for (let unmerged = unmergedIn(project); unmerged.length > 0; unmerged = unmergedIn(project)) {
    if (unmerged.includes("contexts.yml") || !(await run({ command: "update", options: {} }))) {
      project.git(join, "--abort");
      return;
    }
    tally.settled++;
    project.git("add", "-A");
    gitUntilConflict(project, "-c", "core.editor=true", join, "--continue");
  }
}

test.each(["symlink", "copy"])(
  "in %s mode, no history loses text, fools `status`, or needs a second run",
  async (mode) => {
    const box = sourceSandbox();
    const tally = { histories: 0, steps: 0, applied: 0, refused: 0, clean: 0, joins: 0, settled: 0 };
    const sources = { one: box.github("acme/one", SOURCE), two: box.github("acme/two", SOURCE) };
    const start = { one: sources.one.git("rev-parse", "HEAD"), two: sources.two.git("rev-parse", "HEAD") };

    async function play([ownFiles, ...rest]) {
      tally.histories++;
      for (const [repo, commit] of Object.entries(start)) sources[repo].git("reset", "-q", "--hard", commit);
      const files = { "api/main.c": "", "web/main.c": "", ...Object.fromEntries(ownFiles.map((file) => [file, MINE])) };
      const project = box.write({ project: null }).repo("project", files);
      project.git("branch", "other");
      // `reset --keep` leaves the files that the text links to, and they are ours no longer.
      const kept = [];
      const run = (next) =>
        runCommand(project, { ...next, options: { ...next.options, copy: mode === "copy" } }, tally);

      async function diverge({ join, sides }) {
        tally.joins++;
        project.commit();
        for (const [index, checkout] of [["-B", "topic"], ["-"]].entries()) {
          project.git("checkout", "-q", ...checkout);
          for (const next of sides[index]) await take(next);
          // Each side ends with an `update`, so that the two often meet in one output.
          await take({ upstream: index === 0 ? "one" : "two", maps: ["api"], file: "root.md" });
          await run({ command: "update", options: {} });
          project.commit();
        }
        await joinTopic(project, join, run, tally);
        // Git merges one side's new pin with the other's new tag cleanly, and only the source shows that they disagree.
        if (!(await run({ command: "sync", options: {} }))) await run({ command: "sync", options: { force: true } });
      }

      async function take(next) {
        const number = tally.steps++;
        if (next.edit) editByHand(project, next, `User line ${number}.`);
        else if (next.upstream) {
          const mappings = { ".": "root.md", ...Object.fromEntries(next.maps.map((folder) => [folder, "api.md"])) };
          sources[next.upstream].append(next.file, `Upstream line ${number}.\n`);
          sources[next.upstream].commit({ "contexts.yml": offering(mappings, REVIEW) });
        } else if (next.rename) {
          if (project.has(next.rename)) fs.renameSync(project.path(next.rename), project.path(`moved${number}`));
        } else if (next.branch) {
          project.commit();
          project.git("checkout", "-q", next.branch);
        } else await (next.join ? diverge(next) : run(next));
        if (next.options?.keep) {
          kept.push(...Object.keys(project.state()).filter((file) => file.startsWith(".contexts/files")));
        }
        if (!next.upstream) await expectFreshIfClean(box, project, kept, tally);
      }

      for (const next of rest.flat()) await take(next);
    }
    // Shrinking replays whole histories, which only the long run has time for.
    await fc.assert(fc.asyncProperty(history, play), {
      seed: SEED,
      numRuns: quickOrLong(2, 40),
      endOnFailure: true,
    });
    expect(
      Math.min(tally.applied, tally.refused, tally.clean, quickOrLong(tally.joins, tally.settled)),
    ).toBeGreaterThan(0);
    printCoverage(`${mode}: ${JSON.stringify(tally)}`);
  },
);
