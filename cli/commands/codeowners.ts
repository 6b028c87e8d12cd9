import { hasErrors } from "../../core/install/pipeline/findings.js";
import { codeowners } from "../../core/ops/codeowners.js";
import { defineCommand } from "../command.js";
import { OFFLINE, WRITE_FLAGS } from "../flags.js";
import { findingLines } from "../ui/findings.js";

export default defineCommand({
  flags: { check: { description: "Write nothing, and fail if the file is out of date" }, ...OFFLINE, ...WRITE_FLAGS },
  examples: ["codeowners", "codeowners --check"],
  async run({ flags, session }) {
    const result = await codeowners({ ...flags, ...session });
    const { path, applied, changes, findings } = result;
    const ok = !hasErrors(findings);
    const done =
      changes.length === 0 ? `\`${path}\` is up to date` : `${applied ? "Wrote" : "Would write"} \`${path}\``;
    const hasFile = ok && !findings.some(({ code }) => code === "nothing-owned");
    return { data: result, ok, text: () => [...findingLines(findings), ...(hasFile ? [done] : [])] };
  },
});
