/** One run over many repos. The peer is a shell loop over our own command. */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { markdown } from "../markdown.js";
import type { Suite, Trial } from "../suite.js";
import { commitAll, run, writeFiles } from "../workspace.js";

const FOLDERS = Array.from({ length: 20 }, (_, index) => `packages/pkg-${index}`);
const CHANGING = FOLDERS.filter((_, index) => index % 4 === 0);
const TEXT_BYTES = 3000;
/** The size that the targets are set for. Above it the loop only adds minutes. */
const COMPARED = 100;
const LOOP = 'for repo in */; do "$@" -C "$repo" || exit; done';

const textOf = (folder: string, version: number) => markdown(`${folder} ${version}`, TEXT_BYTES);
const texts = (folders: readonly string[], version: number) =>
  Object.fromEntries(folders.map((folder) => [`${folder}.md`, textOf(folder, version)]));

export default {
  unit: "Repos",
  sizes: [10, COMPARED, 1000],
  scenarios({ root, env: shared, size, ours }) {
    const [source, model, cwd] = ["source", "model", "fleet"].map((name) => path.join(root, name));
    const env = { ...shared, CONTEXTS_STORE: path.join(root, "store") };
    const mappings = FOLDERS.map((folder) => `  ${folder}: { context_source: ./${folder}.md }\n`);
    writeFiles(source, { "contexts.yml": `mappings:\n${mappings.join("")}`, ...texts(FOLDERS, 0) });
    writeFiles(model, {
      ".gitignore": "node_modules/\ndist/\n*.log\n",
      ...Object.fromEntries(FOLDERS.map((folder) => [`${folder}/index.ts`, "export {};\n"])),
    });
    commitAll(source, env);
    run({ command: ["git", "init", "-q", "-b", "main", "--template="], cwd: model, env });
    run({ command: [...ours.command, "add", pathToFileURL(source).href, "-y"], cwd: model, env });
    commitAll(model, env);
    const repos = Array.from({ length: size }, (_, index) => path.join(cwd, `repo-${index}`));
    for (const repo of repos) {
      fs.cpSync(model, repo, { recursive: true, verbatimSymlinks: true });
      // No two manifests are alike, so that none is parsed on another's behalf.
      fs.appendFileSync(path.join(repo, "contexts.yml"), `name: ${path.basename(repo)}\n`);
    }

    let version = 0;
    function release() {
      writeFiles(source, texts(CHANGING, ++version));
      commitAll(source, env);
    }
    function checkTexts() {
      for (const folder of CHANGING) {
        const text = textOf(folder, version);
        for (const repo of repos) assert.equal(fs.readFileSync(path.join(repo, folder, "AGENTS.md"), "utf8"), text);
      }
    }
    const both = (args: string[], trial: Pick<Trial, "before" | "check">) => ({
      ours: { command: [...ours.command, ...args, "-r"], cwd, env, ...trial },
      peer:
        size > COMPARED
          ? undefined
          : { command: ["sh", "-c", LOOP, "sh", ...ours.command, ...args], cwd, env, ...trial },
    });
    const allClean = (stdout: string) => assert.equal(stdout.match(/No drift in 20 targets/g)?.length, size);
    const target = (multiple: number) => (size === COMPARED ? multiple : undefined);
    return [
      { name: "`status -r`", target: target(20), ...both(["status"], { check: allClean }) },
      {
        name: "`update -r`, a quarter of the targets change",
        target: target(8),
        ...both(["update", "-y"], { before: release, check: checkTexts }),
      },
    ];
  },
} satisfies Suite;
