/** What we add to a project's ignore files, so that its formatters and packagers leave our files alone. */
import fs from "node:fs";
import path from "node:path";
import { chainTo, escapeWildcards, joinPath, nameOf, parentOf, upwardsFrom } from "../base/paths.js";
import { append } from "../base/records.js";
import type { Disk } from "../disk/inspect.js";
import { HOME } from "../disk/layout.js";
import { HISTORY_NAME } from "../disk/project.js";
import { MANIFEST_NAME, MANIFEST_NAMES } from "../manifest/manifest.js";
import { configText, entriesIn } from "./config-files.js";

const OUR_FILE = ".contexts.md";
const FORMATTER_CONFIG = /^(?:\.prettier(?:rc|ignore)|prettier\.config\.|\.oxfmtrc|oxfmt\.config\.)/;
const FORMATTER = /prettier|oxfmt/i;
/** Files that list a project's tools or run them. */
const TASK_FILE =
  /^(?:package\.(?:json5?|yaml)|\.?(?:pre-commit-config|prek|lefthook|lintstagedrc|lint-staged\.config|mise|treefmt|taskfile|gitlab-ci|trunk)(?:\..+)?|\.?justfile|(?:gnu)?makefile|flake\.nix|tox\.ini|noxfile\.py|\.tool-versions)$/i;
/** Folders in which any file may run a tool. */
const TASK_FOLDERS = [".github/workflows", ".circleci", ".husky", ".githooks", ".trunk", ".config"];

function usesFormatter(disk: Disk, folder: string): boolean {
  const entries = entriesIn(disk, folder);
  const names = [...entries.keys()];
  if (names.some((name) => FORMATTER_CONFIG.test(name))) return true;
  const inTaskFolders = TASK_FOLDERS.filter((inner) => entries.has(inner.replace(/\/.*/, ""))).flatMap((inner) =>
    [...entriesIn(disk, joinPath(folder, inner)).keys()].map((name) => joinPath(inner, name)),
  );
  return [...names.filter((name) => TASK_FILE.test(name)), ...inTaskFolders].some((file) =>
    FORMATTER.test(configText(disk, joinPath(folder, file))),
  );
}

/** Prettier and oxfmt read only the `.prettierignore` of the folder in which they are started. */
function formatterLines(disk: Disk, files: readonly string[]): [string, string[]][] {
  const filesBelow = new Map<string, string[]>([[".", []]]);
  for (const file of files.toSorted()) {
    for (const folder of chainTo(parentOf(file))) append(filesBelow, folder, file);
  }
  const manifest = MANIFEST_NAMES.find((name) => entriesIn(disk, ".").has(name)) ?? MANIFEST_NAME;
  return [...filesBelow]
    .filter(([folder]) => usesFormatter(disk, folder))
    .map(([folder, below]) => {
      const atRoot = folder === "." ? [`/${HOME}/`, `/${manifest}`, `/${HISTORY_NAME}`] : [];
      const lines = below.map((file) => {
        if (nameOf(file) === OUR_FILE) return OUR_FILE;
        return escapeWildcards(folder === "." ? `/${file}` : file.slice(folder.length));
      });
      return [joinPath(folder, ".prettierignore"), [...new Set([...atRoot, ...lines])]];
    });
}

/** Hatchling reads the nearest `.gitignore` up to the top of the repo, so a new one would hide that from it. */
function inheritsGitignore(root: string): boolean {
  for (const folder of upwardsFrom(root)) {
    if (fs.existsSync(path.join(folder, ".gitignore"))) return folder !== root;
    if (fs.existsSync(path.join(folder, ".git"))) break;
  }
  return false;
}

/** Hatchling packs whatever one `.gitignore` leaves, and does not read the one in `.contexts/`. Git prefers ours. */
function packagerLines(disk: Disk): [string, string[]][] {
  const usesHatchling = /^\s*build-backend\s*=\s*["']hatchling\b/m.test(configText(disk, "pyproject.toml"));
  return usesHatchling && !inheritsGitignore(disk.root) ? [[".gitignore", [`/${HOME}/*`]]] : [];
}

/**
 * The lines that keep the project's formatters and packagers off our files, by the ignore file that needs them.
 * `files` are the whole files that we write outside `.contexts/`.
 */
export function ignoreLinesFor(disk: Disk, files: readonly string[]): Map<string, string[]> {
  return new Map([...formatterLines(disk, files), ...packagerLines(disk)]);
}
