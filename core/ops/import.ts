import path from "node:path";
import type { ImportResult } from "../../schema/generated/output/import.js";
import { hasPolicy, type ImportOptions, importFiles, POLICY } from "../authoring/import/import-files.js";
import { ContextsError } from "../base/error.js";
import { findProject } from "../install/disk/project.js";

export type { ImportOptions };

/** Turns the project's instruction files and items into a new source, or converts a scope policy into installed nodes and agents. */
export async function importInstructions(options: ImportOptions = {}): Promise<ImportResult> {
  const project = findProject(options);
  const { to, policy } = options;
  if (options.exclude?.length && (policy !== undefined || to === undefined)) {
    throw new ContextsError("usage", "`--exclude` is only for lifting instruction files", {
      hint: "use it with `--to` and no scope policy",
    });
  }
  if (policy === undefined && to !== undefined) return importFiles(project, { ...options, to });
  if (policy !== undefined || hasPolicy(project)) {
    const file = policy === undefined ? path.join(project.root, POLICY) : path.resolve(project.cwd, policy);
    return (await import("../authoring/import/policy-roster.js")).convertPolicy(project, file, options);
  }
  throw new ContextsError("usage", "`import` needs a folder for the new tree", {
    hint: "name one, as in `--to ../contexts`",
  });
}
