import type { OfferResult } from "../../schema/generated/output/offer.js";
import type { Session } from "../base/session.js";
import type { SourceRequest } from "../formats/lock/lock.js";
import { DEFAULT_TAG, EVERY_TARGET } from "../formats/manifest/manifest.js";
import { findProject } from "../install/disk/project.js";
import { type AddOptions, checkedSourcePath } from "../install/pipeline/add.js";
import { checkSelectors } from "../install/pipeline/item-choices.js";
import { listOfferOf } from "../install/pipeline/list-offer.js";
import { identifySource } from "../install/resolve/identify.js";
import { openManifestDraft, withEdits } from "../install/resolve/manifest-draft.js";
import { createSourceLoader } from "../install/resolve/source-loader.js";
import { checkTagExists } from "../install/resolve/target-specs.js";

export type ListOfferOptions = Session & Pick<AddOptions, "source" | "name" | "path" | "tag" | "only">;

/** What a source offers at its newest commit, whatever the project has chosen of it so far. Changes nothing. */
export async function listOffer(options: ListOfferOptions): Promise<OfferResult> {
  const { only = [], tag = DEFAULT_TAG } = options;
  checkSelectors(only);
  const project = findProject(options);
  const start = await openManifestDraft(project, createSourceLoader(project, options));
  const { name, fetchUrl, edits } = await identifySource(start, { ...options, path: checkedSourcePath(options) });
  const { path, ref, version } = (await withEdits(start, edits)).manifest.sources[name] as SourceRequest;
  const request = { url: fetchUrl, path, ref, version, tag: { [EVERY_TARGET]: tag }, only: [...only] };
  const source = await start.loader.open(name, request, undefined);
  checkTagExists(tag, [source]);
  return listOfferOf(source, start.history);
}
