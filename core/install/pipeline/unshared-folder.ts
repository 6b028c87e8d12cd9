import fs from "node:fs";
import { resolve } from "node:path";
import type { Finding } from "../../../schema/generated/output.js";
import { unlessGone } from "../../base/files.js";
import { leadsOut, pathBetween } from "../../base/paths.js";
import type { Lock } from "../../formats/lock/lock.js";
import { createRuleFinder } from "../../sources/git/ignored.js";
import { parseLocation } from "../../sources/specifier.js";
import type { Project } from "../disk/project.js";

/** Warns of a source in a folder that other clones of the project lack. A private install is meant for no other. */
export async function unsharedFolderFindings(
  { root, checkout }: Project,
  lock: Lock,
  name: string,
): Promise<Finding[]> {
  const request = lock.sources.get(name)?.request;
  const location = request && parseLocation(request.url);
  if (!checkout || location?.kind !== "folder" || lock.settings.commit === "none") return [];
  const absolute = resolve(root, location.path);
  const folder = pathBetween(checkout.top, unlessGone(() => fs.realpathSync.native(absolute)) ?? absolute);
  const isOutside = leadsOut(folder);
  const findRule = createRuleFinder({ ...checkout, prefix: "." });
  if (!isOutside && (folder === "." || !(await findRule(`${folder}/`)))) return [];
  return [
    {
      code: "unshared-folder",
      severity: "warning",
      message: `\`${location.path}\` is ${isOutside ? "outside this repo" : "ignored by git"}, so teammates and CI will not have it`,
      hint: "push it to a git remote and add its URL, or commit it in this repo",
    },
  ];
}
