/** What recent history says about things that are gone. Without git, or past a shallow clone's end, it says nothing. */
import { joinPath } from "../../base/paths.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git, splitPaths } from "../../sources/git/command.js";
import { type LoggedCommit, readLog } from "../../sources/git/log.js";
import { parseBatch } from "../../sources/git/output.js";

/** Bounds the time in a repo of any age. */
const MOST_COMMITS = 5000;
/** Keeps a partial clone from fetching the blobs that it lacks. */
const NO_FETCH = ["protocol.allow=never"];

export interface History {
  /** Newest first, for the recent commits or the given ones. `args` must hold `--name-status`. */
  log(args: readonly string[], commits?: readonly string[]): Promise<LoggedCommit[]>;
  filesAtHead(): Promise<string[]>;
  /** The text of each file at a revision. */
  read(files: readonly (readonly [revision: string, path: string])[]): Promise<(string | undefined)[]>;
}

export function openHistory(checkout: Checkout | undefined): History {
  async function run(args: readonly string[], lines?: readonly string[]): Promise<Buffer> {
    const options = { input: lines && `${lines.join("\n")}\n`, settings: NO_FETCH };
    const output = checkout && lines?.length !== 0 && (await git(checkout.folder, args, options).tryOutput());
    return output ? output.stdout : Buffer.alloc(0);
  }
  const recent = run(["rev-list", "--no-merges", `--max-count=${MOST_COMMITS}`, "HEAD", "--"]);
  return {
    async log(args, commits) {
      const ids = commits ?? (await recent).toString().match(/\w+/g) ?? [];
      return readLog(
        async (all) => (await run(all, ids)).toString(),
        ["--no-walk=unsorted", "--stdin", "--relative", ...args],
      );
    },
    filesAtHead: async () => splitPaths((await run(["ls-tree", "-r", "-z", "--name-only", "HEAD"])).toString()),
    async read(files) {
      const names = files.map(([revision, path]) => `${revision}:${joinPath(checkout?.prefix ?? ".", path)}`);
      return parseBatch(await run(["cat-file", "--batch"], names), "--batch").map((blob) => blob?.content.toString());
    },
  };
}
