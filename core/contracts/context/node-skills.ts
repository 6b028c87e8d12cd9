/** The skills that nodes name, as the project has them. */
import type { NodeSkill } from "../../../schema/generated/output/context.js";
import { unlessInvalid } from "../../base/error.js";
import { joinPath } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { decodeText } from "../../base/text.js";
import { parseMarkdownFile, textField } from "../../formats/items/frontmatter.js";
import { type LockedItem, nameOfItem, originalId } from "../../formats/lock/items.js";
import { outputsOfItem } from "../../install/disk/item-outputs.js";
import { inProjectFolderOf } from "../../install/disk/local-layer.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import type { ContextNode } from "./catalog.js";
import { readPinned } from "./installed-trees.js";

/** A skill that is used in place stays editable. Any other is read as it is pinned, so that an edit moves no hash. */
async function readSkillFile(
  projectState: ProjectState,
  [id, item]: [string, LockedItem],
  session: Session,
): Promise<{ path: string; bytes?: Buffer } | undefined> {
  const { project, disk, lock } = projectState;
  if (item.folder && !item.inProject) {
    const output = outputsOfItem(lock, id, item).find(
      (one) => one.kind === "file" && one.path === `${one.folder}/SKILL.md`,
    );
    return output && { path: output.path, bytes: await readPinned(projectState, output, session) };
  }
  const source = lock.sources.get(item.source);
  const home = source && inProjectFolderOf(project.root, source.request, source);
  if (home === undefined) return undefined;
  const path = joinPath(home, item.path);
  return { path, bytes: disk.at(path).kind === "file" ? disk.read(path) : undefined };
}

function descriptionIn(path: string, bytes: Buffer): string | undefined {
  const fields = unlessInvalid(() => parseMarkdownFile(path, decodeText(path, bytes)).fields);
  return textField(fields?.description)?.replaceAll(/\s+/g, " ") || undefined;
}

/** Each once, in the order of the nodes. A tree repo has no `projectState`, and so has installed none. */
export function describeSkills(
  nodes: readonly ContextNode[],
  projectState: ProjectState | undefined,
  session: Session,
): Promise<NodeSkill[]> {
  const keyOf = (source: string, id: string): string => `${source}:${id}`;
  const locked = new Map(
    [...(projectState?.lock.items ?? [])].map((entry) => [keyOf(entry[1].source, originalId(...entry)), entry]),
  );
  const named = new Map(
    nodes.flatMap(({ source, skills = [] }) =>
      skills.map((name) => [keyOf(source, `skill:${name}`), { name, source }]),
    ),
  );
  return Promise.all(
    [...named].map(async ([key, skill]): Promise<NodeSkill> => {
      const entry = locked.get(key);
      if (!projectState || !entry) return { ...skill, state: "not-installed" };
      const renamed = { ...skill, name: nameOfItem(entry[0]).name };
      if (entry[1].held) return { ...renamed, state: "held" };
      const file = await readSkillFile(projectState, entry, session);
      if (!file) return { ...renamed, state: "not-installed" };
      const { path, bytes } = file;
      return { ...renamed, state: "installed", description: bytes && descriptionIn(path, bytes), path };
    }),
  );
}
