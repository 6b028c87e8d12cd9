/** What an agent is told when its session starts. */
import type { Vendor } from "../../schema/generated/output/hook.js";
import { statOf } from "../base/files.js";
import { quoteAll } from "../base/words.js";
import { recordsKey } from "../contract/open.js";
import { remember } from "../source/store.js";
import type { Dossier, Piece } from "./dossier.js";
import { type Drift, findDrift } from "./drift.js";
import { type Caller, projectAt } from "./identity.js";
import { unloadedOwnText } from "./unloaded-text.js";

export interface Briefing {
  readonly text: string;
  readonly drift: readonly string[];
}

/** Claude Code takes 10,000 characters and Codex about 2,500 tokens. Past that, both give the agent only a preview. */
const MOST_BYTES = 9800;
/** How many of the pieces that are left out are sure to be named. */
const MOST_LINES = 12;
const LEFT_OUT =
  "# Left out for size\n\nOpen these, or get them all with `contexts context` or `contexts contract <agent>`:";

const sizeOf = (parts: readonly string[]): number => Buffer.byteLength(parts.join("\n\n"));

/** Whole pieces in their order. Room is kept for naming those that are left out. */
function fit(head: readonly string[], pieces: readonly Piece[]): string[] {
  const all = [...head, ...pieces.map(({ text }) => text)];
  if (sizeOf(all) <= MOST_BYTES) return all;
  const [parts, lines] = [[...head], [] as string[]];
  const reserve = [LEFT_OUT, ...pieces.slice(-MOST_LINES).map(({ line }) => line)];
  for (const { text, line } of pieces) {
    if (sizeOf([...parts, text, ...reserve]) <= MOST_BYTES) parts.push(text);
    else lines.push(line);
  }
  const shown = lines.filter((_, index) => sizeOf([...parts, LEFT_OUT, ...lines.slice(0, index + 1)]) <= MOST_BYTES);
  return [...parts, LEFT_OUT, ...(shown.length > 0 ? [shown.join("\n")] : [])];
}

function driftLines(root: string, { causes, caches }: Dossier, drifts: readonly Drift[]): string[] {
  const paths = new Set(drifts.map(({ path }) => path));
  const absent = caches.filter((cache) => !statOf(`${root}/${cache}`));
  return [
    ...(paths.size > 0 ? [`Drift from the lock in ${quoteAll(paths)}: see \`contexts status\`.`] : []),
    ...causes.slice(0, 3).map((cause) => `Drift: ${cause}; run \`contexts sync\`.`),
    ...(absent.length > 0 ? [`Paths under ${quoteAll(absent)} open only after \`contexts install\`.`] : []),
  ];
}

export async function brief(cwd: string, vendor: Vendor, caller: Caller): Promise<Briefing> {
  const project = projectAt(cwd);
  const key = JSON.stringify([recordsKey(project), project.cwd, vendor, caller]);
  const dossier = await remember("dossiers", key, async () =>
    (await import("./dossier.js")).compileDossier(project, vendor, caller),
  );
  const drifts = findDrift(project.root, dossier.watched);
  const drift = driftLines(project.root, dossier, drifts);
  const notes = [...drift, ...(project.cwd === project.root ? [] : [`Paths below start at \`${project.root}\`.`])];
  const opening = dossier.openings.find((text) => sizeOf([...notes, text, LEFT_OUT]) <= MOST_BYTES) ?? "";
  const unread = dossier.pieces.filter(
    ({ loadedFrom }) => loadedFrom === undefined || drifts.some(({ target }) => target === loadedFrom),
  );
  const ownText = await unloadedOwnText(project, vendor, dossier.installation);
  return { text: fit([...notes, opening], [...unread, ...ownText]).join("\n\n"), drift };
}
