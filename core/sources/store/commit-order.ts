/** Orders commits of one branch without a network. The store has single commits, and no history between them. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../git/command.js";
import { commitsFolder } from "./store.js";

async function readHeader(url: string, commit: string): Promise<{ commit: string; parents: string[]; time: number }[]> {
  const gitDir = join(commitsFolder(url), commit);
  const text = existsSync(gitDir) ? await git({ gitDir }, ["cat-file", "commit", commit]).tryText() : undefined;
  const [header = ""] = text?.split("\n\n") ?? [];
  const time = /^committer .* (\d+) \S+$/m.exec(header)?.[1];
  return time ? [{ commit, parents: header.match(/(?<=^parent )\w+/gm) ?? [], time: Number(time) }] : [];
}

/** Those of `commits` that another one follows: as its child, or else by a later commit date. */
export async function supersededCommits(url: string, commits: readonly string[]): Promise<string[]> {
  const stored = (await Promise.all(commits.map((commit) => readHeader(url, commit)))).flat();
  const parents = new Set(stored.flatMap((header) => header.parents));
  const tips = stored.filter(({ commit }) => !parents.has(commit));
  const latest = Math.max(...tips.map(({ time }) => time));
  return commits.filter((id) => parents.has(id) || tips.some(({ commit, time }) => commit === id && time < latest));
}
