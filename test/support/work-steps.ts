/** A project in which `ann` may write `src/cart`, what her workers do there, and how its base moves meanwhile. */

import { ownedRepo } from "./runs.js";
import type { Folder } from "./sandbox.js";

export const BOUNDARY = "src/cart/";
export const SUBMODULE = "src/cart/lib";

const PARTS = "src/cart/parts";
const LONG_TEXT = Array.from({ length: 30 }, (_, index) => `Part ${index}.\n`).join("");

export async function workProject() {
  const world = await ownedRepo("", {
    ".gitignore": "*.log\n",
    [`${PARTS}/long.txt`]: LONG_TEXT,
    "src/cart/assumed.txt": "",
    "src/cart/skipped.txt": "",
  });
  const { box, agent, home } = world;
  box.write({ "home/.config/git/ignore": "*.local\nbuild/\n" });
  home.git("config", "--global", "protocol.file.allow", "always");
  home.git("submodule", "add", "-q", box.repo("lib", { "lib.txt": "lib\n" }).url, SUBMODULE);
  home.commit();
  agent.write({ written: "" });
  return world;
}

/** `put FILE` appends a line that occurs nowhere else, and lists the file in `written` of the runner's folder. */
const PUT = `put() {
  mkdir -p "$(dirname "$1")"
  echo "Worker line $(($(wc -l < "$RUNNER_FOLDER/written")))." >> "$1"
  echo "$1" >> "$RUNNER_FOLDER/written"
}`;
const IN_SUBMODULE = `git submodule update --init -q && put ${SUBMODULE}/lib.txt`;

export const EDITS = {
  edit: `put ${PARTS}/long.txt`,
  add: `put ${PARTS}/new.txt`,
  commit: "put src/cart/main.txt && git commit -qm Work src/cart/main.txt",
  rename: "git mv -k src/cart/main.txt src/cart/renamed.txt && put src/cart/renamed.txt",
  "outside the boundary": "put src/search/main.txt",
  "ignored by the project": "put src/cart/notes.log",
  "ignored globally": "put src/cart/settings.local",
  "in a globally ignored folder": "put src/cart/build/rules.txt",
  "assume-unchanged": "git update-index --assume-unchanged src/cart/assumed.txt && put src/cart/assumed.txt",
  "skip-worktree": "git update-index --skip-worktree src/cart/skipped.txt && put src/cart/skipped.txt",
  "in an empty submodule": `put ${SUBMODULE}/stray.txt`,
  "in a submodule": IN_SUBMODULE,
  "commit in a submodule": `${IN_SUBMODULE} && git -C ${SUBMODULE} commit -qam Work`,
  "nested repo": "git init -q src/cart/nested && put src/cart/nested/file.txt",
};

/** A shell script. Git may refuse an edit because of an earlier one, and the worker then goes on to the next. */
export const scriptOf = (edits: (keyof typeof EDITS)[]) =>
  [PUT, ...edits.map((name) => `(${EDITS[name]}) 2> /dev/null`), "true"].join("\n");

/** Commits one file, so that whatever else is in the checkout stays out of the base. */
function commitLine(home: Folder, file: string) {
  home.write({ [file]: `${home.has(file) ? home.read(file) : ""}Base line.\n` }).git("add", file);
  home.git("commit", "-qm", "Move on", file);
}

const renameTo = (folder: string) => (home: Folder) => {
  if (!home.has(`${PARTS}/long.txt`) || home.has(folder)) return;
  home.git("mv", PARTS, folder);
  home.git("commit", "-qm", "Rename");
};

/** Whether git succeeds. */
export function tryGit(folder: Folder, ...args: string[]) {
  try {
    folder.git(...args);
    return true;
  } catch {
    return false;
  }
}

function stopRebase(home: Folder) {
  commitLine(home, "src/search/base.txt");
  tryGit(home, "rebase", "--exec", "false", "HEAD~");
  home.git("commit", "-q", "--amend", "-m", "Reworded");
}

/** A move that stays in progress returns the function that ends it. */
export const MOVES = {
  commit: (home: Folder) => commitLine(home, "src/search/base.txt"),
  "conflicting commit": (home: Folder) => commitLine(home, "src/cart/main.txt"),
  "rename inside the boundary": renameTo("src/cart/pieces"),
  "rename to another owner": renameTo("src/search/parts"),
  "rename into locked code": renameTo("src/ledger/parts"),
  "rebase, aborted"(home: Folder) {
    stopRebase(home);
    return () => home.git("rebase", "--abort");
  },
  "rebase, continued"(home: Folder) {
    stopRebase(home);
    return () => tryGit(home, "rebase", "--continue") || home.git("rebase", "--abort");
  },
  bisect(home: Folder) {
    for (const file of ["one", "two"]) commitLine(home, `src/search/${file}.txt`);
    home.git("bisect", "start", "HEAD", "HEAD~2");
    return () => home.git("bisect", "reset");
  },
  /** The work's branch then claims to hold a commit of the base whose change it lacks. */
  "commit, merged with `-s ours`"(home: Folder, branch: string) {
    commitLine(home, "src/ledger/main.txt");
    if (!tryGit(home, "rev-parse", "--verify", branch)) return;
    const merge = home.git("commit-tree", "-p", branch, "-p", "main", "-m", "Merge", `${branch}^{tree}`);
    home.git("update-ref", `refs/heads/${branch}`, merge);
  },
};
