/** What becomes of a person's own text in the place of a built-in output. */
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { foundAt, isInPlace } from "../../install/disk/found.js";
import type { Disk } from "../../install/disk/inspect.js";
import { hasRegion, type Output, outputKey } from "../../install/disk/output.js";
import type { RelockOptions } from "../../install/pipeline/built-in-step.js";

/**
 * An entry of a settings file always stays. So does a skill, unless `force` sets it aside. A contract rests on a
 * subagent's text, so an edit there stops the run.
 */
export async function findKept(
  disk: Disk,
  outputs: readonly Output[],
  { isOurs, force }: RelockOptions,
): Promise<Output[]> {
  const inPlace = new Set(outputs.filter((output) => isInPlace(disk, output)).map(outputKey));
  const edited = new Map<string, Output>();
  for (const output of outputs.filter((one) => !inPlace.has(outputKey(one)))) {
    const isPresent = ["file", "link"].includes(foundAt(disk, output).kind);
    if (isPresent && !(await isOurs(output))) edited.set(outputKey(output), output);
  }
  const kept = [...edited.values()].filter((output) => hasRegion(output) || !force);
  const lines = kept.flatMap(({ item, path }) =>
    item?.startsWith("subagent:") ? `\`${path}\` has text that \`setup\` did not write` : [],
  );
  if (lines.length === 0) return kept;
  throw new ContextsError("edited", lines.join("\n"), {
    hint: "move the text to `agents` in the manifest or to a subagent of your own; `--force` sets the file aside",
  });
}

export function keptFinding({ path, kind }: Pick<Output, "path" | "kind">): Finding {
  const [message, hint] =
    kind === "file"
      ? [`\`${path}\` has text of your own, so it stays as it is`, "`contexts setup --force` sets it aside"]
      : [
          `\`${path}\` has an entry of your own in the place of ours, which stays as it is`,
          "delete it by hand if you no longer want it",
        ];
  return { code: "setup-kept", severity: "warning", path, message, hint };
}

export function skippedFinding(path: string | undefined, message: string, hint: string): Finding {
  return { code: "setup-skipped", severity: "warning", path, message, hint };
}

/** Under `commit: none` our entry in a file that git tracks would be committed. */
export const trackedFinding = (path: string): Finding =>
  skippedFinding(
    path,
    `git tracks \`${path}\`, so it is left alone under \`commit: none\``,
    "put the entry in your user settings",
  );
