/** A run's plan and spec as files that people may edit. */
import fs from "node:fs";
import { join } from "node:path";
import { findNodeAtLocation, getNodeValue } from "jsonc-parser/lib/esm/main.js";
import type { Plan } from "../../../schema/generated/plan.js";
import validate from "../../../schema/generated/validate-plan.cjs";
import { byPosition, lineAt, type Problem, rejectProblems } from "../../base/error.js";
import { readIfPresent, replaceFile } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { type JsonFile, parseJsonTree } from "../../base/jsonc.js";
import type { KeyPath } from "../../base/key-path.js";
import { memoizeOn } from "../../base/memoize.js";
import { decodeText } from "../../base/text.js";
import { toProblem } from "../../formats/manifest/schema-problems.js";
import type { Run } from "../records/run-record.js";

export interface PlanDraft {
  readonly plan: Plan;
  readonly spec: string;
  /** Where a part of the plan is in its file, for a message. */
  readonly locate?: (keys: KeyPath) => Pick<Problem, "file" | "line">;
}

export const planFileOf = ({ folder }: Run): string => join(folder, "plan.json");
const specFileOf = ({ folder }: Run): string => join(folder, "spec.md");
const filesOf = (run: Run): string[] => [planFileOf(run), specFileOf(run)];
const hashesFileOf = ({ folder }: Run): string => join(folder, "planned.sha256");

/** The hash that an approval covers. The plan's layout and comments are no part of it. */
export const hashOfPlanDraft = ({ plan, spec }: PlanDraft): string => sha256(JSON.stringify([plan, spec]));

export function writePlanDraft(run: Run, { plan, spec }: PlanDraft): void {
  fs.mkdirSync(run.folder, { recursive: true });
  replaceFile(planFileOf(run), `${JSON.stringify(plan, undefined, 2)}\n`);
  replaceFile(specFileOf(run), spec);
}

/** Also notes what was written, so that `editedFiles` can tell a person's text from ours. */
export function writeNewPlanDraft(run: Run, draft: PlanDraft): void {
  writePlanDraft(run, draft);
  const hashes = filesOf(run).map((file) => sha256(fs.readFileSync(file)));
  replaceFile(hashesFileOf(run), `${hashes.join("\n")}\n`);
}

export function editedFiles(run: Run): string[] {
  const ours = readIfPresent(hashesFileOf(run)) ?? "";
  return filesOf(run).filter((file) => fs.existsSync(file) && !ours.includes(sha256(fs.readFileSync(file))));
}

const syntaxOf = memoizeOn(parseJsonTree);

/** Few plans have a comment or a fault, and the parser that knows of those takes many times as long. */
function dataOf(file: JsonFile): unknown {
  try {
    return JSON.parse(file.text);
  } catch {
    return getNodeValue(syntaxOf(file));
  }
}

export function readPlanDraft(run: Run): PlanDraft {
  const file = planFileOf(run);
  const [text, spec] = filesOf(run).map((at) => decodeText(at, fs.readFileSync(at))) as [string, string];
  const json = { path: file, text };
  function locate(keys: KeyPath): Pick<Problem, "file" | "line"> {
    const tree = syntaxOf(json);
    const path = keys.map((key) => (/^\d+$/.test(String(key)) ? Number(key) : key));
    return { file, line: lineAt(text, (findNodeAtLocation(tree, path) ?? tree).offset) };
  }
  const plan = dataOf(json);
  const errors = validate(plan) ? [] : (validate.errors ?? []);
  rejectProblems("invalid-plan", errors.map((error) => toProblem({ locate }, error)).sort(byPosition));
  return { plan: plan as Plan, spec, locate };
}
