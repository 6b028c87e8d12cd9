/** A repo with neither a manifest nor a tree offers the items that are found in it. */
import { findRemotePlugins } from "../../../formats/items/read-items.js";
import type { SourceRequest } from "../../../formats/lock/lock.js";
import type { Offer } from "../../../formats/manifest/manifest.js";
import type { LoadedSource } from "../../render/inputs.js";

/** The selected entries of its marketplace that live in other repos are sources that it requires. */
export async function offerOfPlainRepo(
  { name, snapshot }: LoadedSource,
  { url, path, only }: SourceRequest,
): Promise<Offer> {
  const remote = await findRemotePlugins(snapshot, { source: name, address: { url, path }, only });
  // Messages call an entry by its name as a source, which may differ from the one in the marketplace.
  const wanted = remote.filter((plugin) => !only?.includes(`!plugin:${plugin.name}`));
  const sources = Object.fromEntries(wanted.map(({ name: plugin, ...address }) => [plugin, address]));
  return { mappings: {}, tags: {}, items: "undeclared", sources };
}
