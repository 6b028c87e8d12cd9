import fs from "node:fs";
import path from "node:path";
import type { Proposal, ProposeResult } from "../../schema/generated/output/propose.js";
import type { Finding } from "../../schema/generated/output.js";
import { saveFiles } from "../author/save.js";
import { ContextsError } from "../base/error.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { decodeText } from "../base/text.js";
import { HOME } from "../disk/layout.js";
import { namesOfFile, shownAs } from "../disk/outputs.js";
import { findProject, insideProject, refuseMistyped } from "../disk/project.js";
import { survey } from "../disk/survey.js";
import { findEdited } from "../propose/edits.js";
import { reviseNode } from "../propose/node.js";
import { openOriginals } from "../propose/originals.js";
import { isOwnText } from "../propose/own-text.js";
import { makePlan, type Plan, refuseOvertaken } from "../propose/plan.js";
import { pinnedPress } from "../propose/press.js";
import { type Edit, trace } from "../propose/trace.js";
import { createShelf } from "../resolve/shelf.js";
import { admitLock } from "../trust/gate.js";
import { carryOut } from "./flow/carry-out-proposal.js";

export interface ProposeOptions extends Session {
  /** Only edits at or below these paths. */
  readonly paths?: readonly string[];
  /** Why: the commit's message. */
  readonly message?: string;
  /** Keep additions in the folder's own file. */
  readonly local?: boolean;
  /** Write a patch for each source, and change nothing else. */
  readonly patch?: boolean;
  /** Propose this node, as `path` or `source:path`, in the place of the edits. It needs `file` or `text`. */
  readonly node?: string;
  readonly file?: string;
  readonly text?: string;
  readonly dryRun?: boolean;
  /** Called before anything is pushed or written. */
  readonly confirm?: (preview: ProposeResult) => Promise<boolean>;
}

const PATCHES = `${HOME}/patches`;

const usage = (message: string): ContextsError =>
  new ContextsError("usage", message, { hint: "see `contexts propose --help`" });

function checkOptions({ node, file, text, local, patch, paths = [] }: ProposeOptions): void {
  if ((node === undefined) !== ((file ?? text) === undefined)) throw usage("`--node` and `--file` go together");
  if (node !== undefined && (local || paths.length > 0)) throw usage("`--node` takes neither `--local` nor paths");
  if (local && patch) throw usage("`--local` and `--patch` exclude each other");
}

function readNodeText(cwd: string, { file = "", text }: ProposeOptions): string {
  if (text !== undefined) return decodeText("text", Buffer.from(text));
  const stats = fs.statSync(path.resolve(cwd, file), { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw usage(`there is no file \`${file}\``);
  checkSize(file, stats.size, LIMITS.contextFileBytes);
  return decodeText(file, fs.readFileSync(path.resolve(cwd, file)));
}

async function prepare(options: ProposeOptions): Promise<Plan> {
  const project = findProject(options);
  const [surveyed, shelf] = [survey(project), createShelf(project, options)];
  await admitLock(surveyed, options);
  const { lock } = surveyed;
  const press = pinnedPress(surveyed, shelf);
  const originals = openOriginals(surveyed, press);
  const paths = (options.paths ?? []).map((typed) => insideProject(project, typed));
  refuseMistyped(project, paths);
  const isAsked = ({ output: file, leaving }: Edit): boolean =>
    options.node === undefined &&
    !leaving &&
    (paths.length === 0 || namesOfFile(file, lock).some((name) => paths.some((one) => isWithin(one, name))));
  const [edits, ownTexts] = [[] as Edit[], new Set<string>()];
  for (const edit of await findEdited(surveyed, shelf)) {
    if (!edit.leaving && (await isOwnText(surveyed, press, edit))) ownTexts.add(edit.output.path);
    else edits.push({ ...edit, name: shownAs(edit.output, [lock]) });
  }
  const tracing = { surveyed, shelf, press, originals, ownTexts };
  const asked = edits.filter(isAsked);

  const traced =
    options.node === undefined
      ? await trace(tracing, asked, options.local === true)
      : {
          revisions: await reviseNode(lock, press, originals, options.node, readNodeText(project.cwd, options)),
          newFiles: new Map(),
          notes: [],
        };
  return makePlan(tracing, { asked, others: edits.filter((edit) => !isAsked(edit)) }, traced);
}

async function writePatches({ surveyed, drafts }: Plan, session: Session): Promise<Proposal[]> {
  const proposals = drafts.map(({ proposal }) => ({
    ...proposal,
    patchFile: `${PATCHES}/${proposal.source}.patch`,
  }));
  const files = new Map(proposals.map(({ patchFile, patch }) => [patchFile, patch]));
  // A patch outlives `reset`, which takes away the rules that keep a private source's text out of git.
  if (files.size > 0) await saveFiles(surveyed.disk, files.set(`${PATCHES}/.gitignore`, "*\n"), session);
  return proposals;
}

function strayFinding({ name }: Edit): Finding {
  return {
    code: "stray",
    severity: "note",
    path: name,
    message: `\`${name}\` is no file that the lock installs, so it is left out`,
    hint: "propose a new node with `contexts propose --node <path> --file <f>`",
  };
}

function ownFinding(file: string): Finding {
  return {
    code: "own-text",
    severity: "note",
    path: file,
    message: `\`${file}\` holds text of the project's own, so it is left out`,
    hint: "`contexts sync` keeps it as the folder's own file",
  };
}

/** Sends edits of installed text to the files that it was rendered from. */
export async function propose(options: ProposeOptions = {}): Promise<ProposeResult> {
  checkOptions(options);
  const { cwd, offline, interactive, onProgress } = options;
  const session = { cwd, offline, interactive, onProgress };
  const plan = await prepare(options);
  const strays = plan.others.filter(({ leaving }) => leaving);
  const leftOut =
    options.node === undefined ? [...strays.map(strayFinding), ...[...plan.ownTexts].map(ownFinding)] : [];
  const preview: ProposeResult = {
    applied: false,
    edits: [...new Set(plan.asked.map(({ name }) => name))],
    proposals: plan.drafts.map(({ proposal }) => proposal),
    restored: [],
    findings: [...leftOut, ...plan.notes],
  };
  if (options.dryRun || plan.asked.length + plan.drafts.length === 0) return preview;
  if (options.patch) return { ...preview, applied: true, proposals: await writePatches(plan, session) };
  await refuseOvertaken(plan);
  if (options.confirm && !(await options.confirm(preview))) return preview;
  const findings = preview.findings.filter(({ code }) => code !== "added");
  return carryOut(plan, { ...preview, findings }, options.message, session);
}
