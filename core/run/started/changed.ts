/** Which changes would alter what a run's gates and `setup` start. A command is only as fixed as its scripts are. */
import { posix } from "node:path";
import { type Change, changesBetween } from "../../contract/check/changes.js";
import type { Checkout } from "../../git/checkout.js";
import { gitLine } from "../../git/literal.js";
import { readBlobs } from "../../git/objects.js";
import type { Span } from "../boundary.js";
import { repositoriesOf, type Terms } from "../terms.js";
import { type Entry, type Files, filesOf } from "./files.js";
import { traceCommands } from "./trace.js";

async function textOf(checkout: Checkout, id: string | undefined): Promise<string> {
  const [blob] = await readBlobs(checkout, id ? [id] : []);
  return blob?.toString() ?? "";
}

async function filesBefore({ checkout, from }: Span, root: string): Promise<Files> {
  const empty = await gitLine(checkout, ["hash-object", "-t", "tree", "--stdin"], { input: "" });
  const entries = (await changesBetween(checkout, empty, from)).map(({ path, after, id, link }): [string, Entry] => [
    posix.join(root, path),
    { link, isExecutable: after === "executable", read: () => textOf(checkout, id) },
  ]);
  return filesOf(new Map(entries));
}

/** The paths among `changes`. The commands are followed through the files as they were before. */
export async function changedStartedScripts(
  terms: Terms,
  span: Span,
  changes: readonly Change[],
): Promise<Set<string>> {
  const { repository, checkout } = span;
  // A gate's worktrees lie side by side. One for several repositories runs in the folder above them.
  const top = `/worktrees/${repository.name}`;
  const root = posix.join(top, checkout.prefix);
  const commands = terms.plan.gates.flatMap(({ command, units = [] }) => {
    const [only, other] = repositoriesOf(terms, units);
    const elsewhere = `/worktrees/${only && !other ? only.name : ""}`;
    return command ? { command, cwd: only?.id === repository.id && !other ? root : posix.resolve(elsewhere) } : [];
  });
  if (repository.setup) commands.push({ command: repository.setup, cwd: root });
  const changed = new Set<string>();
  if (commands.length === 0 || changes.length === 0) return changed;

  const before = await filesBefore(span, root);
  const { files, parts } = await traceCommands(before, commands, [root, top]);
  for (const { path, id, after } of changes) {
    const place = posix.join(root, path);
    const used = parts.get(place);
    if (files.has(place) || (used && after === "link")) changed.add(path);
    else if (used) {
      const [was = "", is] = await Promise.all([before.entries.get(place)?.read(), textOf(checkout, id)]);
      if (used.some((part) => part(was) !== part(is))) changed.add(path);
    }
  }
  return changed;
}
