/** The manifest's `repositories` section. */
import type { RepositoriesSection } from "../../../schema/generated/manifest.js";
import { ContextsError } from "../../base/error.js";
import type { KeyPath } from "../../base/key-path.js";
import { getOwn, listOf } from "../../base/records.js";
import { suggest } from "../../base/suggest.js";
import { parseLocation } from "../../sources/specifier.js";

export interface ListedRepository {
  readonly id: string;
  /** From the folder of the file that lists it. */
  readonly path: string;
  /** May hold credentials. */
  readonly url?: string;
  readonly role?: string;
  readonly mainBranch?: string;
  readonly dependsOn: readonly string[];
  readonly hints: readonly string[];
  readonly context: readonly string[];
  readonly setup?: string;
  readonly test?: string;
}

/** Reports a problem of one section. `keys` start below the section's own key. */
export type Report = (keys: KeyPath, message: string, hint?: string) => void;

export function holdsSpecs({ role }: ListedRepository): boolean {
  return role === "metaspecs" || role === "specs-provider";
}

function checkUrl(id: string, url: string, report: Report): void {
  try {
    parseLocation(url);
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    const message = error.message.replace("a source's URL", `the URL of \`${id}\``);
    report([id, "url"], message, "write what `git clone` takes");
  }
}

export function readRepositories(section: RepositoriesSection, report: Report): ListedRepository[] {
  return Object.entries(section).map(([id, { path: written, url, role, mainBranch, setup, test, ...lists }]) => {
    const path = (written ?? `../${id}`).replaceAll("\\", "/");
    if (/\p{Cc}|(?:^|\/)\.git(?:\/|$)/iu.test(path)) {
      const message = `${JSON.stringify(path)} cannot be the folder of a repo`;
      report([id, "path"], message, "name the top of its working tree");
    }
    if (url !== undefined) checkUrl(id, url, report);
    const [dependsOn, hints, context] = [listOf(lists.dependsOn), listOf(lists.hints), listOf(lists.context)];
    for (const other of dependsOn.filter((name) => !getOwn(section, name))) {
      const hint = suggest(other, Object.keys(section)) ?? "list it under `repositories`";
      report([id, "dependsOn"], `there is no repository \`${other}\``, hint);
    }
    return { id, path, url, role, mainBranch, dependsOn, hints, context, setup, test };
  });
}
