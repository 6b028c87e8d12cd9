import type { Finding } from "../../../schema/generated/output.js";
import { append } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import type { Lock } from "../../formats/lock/lock.js";

/** The sources that give a target the same file as `name` does, as a folder and its published repo would. */
export function duplicateSourceFindings({ sources, targets }: Lock, name: string): Finding[] {
  const shared = new Map<string, string[]>();
  for (const [target, { layers }] of targets) {
    const hashes = new Set(layers.flatMap(({ source, sha256 }) => (source === name ? sha256 : [])));
    const twins = layers.filter(({ source, sha256 }) => source !== name && sources.has(source) && hashes.has(sha256));
    for (const twin of new Set(twins.map(({ source }) => source))) append(shared, twin, target);
  }
  return [...shared].map(([twin, folders]) => ({
    code: "same-text",
    severity: "warning",
    message: `\`${name}\` and \`${twin}\` give ${quoteAll(folders)} the same text, so agents read it twice`,
    hint: `if \`${name}\` takes its place, run \`contexts remove ${twin}\``,
  }));
}
