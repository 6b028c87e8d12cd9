import type { Finding } from "../../../schema/generated/output.js";
import type { Session } from "../../base/session.js";
import { itemId } from "../../formats/items/item-id.js";
import { hasManifest } from "../../formats/lock/lock.js";
import type { ProjectState } from "../disk/project-state.js";
import { openManifestDraft } from "../resolve/manifest-draft.js";
import { resolveDraft } from "../resolve/open-sources.js";
import { createSourceLoader } from "../resolve/source-loader.js";
import { refuseOffline, unlockPins } from "../resolve/unlock-pins.js";
import { changedItems } from "./item-changes.js";
import { changedCopies, changedTargets, withoutConversions } from "./summary.js";

export interface UpstreamStatus {
  /** The installed targets, and the ids of the items, that `update` would change or remove. */
  readonly stale: ReadonlySet<string>;
  readonly findings: readonly Finding[];
}

export async function checkUpstream({ project, lock }: ProjectState, session: Session): Promise<UpstreamStatus> {
  refuseOffline(session);
  const draft = await openManifestDraft(project, createSourceLoader(project, session));
  const next = await resolveDraft(await unlockPins(draft, { movePins: true }));
  const changes = withoutConversions(changedTargets(lock, next.lock), lock, next.lock);
  const added = changes.flatMap(({ target, change }) => (change === "added" ? target : []));
  const copies = hasManifest(lock) ? changedCopies(lock, next.lock) : [];
  const items = changedItems(lock, next.lock).map(itemId);
  const findings = [
    ...items.filter((id) => !lock.items.has(id)).map((id) => `upstream has the new item \`${id}\``),
    ...added.map((target) => `upstream has new context for \`${target}\``),
    ...copies.map((name) => `upstream has changed files of \`${name}\` that agents may open`),
  ].map((message): Finding => ({ code: "stale", severity: "error", message, hint: "run `contexts update`" }));
  return { stale: new Set([...changes.map(({ target }) => target), ...items]), findings };
}
