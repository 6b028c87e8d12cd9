/** The task history of the base: what it means for a delivery, and the entries that the delivery adds. */
import { replaceFile } from "../../base/files.js";
import { joinPath } from "../../base/paths.js";
import type { Agent } from "../../contract/agents.js";
import { withOpenExceptions } from "../../contract/first-merge.js";
import { formatHistory, HISTORY_NAME, parseHistory, withTask } from "../../contract/history.js";
import { parseIfSound } from "../../disk/locks.js";
import { type Project, readHistoryText, readLockText } from "../../disk/project.js";
import { readExcluded, writeExcluded } from "../../git/exclude.js";
import { readBlobs } from "../../git/objects.js";
import { editTree } from "../../git/trees.js";
import { withoutSecrets } from "../../trust/secrets.js";
import { hasCommand } from "../gate.js";
import { now } from "../records.js";
import type { Shift } from "../shift.js";
import { projectAt } from "../site.js";
import { type Destination, type Parcel, writingUnits } from "./parcel.js";

type Built = Parcel & { readonly changed: readonly string[] };

/** The project, if it is under `commit: none`. Its history is then a file that git is kept from. */
function ifPrivate({ run }: Shift, { repository }: Destination): Project | undefined {
  const project = projectAt(run.home, repository);
  return parseIfSound(project, readLockText(project))?.settings.commit === "none" ? project : undefined;
}

async function historyText(shift: Shift, destination: Destination): Promise<string | undefined> {
  const { origin, onto } = destination;
  const project = ifPrivate(shift, destination);
  if (project) return readHistoryText(project);
  return (await readBlobs(origin, [`${onto}:${joinPath(origin.prefix, HISTORY_NAME)}`]))[0]?.toString();
}

/** The sealed agents, less the first-merge exceptions that have ended since. */
export async function agentsNow(shift: Shift, parcel: Parcel): Promise<Agent[]> {
  const { run, terms } = shift;
  const { agents = [], zones = [] } = parcel.repository.charter ?? {};
  const current = withOpenExceptions(agents, zones, await historyText(shift, parcel));
  return writingUnits(run, terms, parcel.repository).map(({ agent }) =>
    current.find(({ id }) => id === agent.id)?.untilFirstMerge.length === 0 ? { ...agent, untilFirstMerge: [] } : agent,
  );
}

/** True after a delivery that was killed between moving the base and saving its record. */
export async function isRecorded(shift: Shift, parcel: Parcel): Promise<boolean> {
  const { record } = shift.run;
  const { history } = parseHistory(await historyText(shift, parcel));
  return history.some(({ id, mergedAt }) => id === record.id && mergedAt >= record.createdAt);
}

/** With an entry for each agent that has built something. A listed repository is no agent, and has no build state. */
async function nextHistory(shift: Shift, parcel: Built): Promise<string | undefined> {
  const { run, terms } = shift;
  const { id, kind, title, workers } = run.record;
  const files = new Map<string, Set<string>>();
  for (const unit of writingUnits(run, terms, parcel.repository).filter((one) => one.kind !== "repository")) {
    const own = workers.filter(({ units, archetype }) => units.includes(unit.id) && archetype === "implementer");
    const made = new Set(own.flatMap(({ work }) => work.flatMap((one) => one.changed ?? [])));
    const built = parcel.changed.filter((file) => kind === "task" || made.has(file));
    if (built.length > 0) files.set(unit.agent.id, new Set([...(files.get(unit.agent.id) ?? []), ...built]));
  }
  if (files.size === 0) return undefined;
  const blocking = terms.plan.gates.filter(({ gateType }) => gateType === "blocking");
  const gates = blocking.map((gate) => (hasCommand(gate) ? gate.command : gate.criterion));
  const words = await withoutSecrets({ description: title, gates });
  const entry = { id, ...words, base: parcel.base.name, mergedAt: now(), commit: parcel.work };
  let history = parseHistory(await historyText(shift, parcel));
  for (const [agent, built] of files) history = withTask(history, { ...entry, agent, files: [...built] });
  return formatHistory(history);
}

export async function withEntries(shift: Shift, parcel: Built, tree: string): Promise<string> {
  const text = ifPrivate(shift, parcel) ? undefined : await nextHistory(shift, parcel);
  return text ? editTree(parcel.origin, tree, HISTORY_NAME, text) : tree;
}

/** What `withEntries` left out of the merge. */
export async function recordPrivately(shift: Shift, parcel: Built): Promise<void> {
  const text = ifPrivate(shift, parcel) && (await nextHistory(shift, parcel));
  if (!text) return;
  await writeExcluded(parcel.origin, [...readExcluded(parcel.origin), HISTORY_NAME]);
  replaceFile(`${parcel.origin.folder}/${HISTORY_NAME}`, text);
}
