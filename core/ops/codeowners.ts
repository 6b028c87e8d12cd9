import type { CodeownersResult } from "../../schema/generated/output/codeowners.js";
import type { Finding } from "../../schema/generated/output.js";
import { generateCodeowners } from "../authoring/codeowners/generate.js";
import { findOwnedPaths } from "../authoring/codeowners/governed.js";
import { readCodeowners } from "../authoring/codeowners/read.js";
import { type SaveOptions, saveFiles } from "../authoring/save.js";
import { inspect } from "../install/disk/inspect.js";
import { findProject } from "../install/disk/project.js";
import { hasErrors } from "../install/pipeline/findings.js";

export interface CodeownersOptions extends SaveOptions {
  /** Write nothing, and report an error if the file would change. */
  readonly check?: boolean;
}

const NOTHING_OWNED: Finding = {
  code: "nothing-owned",
  severity: "note",
  message: "no node with owners lies here or governs code here, so there is no CODEOWNERS to write",
  hint: "give a node `owners` and, to cover a project's code, `paths`",
};

/** Gives the nodes here, and the code that installed nodes govern, to their owners in the repo's CODEOWNERS. */
export async function codeowners(options: CodeownersOptions = {}): Promise<CodeownersResult> {
  const project = findProject(options);
  const { top = project.root, prefix = "." } = project.checkout ?? {};
  const disk = inspect(top);
  const { ownedPaths, faults } = await findOwnedPaths(project, disk, prefix, options);
  const file = await readCodeowners(disk);
  const { path } = file;
  if (hasErrors(faults)) return { path, applied: false, changes: [], findings: faults };

  const { text, findings } = generateCodeowners(file, prefix, ownedPaths);
  if (text === "" && file.text === "") {
    return { path, applied: false, changes: [], findings: [...faults, ...findings, NOTHING_OWNED] };
  }
  const isCurrent = text === file.text;
  const dryRun = options.dryRun || options.check;
  const saved = await saveFiles(disk, isCurrent ? [] : [[path, text]], { ...options, dryRun });
  if (options.check && !isCurrent) {
    const message = `\`${path}\` does not match the nodes' owners`;
    findings.push({ code: "outdated", severity: "error", path, message, hint: "run `contexts codeowners`" });
  }
  return { path, ...saved, findings: [...faults, ...findings] };
}
