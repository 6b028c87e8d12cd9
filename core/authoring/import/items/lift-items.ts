/** The project's own items, each once, as files of the new source. */
import type { Finding } from "../../../../schema/generated/output.js";
import { chainTo, nameOf } from "../../../base/paths.js";
import { isText } from "../../../base/text.js";
import { itemId } from "../../../formats/items/item-id.js";
import type { Lock } from "../../../formats/lock/lock.js";
import { itemOutputs, realPathIn } from "../../../install/disk/item-outputs.js";
import { hasRegion } from "../../../install/disk/output.js";
import { findSecrets } from "../../../install/trust/secrets.js";
import { HAND_WRITTEN_PLACES } from "../../../tools/items/hand-written.js";
import { type ItemDraft, type LiftContext, notLifted } from "./draft.js";
import { draftHooks } from "./hooks.js";
import { draftMarkdownItems } from "./markdown.js";
import { draftServers } from "./servers.js";

export interface LiftInput extends Pick<LiftContext, "snapshot" | "home"> {
  readonly locks: readonly Lock[];
  readonly isExcluded: (path: string) => boolean;
  /** The texts that have become nodes. */
  readonly instructions: readonly string[];
}

function installedBy(locks: readonly Lock[]): LiftContext["isInstalled"] {
  const whole = new Set(locks.flatMap(itemOutputs).flatMap((output) => (hasRegion(output) ? [] : output.path)));
  const members = new Set(
    locks.flatMap(({ items, aliases }) =>
      [...items.values()].flatMap(({ outputs = [] }) => outputs.map(({ path, keys }) => JSON.stringify([realPathIn(aliases, path), keys]))),
    ),
  );
  return (path, keys) => (keys ? members.has(JSON.stringify([path, keys])) : chainTo(path).some((above) => whole.has(above)));
}

async function draftAll(context: LiftContext): Promise<ItemDraft[]> {
  const drafts: ItemDraft[] = [];
  for (const place of HAND_WRITTEN_PLACES.filter(({ kind }) => kind !== "hook")) {
    drafts.push(...(await (place.kind === "mcp" ? draftServers : draftMarkdownItems)(context, place)));
  }
  return [...drafts, ...(await draftHooks(context, HAND_WRITTEN_PLACES.filter(({ kind }) => kind === "hook")))];
}

/** The place of a secret in each draft that has one. */
async function secretsIn(drafts: readonly ItemDraft[]): Promise<Map<ItemDraft, string>> {
  const owners = new Map(drafts.flatMap((draft) => draft.files.filter(({ bytes }) => isText(bytes)).map(({ path, bytes }) => [{ name: path, bytes }, draft] as const)));
  const found = await findSecrets([...owners.keys()]);
  return new Map(found.map(({ file, line }) => [owners.get(file) as ItemDraft, `line ${line} of \`${nameOf(file.name)}\``]));
}

export async function liftItems(input: LiftInput): Promise<{ items: ItemDraft[]; findings: Finding[] }> {
  const { snapshot, home, locks, isExcluded, instructions } = input;
  const findings: Finding[] = [];
  const drafts = await draftAll({ snapshot, home, isInstalled: installedBy(locks), findings });
  const secrets = await secretsIn(drafts);
  const lifted = new Map<string, ItemDraft>();
  for (const draft of drafts) {
    const { kind, from, identity } = draft;
    const [id, secret] = [itemId(draft), secrets.get(draft)];
    const [first, what] = [lifted.get(id.toLowerCase()), `\`${id}\` in \`${from}\``];
    if (isExcluded(kind === "skill" ? `${from}/SKILL.md` : from)) findings.push(notLifted(from, what, "`--exclude` names it"));
    else if (secret) findings.push(notLifted(from, what, `${secret} looks like a secret`, "take that out and import again, or copy the item by hand"));
    else if (kind === "rule" && instructions.some((text) => identity !== "" && text.endsWith(identity))) {
      findings.push(notLifted(from, what, "a node has its text", "delete it once the source is installed, or its text is read twice"));
    } else if (first && first.identity !== identity) {
      findings.push(notLifted(from, what, `\`${first.from}\` has another of that name`, "`add` does not replace it, so delete or rename it first"));
    } else {
      findings.push(...(draft.findings ?? []));
      if (!first) lifted.set(id.toLowerCase(), draft);
    }
  }
  return { items: [...lifted.values()], findings };
}
