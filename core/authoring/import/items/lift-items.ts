/** The project's own items, each once, as files of the new source. */
import type { Finding } from "../../../../schema/generated/output.js";
import { chainTo, isWithin, nameOf, parentOf } from "../../../base/paths.js";
import { isText } from "../../../base/text.js";
import { quoteAll } from "../../../base/words.js";
import { pathsBelow } from "../../../formats/items/item-files.js";
import { itemId } from "../../../formats/items/item-id.js";
import type { Lock } from "../../../formats/lock/lock.js";
import { itemOutputs, realPathIn } from "../../../install/disk/item-outputs.js";
import { realPathOf } from "../../../install/disk/local-layer.js";
import { hasRegion } from "../../../install/disk/output.js";
import { findSecrets } from "../../../install/trust/secrets.js";
import { HAND_WRITTEN_PLACES } from "../../../tools/items/hand-written.js";
import { PLACES } from "../../../tools/items/paths.js";
import { type ItemDraft, type LiftContext, type LiftedFile, notLifted } from "./draft.js";
import { draftHooks } from "./hooks.js";
import { draftMarkdownItems } from "./markdown.js";
import { draftServers } from "./servers.js";

export interface LiftInput extends Pick<LiftContext, "snapshot" | "home"> {
  readonly root: string;
  readonly locks: readonly Lock[];
  readonly isExcluded: (path: string) => boolean;
  readonly nodes: readonly LiftedFile[];
}

function installedBy(locks: readonly Lock[]): LiftContext["isInstalled"] {
  const whole = new Set(locks.flatMap(itemOutputs).flatMap((output) => (hasRegion(output) ? [] : output.path)));
  const members = new Set(
    locks.flatMap(({ items, aliases }) =>
      [...items.values()].flatMap(({ outputs = [] }) =>
        outputs.map(({ path, keys }) => JSON.stringify([realPathIn(aliases, path), keys])),
      ),
    ),
  );
  return (path, keys) =>
    keys ? members.has(JSON.stringify([path, keys])) : chainTo(path).some((above) => whole.has(above));
}

async function draftAll(context: LiftContext): Promise<ItemDraft[]> {
  const drafts: ItemDraft[] = [];
  for (const place of HAND_WRITTEN_PLACES.filter(({ kind }) => kind !== "hook")) {
    drafts.push(...(await (place.kind === "mcp" ? draftServers : draftMarkdownItems)(context, place)));
  }
  return [
    ...drafts,
    ...(await draftHooks(
      context,
      HAND_WRITTEN_PLACES.filter(({ kind }) => kind === "hook"),
    )),
  ];
}

function linkFindings({ snapshot, isInstalled }: LiftContext, root: string): Finding[] {
  const isPlace = (path: string): boolean => HAND_WRITTEN_PLACES.some((place) => isWithin(place.path, path));
  return snapshot.paths.flatMap((path): Finding | [] => {
    if (!snapshot.isLink(path) || !isPlace(path) || isInstalled(path)) return [];
    const real = realPathOf(root, path);
    if (real !== undefined && (isPlace(real) || snapshot.has(real) || pathsBelow(snapshot, real).length > 0)) return [];
    return notLifted(
      path,
      `\`${path}\``,
      "it links to something that is missing, ignored by git or outside the project",
      "copy what it leads to into the source, and name that in `contexts.yml`",
    );
  });
}

/** The place of a secret in each draft that has one. */
async function secretsIn(drafts: readonly ItemDraft[]): Promise<Map<ItemDraft, string>> {
  const owners = new Map(
    drafts.flatMap((draft) =>
      draft.files
        .filter(({ bytes }) => isText(bytes))
        .map(({ path, bytes }) => [{ name: path, bytes }, draft] as const),
    ),
  );
  const found = await findSecrets([...owners.keys()]);
  return new Map(
    found.map(({ file, line }) => [owners.get(file) as ItemDraft, `line ${line} of \`${nameOf(file.name)}\``]),
  );
}

/** `add` leaves a link in Claude Code's folder of skills, and nothing in those of the other tools. */
function movedSkillFindings(items: readonly ItemDraft[], nodes: readonly LiftedFile[]): Finding[] {
  const texts = [...nodes, ...items.flatMap(({ files }) => files)];
  const [shared, linked] = [parentOf(PLACES.shared.skill), parentOf(PLACES.claude.skill)];
  const folders = new Set(items.flatMap(({ kind, from }) => (kind === "skill" ? parentOf(from) : [])));
  return [...folders].flatMap((folder): Finding | [] => {
    const naming = texts.flatMap(({ path, bytes }) => (bytes.includes(folder) ? path : []));
    if (folder === shared || folder === linked || naming.length === 0) return [];
    const message = `\`add\` moves the skills of \`${folder}\` to \`${shared}\`, but the old path stands in ${quoteAll(naming)}`;
    return {
      code: "moved-skill",
      severity: "warning",
      path: folder,
      message,
      hint: "after the `add`, correct that in the source and run `contexts sync`",
    };
  });
}

export async function liftItems(input: LiftInput): Promise<{ items: ItemDraft[]; findings: Finding[] }> {
  const { snapshot, home, locks, isExcluded, nodes } = input;
  const findings: Finding[] = [];
  const context = { snapshot, home, isInstalled: installedBy(locks), findings };
  const drafts = await draftAll(context);
  findings.push(...linkFindings(context, input.root));
  const secrets = await secretsIn(drafts);
  const lifted = new Map<string, ItemDraft>();
  for (const draft of drafts) {
    const { kind, from, identity } = draft;
    const [id, secret] = [itemId(draft), secrets.get(draft)];
    const [first, what] = [lifted.get(id.toLowerCase()), `\`${id}\` in \`${from}\``];
    if (isExcluded(kind === "skill" ? `${from}/SKILL.md` : from)) {
      findings.push(notLifted(from, what, "`--exclude` names it"));
    } else if (secret) {
      findings.push(
        notLifted(
          from,
          what,
          `${secret} looks like a secret`,
          "take that out and import again, or copy the item by hand",
        ),
      );
    } else if (kind === "rule" && identity !== "" && nodes.some(({ bytes }) => bytes.includes(`\n\n${identity}\n`))) {
      findings.push(
        notLifted(
          from,
          what,
          "a node has its text",
          "delete it once the source is installed, or its text is read twice",
        ),
      );
    } else if (first && first.identity !== identity) {
      findings.push(
        notLifted(
          from,
          what,
          `\`${first.from}\` has another of that name`,
          "`add` does not replace it, so delete or rename it first",
        ),
      );
    } else {
      findings.push(...(draft.findings ?? []));
      if (!first) lifted.set(id.toLowerCase(), draft);
    }
  }
  const items = [...lifted.values()];
  return { items, findings: [...findings, ...movedSkillFindings(items, nodes)] };
}
