/** What `status` says about the subagent files of a project that has some. */
import type { Vendor } from "../../../schema/generated/output/hook.js";
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { findIgnored } from "../../sources/git/ignored.js";
import { agentsFolder } from "./generated-files.js";
import { planSubagents, type Subagent, subagentsOf } from "./subagents.js";

const WORDING = { missing: "is missing", outdated: "is out of date", modified: "was edited after it was generated" };

export async function subagentFindings(
  { project, disk, lock }: ProjectState,
  vendors: readonly Vendor[],
): Promise<Finding[]> {
  let subagents: Subagent[];
  try {
    subagents = await subagentsOf(project, { offline: true });
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    const message = `the subagent files were not checked: ${error.message}`;
    return error.code === "unreachable"
      ? [{ code: "setup-unchecked", severity: "note", message, hint: "run `contexts install`" }]
      : [{ code: "setup-unchecked", severity: "error", message, hint: error.hint }];
  }
  const parts = vendors
    .flatMap((vendor) => planSubagents({ project, disk, goal: "add" }, vendor, agentsFolder(vendor), subagents))
    .flatMap((plan) => plan.parts);
  const setup = `contexts setup ${vendors.join(" ")}`;
  const findings = parts.flatMap(({ path, state }): Finding[] => {
    if (state === "ok") return [];
    const hint = `run \`${setup}${state === "modified" ? " --force" : ""}\``;
    return [{ code: `setup-${state}`, severity: "error", path, message: `\`${path}\` ${WORDING[state]}`, hint }];
  });
  if (lock.settings.commit !== "none" || !project.checkout) return findings;
  const present = parts.flatMap(({ path, state }) => (state === "missing" ? [] : path));
  const ignored = await findIgnored(project.checkout, present);
  const exposed = present.filter((path) => !ignored.has(path));
  if (exposed.length === 0) return findings;
  const message = `git does not ignore the private ${quoteAll(exposed)}`;
  return [...findings, { code: "exposed", severity: "error", path: exposed[0], message, hint: `run \`${setup}\`` }];
}
