/** One subagent file for each contract. It holds the contract and the paths to read, and not the nodes' text. */
import type { Vendor } from "../../../schema/generated/output/hook.js";
import { oneLine } from "../../base/one-line.js";
import type { Session } from "../../base/session.js";
import { shellWord } from "../../base/shell.js";
import type { Project } from "../../install/disk/project.js";
import { memoizeInStore } from "../../sources/store/store.js";
import { subagentName } from "../hooks/caller.js";
import { policyCacheKey } from "../policy/cached-policy.js";
import { findSubagentFiles, planGenerated, quoteString, withChecksum } from "./generated-files.js";
import type { SetupContext, SetupFilePlan } from "./types.js";

export interface Subagent {
  readonly name: string;
  readonly description: string;
  readonly prompt: string;
  readonly writesNothing: boolean;
}

async function deriveSubagents(project: Project, session: Session): Promise<Subagent[]> {
  const { openContractInputs } = await import("../policy/inputs.js");
  const { deriveContract } = await import("../derive/contract.js");
  const { contractMarkdown } = await import("../derive/markdown.js");
  const inputs = await openContractInputs(project, session);
  const derived = await Promise.all(inputs.writePolicy.agents.map((agent) => deriveContract(inputs, agent, session)));
  return derived.map(({ contract }) => {
    const { agentId, objective, writeBoundary } = contract;
    const description = `Works under the contract of ${agentId}. ${objective}`;
    const start = `Before you start, open each path under "Read", or run \`contexts contract ${shellWord(agentId)}\`, which prints them all.`;
    return {
      name: subagentName(agentId),
      description: oneLine(description),
      prompt: `${contractMarkdown(contract)}\n\n${start}\n`.replaceAll("\r\n", "\n"),
      writesNothing: writeBoundary.allow.length === 0,
    };
  });
}

export function subagentsOf(project: Project, session: Session): Promise<Subagent[]> {
  return memoizeInStore("subagents", policyCacheKey(project), () => deriveSubagents(project, session));
}

function tomlOf({ name, description, prompt }: Subagent): string {
  const lines = prompt.split("\n").map((line) => quoteString(line).slice(1, -1));
  return `name = ${quoteString(name)}\ndescription = ${quoteString(description)}\ndeveloper_instructions = """\n${lines.join("\n")}"""\n`;
}

function markdownOf(vendor: Vendor, { name, description, prompt, writesNothing }: Subagent): string {
  const fields = [`name: ${name}`, `description: ${quoteString(description)}`];
  if (vendor === "cursor" && writesNothing) fields.push("readonly: true");
  // Gemini takes `${word}` for an input of the subagent, and fails for want of it.
  const body = vendor === "gemini" ? prompt.replaceAll(/\$(?=\{\w+\})/g, "$\\") : prompt;
  return `---\n${fields.join("\n")}\n---\n\n${body}\n`;
}

export function planSubagents(
  context: SetupContext,
  vendor: Vendor,
  folder: string,
  subagents: readonly Subagent[],
): SetupFilePlan[] {
  const format = vendor === "codex" ? "toml" : "md";
  const wanted = new Map(
    subagents.map((subagent) => [
      `${folder}/${subagent.name}.${format}`,
      withChecksum(format === "toml" ? tomlOf(subagent) : markdownOf(vendor, subagent), format),
    ]),
  );
  return planGenerated(context.disk, "subagent", wanted, findSubagentFiles(context.disk, folder));
}
