/** What `contexts` alone prints: the state of the folder, and the commands that fit it. */
import { quoteAll } from "../../core/base/words.js";
import { isClean } from "../../core/install/pipeline/drift.js";
import type { FolderDescription } from "../../core/ops/describe-folder.js";
import type { StatusResult } from "../../schema/generated/output/status.js";
import { findingLines } from "./findings.js";
import { statusLines } from "./status.js";
import { table } from "./table.js";

type Step = readonly [command: string, purpose: string];

interface Advice {
  readonly state: readonly string[];
  readonly steps: readonly Step[];
}

const MOST_LISTED = 5;

const SOURCE: Advice = {
  state: ["This folder is a source, which other repos can install"],
  steps: [
    ["verify", "Check it for mistakes"],
    ["publish patch --dry-run", "See the next version before you release it"],
  ],
};

const WORKSPACE: Advice = {
  state: ["This folder holds several repos"],
  steps: [
    ["status -r", "Check each of them for drift"],
    ["add <source> -r", "Install a source in each"],
    ["update -r", "Update the sources of each"],
  ],
};

function projectAdvice(status: StatusResult): Advice {
  const findings = status.findings.filter(({ severity }) => severity === "error");
  const state = statusLines({ ...status, findings: findings.slice(0, MOST_LISTED) }, { most: MOST_LISTED });
  if (!isClean(status)) return { state, steps: [["status", "List all the drift"]] };
  return {
    state,
    steps: [
      ["why <path>", "See what an agent gets at a path"],
      ["update", "Get the newest text of your sources"],
      ["add <source>", "Install more instructions or skills"],
    ],
  };
}

function firstAdvice({ instructions, codeowners }: FolderDescription): Advice {
  const steps: Step[] = [["add <source>", "Install instructions or skills from a git repo, such as owner/repo"]];
  if (instructions.length > 0) steps.push(["verify", "Check your own instructions for stale paths and commands"]);
  if (codeowners) steps.push(["contract", `See what an agent of each owner in ${codeowners} may change`]);
  steps.push(["init <folder>", "Start a source for your team"]);
  const kept = instructions.length > 0 ? `. Installing keeps what you wrote in ${quoteAll(instructions)}` : "";
  return { state: [`Nothing is installed here yet${kept}`], steps };
}

function adviceFor(folder: FolderDescription): Advice[] {
  const { kinds, status, findings } = folder;
  if (findings.length > 0) {
    return [{ state: findingLines(findings.slice(0, MOST_LISTED)), steps: [["doctor", "Check everything else"]] }];
  }
  if (kinds.includes("unbound")) return [firstAdvice(folder)];
  return [
    ...(kinds.includes("source") || kinds.includes("tree") ? [SOURCE] : []),
    ...(kinds.includes("workspace") ? [WORKSPACE] : []),
    ...(status ? [projectAdvice(status)] : []),
  ];
}

export function nextStepLines(folder: FolderDescription): string[] {
  const advice = adviceFor(folder);
  const steps: Step[] = [...advice.flatMap((one) => one.steps), ["--help", "List all commands"]];
  const rows = steps.map(([command, purpose]) => [`contexts ${command}`, purpose]);
  return [...advice.flatMap(({ state }) => state), "", ...table(rows, "  ")];
}
