/** Whether the source offers each skill that a node names. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { ContextsError } from "../../base/error.js";
import { suggest } from "../../base/suggest.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { warning } from "./finding.js";
import type { CheckedManifest } from "./manifest.js";

/** Under any tag. `undefined` if one cannot be read, which is a finding of its own. */
async function offeredSkills(snapshot: Snapshot, { manifest }: CheckedManifest): Promise<string[] | undefined> {
  const { readItems } = await import("../../formats/items/read-items.js");
  const names: string[] = [];
  try {
    for (const section of manifest.items === "undeclared" ? [] : Object.values(manifest.items ?? {})) {
      const { items } = await readItems(snapshot, { source: "source", declared: [{ skill: section.skill }] });
      names.push(...items.map(({ name }) => name));
    }
    return names;
  } catch (thrown) {
    if (thrown instanceof ContextsError) return undefined;
    throw thrown;
  }
}

/** Only a warning, because a node may have any key, and an older tree may mean something else by this one. */
export async function checkNodeSkills(
  snapshot: Snapshot,
  tree: ParsedTree,
  checked: CheckedManifest,
): Promise<VerifyFinding[]> {
  const naming = [...tree.nodes.values()].filter(({ skills }) => skills);
  const offered = naming.length > 0 ? await offeredSkills(snapshot, checked) : undefined;
  if (!offered) return [];
  return naming.flatMap(({ path, skills = [] }) => {
    const place = { path, line: tree.texts.get(path)?.fields.get("skills")?.line };
    return skills.flatMap((name) => {
      if (offered.includes(name)) return [];
      const hint = suggest(name, offered) ?? `name its folder under \`skills\` in \`${checked.file}\``;
      return warning("unknown-skill", place, `this source offers no skill \`${name}\``, hint);
    });
  });
}
