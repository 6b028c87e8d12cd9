import { count, quoteAll } from "../../core/base/words.js";
import type { ChangesResult } from "../../schema/generated/output/changes.js";

/** `source` is as the user typed it. The text of one below the working directory is in the repo already. */
export function whatToCommit({ commit, changes, targets, items, findings }: ChangesResult, source = ""): string {
  if (findings?.some(({ code }) => code === "not-hidden")) return "Nothing to commit";
  if (commit === "none") return "Nothing to commit: all of it is listed in `.git/info/exclude`";
  const paths = changes.map(({ path }) => path.replace(/^\.contexts\/.*/s, ".contexts/"));
  const records = new Set(paths.filter((path) => /^(?:\.contexts\/|contexts\.(?:lock|ya?ml))$/.test(path)));
  const others = paths.filter((path) => !records.has(path)).length;
  const summary = `Commit ${quoteAll(records)}${others > 0 ? ` and ${count(others, "other file")}` : ""}`;
  if ((targets.length === 0 && !items) || others === 0 || source.startsWith("./")) return summary;
  return `${summary}\nThey hold the source's text. To keep it out of git, \`contexts remove\` it and add it with \`--private\``;
}
