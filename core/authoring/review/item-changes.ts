/** Which items differ between two versions of a source, and what each would newly run. */
import type { OfferedItemChange } from "../../../schema/generated/output/review.js";
import { withLf } from "../../base/hash.js";
import { compareText } from "../../base/paths.js";
import { itemId } from "../../formats/items/item-id.js";
import { approvalHashOf } from "../../install/resolve/items/lock-item.js";
import { withoutSecrets } from "../../install/trust/secrets.js";
import type { OfferedItem } from "../offered-items.js";

const keyOf = ({ item, tag = "" }: OfferedItem): string => `${itemId(item)} ${tag}`;

/** A working tree on Windows has other line ends than its commit, and that is no change. */
function contentHashOf({ item }: OfferedItem): string {
  const files = item.files.map((file) => ({ ...file, bytes: withLf(file.bytes) }));
  return approvalHashOf({ ...item, definition: item.definition.replaceAll("\r\n", "\n"), files });
}

function describe(before: OfferedItem | undefined, after: OfferedItem | undefined): OfferedItemChange[] {
  if (before && after && contentHashOf(before) === contentHashOf(after)) return [];
  const { item, tag } = (after ?? before) as OfferedItem;
  const status = !after ? "removed" : before ? "changed" : "added";
  const runs = after?.item.runs ?? [];
  const newRuns = runs.filter((line) => !before?.item.runs.includes(line));
  return [{ kind: item.kind, name: item.name, tag, path: item.path, status, needsApproval: runs.length > 0, newRuns }];
}

/** A review is posted where others read it, and a server's command line may hold a secret. */
export async function listItemChanges(
  base: readonly OfferedItem[],
  head: readonly OfferedItem[],
): Promise<OfferedItemChange[] | undefined> {
  if (base.length + head.length === 0) return undefined;
  const before = new Map(base.map((one) => [keyOf(one), one]));
  const after = new Map(head.map((one) => [keyOf(one), one]));
  const keys = [...new Set([...before.keys(), ...after.keys()])].sort(compareText);
  const changes = keys.flatMap((key) => describe(before.get(key), after.get(key)));
  const shown = await withoutSecrets(changes.map(({ newRuns }) => newRuns));
  return changes.map((change, index) => ({ ...change, newRuns: shown[index] ?? [] }));
}
