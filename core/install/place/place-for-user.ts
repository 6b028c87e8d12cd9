/** At the user level the one target is the root, and its text is a block in each tool's own instruction file. */
import type { Finding } from "../../../schema/generated/output.js";
import type { Lock, Target, TargetOutput } from "../../formats/lock/lock.js";
import { USER_INSTRUCTIONS } from "../../tools/user-level.js";

export function placeForUser(lock: Lock): { lock: Lock; findings: Finding[] } {
  const [root, tools = []] = [lock.targets.get("."), lock.settings.tools];
  if (!root) return { lock, findings: [] };
  const linkAs = tools.flatMap((tool) => USER_INSTRUCTIONS[tool] ?? []).sort();
  const outputs = linkAs.map((path): TargetOutput => ({ kind: "block", path }));
  const targets = new Map<string, Target>(linkAs.length > 0 ? [[".", { ...root, linkAs, outputs }]] : []);
  const findings = tools
    .filter((tool) => !USER_INSTRUCTIONS[tool])
    .map(
      (tool): Finding => ({
        code: "left-out",
        severity: "note",
        message: `\`${tool}\` does not get the instructions: it reads no such file at the user level`,
      }),
    );
  return { lock: { ...lock, targets }, findings };
}
