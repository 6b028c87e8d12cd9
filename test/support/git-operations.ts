/** A project with three sources, and the ways in which git joins two changes to it. */

import { contexts } from "./library.js";
import { quickOrLong } from "./long-form.js";
import type { Files, Folder } from "./sandbox.js";
import { sourceSandbox } from "./sources.js";
import { offering } from "./team-project.js";

interface Layout {
  layout: string;
  /** The file with the text of the project's root. */
  holder: string;
  files: Files;
  flags: string[];
}
type SourceName = "one" | "two" | "three";
type Change = () => unknown;

const paragraphs = (name: string) => [1, 2, 3, 4, 5].map((n) => `${name} ${n}.\n`).join("\n");

export const OWN_TEXT = paragraphs("Own");

export const LAYOUTS: Layout[] = [
  { layout: "`.contexts.md`", holder: ".contexts.md", files: {}, flags: [] },
  { layout: "a block", holder: "AGENTS.md", files: { "AGENTS.md": OWN_TEXT }, flags: [] },
  { layout: "copies", holder: "AGENTS.md", files: {}, flags: ["--copy"] },
  { layout: "a block and copies", holder: "CLAUDE.md", files: { "CLAUDE.md": OWN_TEXT }, flags: ["--copy"] },
];

/** `one` and `two` feed the root, and `three` feeds `api`. All is committed. */
export async function threeSources({ files, flags }: Layout) {
  const box = sourceSandbox();
  const project = box.repo("project", { "api/main.c": "", "web/main.c": "", ...files });
  const sources = {} as Record<SourceName, Folder>;
  for (const [name, folder] of [
    ["one", "."],
    ["two", "."],
    ["three", "api"],
  ] as const) {
    const manifest = offering({ [folder]: "rules.md" });
    sources[name] = box.github(`acme/${name}`, { "contexts.yml": manifest, "rules.md": paragraphs(name) });
    await contexts.add({ cwd: project.root, source: `acme/${name}`, copy: flags.includes("--copy") });
  }
  project.commit();

  function update(name: SourceName, changed: Files) {
    sources[name].commit(changed);
    return contexts.update({ cwd: project.root, only: [name] });
  }
  return {
    box,
    project,
    sources,
    reword: (name: SourceName, from: string, to: string) =>
      update(name, { "rules.md": sources[name].read("rules.md").replace(from, to) }),
    remap: (name: SourceName, ...folders: string[]) =>
      update(name, { "contexts.yml": offering(Object.fromEntries(folders.map((folder) => [folder, "rules.md"]))) }),
  };
}

export function replaceIn(project: Folder, file: string, from: string, to: string) {
  if (!project.read(file).includes(from)) throw new Error(`no "${from}" in ${file}`);
  project.write({ [file]: project.read(file).replace(from, to) });
}

export const unmergedIn = (project: Folder) =>
  project.git("diff", "--name-only", "--diff-filter=U").split("\n").filter(Boolean);

/** Runs a git command that may stop at a conflict, and at nothing else. */
export function gitUntilConflict(project: Folder, ...args: string[]) {
  try {
    project.git(...args);
  } catch (error) {
    if (unmergedIn(project).length === 0) throw error;
  }
}

async function commitOnTopic(project: Folder, change: Change) {
  project.git("checkout", "-qb", "topic");
  await change();
  project.commit();
  project.git("checkout", "-q", "main");
}

const ofCommits = (command: string) => async (project: Folder, first: Change, second: Change) => {
  await commitOnTopic(project, first);
  await second();
  project.commit();
  gitUntilConflict(project, command, "topic");
};

const ofWorkingTree = (args: string[]) => async (project: Folder, first: Change, second: Change) => {
  await commitOnTopic(project, first);
  await second();
  project.git("add", "-A");
  // Git takes new files along only from the index, and `checkout -m` refuses to lose a staged change.
  if (args[0] === "checkout") project.git("reset", "-q");
  gitUntilConflict(project, ...args, "topic");
};

/** Each makes two changes from the same start, and has git bring them together. */
export const JOINS = {
  merge: ofCommits("merge"),
  rebase: ofCommits("rebase"),
  "cherry-pick": ofCommits("cherry-pick"),
  "checkout -m": ofWorkingTree(["checkout", "-m"]),
  autostash: ofWorkingTree(["rebase", "--autostash"]),
  async "stash pop"(project: Folder, first: Change, second: Change) {
    await second();
    project.git("stash", "--include-untracked");
    await first();
    project.commit();
    gitUntilConflict(project, "stash", "pop");
  },
  /** The first change is made and taken back, so that reverting the second commit brings it again. */
  async revert(project: Folder, first: Change, second: Change) {
    await first();
    project.commit();
    project.git("revert", "--no-edit", "HEAD");
    await second();
    project.commit();
    gitUntilConflict(project, "revert", "--no-edit", "HEAD~");
  },
};

/** Each join with each layout and style. The quick run takes every other join, with layouts in rotation from `offset`. */
export function joinsIn(layouts: Layout[], offset: number) {
  const ways = layouts.flatMap((layout) => ["merge", "diff3"].map((style) => ({ ...layout, style })));
  return Object.keys(JOINS).flatMap((join, index) => {
    const quick =
      (index + offset) % 2 === 0 ? ways.filter((_, at) => at === (3 * (index >> 1) + offset) % ways.length) : [];
    return quickOrLong(quick, ways).map((way) => ({ ...way, join }));
  });
}
