/** What one source offers. No other source is fetched, not even one that it requires. */
import type {
  OfferedInstructions,
  OfferedItem,
  OfferedPlugin,
  OfferResult,
} from "../../../schema/generated/output/offer.js";
import { ContextsError, type Problem } from "../../base/error.js";
import { compareText } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { textField } from "../../formats/items/frontmatter.js";
import { ITEM_KINDS, itemId } from "../../formats/items/item-id.js";
import { readListedPlugins } from "../../formats/items/manifests.js";
import type { SelectedItems } from "../../formats/items/read-items.js";
import { selectsWhole } from "../../formats/items/selection.js";
import type { Lock } from "../../formats/lock/lock.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { selectItems } from "../resolve/items/select.js";
import { rulesOf, tagOf } from "../resolve/mapping-rules.js";
import type { ResolvedSource } from "../resolve/source-loader.js";
import { withSecretsWithheld } from "../trust/item-secrets.js";
import { instructionsCost, itemCost } from "./token-cost.js";

async function listInstructions(source: ResolvedSource, problems: Problem[]): Promise<OfferedInstructions[]> {
  const { snapshot } = source;
  const byFolder = new Map<string, string[]>();
  for (const { key, layers } of rulesOf(source, tagOf(source, "."), false, problems)) {
    append(byFolder, key, ...layers.flatMap(({ path }) => (snapshot.has(path) ? path : [])));
  }
  await snapshot.load([...byFolder.values()].flat());
  return [...byFolder]
    .sort(([a], [b]) => compareText(a, b))
    .map(([folder, files]) => {
      const text = files.map((path) => snapshot.read(path).toString()).join("\n");
      return { folder, files, tokens: instructionsCost(folder, text) };
    });
}

function listItems({ items, faulty }: SelectedItems): OfferedItem[] {
  const sound = items.map((item): OfferedItem => {
    const { kind, name, description, path, plugins, runs } = item;
    return { kind, name, description, path, plugins: [...plugins], tokens: itemCost(item), runs: [...runs] };
  });
  const others = faulty.map(
    ({ kind, name, path, fault, plugins }): OfferedItem => ({
      kind,
      name,
      path,
      fault,
      description: "",
      plugins: [...plugins],
      runs: [],
    }),
  );
  return [...sound, ...others].sort(
    (a, b) => ITEM_KINDS.indexOf(a.kind) - ITEM_KINDS.indexOf(b.kind) || compareText(a.name, b.name),
  );
}

async function listPlugins(source: ResolvedSource, items: readonly OfferedItem[]): Promise<OfferedPlugin[]> {
  const { snapshot, offer, request } = source;
  const { only = [] } = request;
  const listed =
    offer.items === "undeclared" ? await readListedPlugins({ source: source.name, snapshot }, request) : [];
  return listed.flatMap(({ name, entry, location }): OfferedPlugin | [] => {
    const description = textField(entry.description) ?? "";
    const ids = items.filter(({ plugins }) => plugins.includes(name)).map(itemId);
    if (!("repo" in location)) return ids.length > 0 ? { name, description, items: ids } : [];
    return selectsWhole(only, name) ? { name, description, items: [], url: withoutCredentials(location.repo.url) } : [];
  });
}

/** `locks` are those whose outputs may be on disk. */
export async function listOfferOf(source: ResolvedSource, locks: readonly Lock[]): Promise<OfferResult> {
  const { name, request, pin, offer } = source;
  const selected = await selectItems(source, locks, { listsFaults: true });
  const required = offer.items === "undeclared" ? [] : Object.entries(offer.sources ?? {});
  // A source that it requires may have what it lacks itself.
  const [unmatched] = required.length > 0 ? [] : selected.unmatched;
  if (unmatched) throw new ContextsError("usage", `\`${name}\` offers no \`${unmatched.entry}\``, unmatched);
  const problems: Problem[] = [];
  const [instructions, items] = [
    await listInstructions(source, problems),
    await withSecretsWithheld(listItems(selected)),
  ];
  return {
    source: { name, url: request.url, commit: pin.commit, resolved: pin.resolved, tags: Object.keys(offer.tags) },
    instructions,
    items,
    plugins: await listPlugins(source, items),
    requires: required.map(([other, { url }]) => ({ name: other, url: withoutCredentials(url) })),
    findings: [
      ...problems.map(({ file: path, ...problem }) => ({
        code: "invalid-source",
        severity: "warning" as const,
        path,
        ...problem,
      })),
      ...selected.notes.map((message) => ({ code: "left-out", severity: "note" as const, message })),
    ],
  };
}
