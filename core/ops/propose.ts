import fs from "node:fs";
import path from "node:path";
import type { Proposal, ProposeResult } from "../../schema/generated/output/propose.js";
import type { Finding } from "../../schema/generated/output.js";
import { applyProposal } from "../authoring/propose/apply-proposal.js";
import { findEdited } from "../authoring/propose/edits.js";
import { reviseNode } from "../authoring/propose/node.js";
import { isOwnText } from "../authoring/propose/own-text.js";
import { type ProposePlan, planProposals, refuseOvertaken } from "../authoring/propose/plan.js";
import { pinnedRenderer } from "../authoring/propose/renderer.js";
import { openSourceFiles } from "../authoring/propose/source-files.js";
import { type EditedOutput, traceEdits } from "../authoring/propose/trace.js";
import { saveFiles } from "../authoring/save.js";
import { ContextsError } from "../base/error.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { decodeText } from "../base/text.js";
import { HOME } from "../install/disk/layout.js";
import { findProject, insideProject, refuseMistyped } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { namesOfFile, shownAs } from "../install/disk/wanted-outputs.js";
import { createSourceLoader } from "../install/resolve/source-loader.js";
import { checkLockPolicy } from "../install/trust/gate.js";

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

async function prepare(options: ProposeOptions): Promise<ProposePlan> {
  const project = findProject(options);
  const [projectState, loader] = [readProjectState(project), createSourceLoader(project, options)];
  await checkLockPolicy(projectState, options);
  const { lock } = projectState;
  const renderer = pinnedRenderer(projectState, loader);
  const originals = openSourceFiles(projectState, renderer);
  const paths = (options.paths ?? []).map((typed) => insideProject(project, typed));
  refuseMistyped(project, paths);
  const isAsked = ({ output: file, leaving }: EditedOutput): boolean =>
    options.node === undefined &&
    !leaving &&
    (paths.length === 0 || namesOfFile(file, lock).some((name) => paths.some((one) => isWithin(one, name))));
  const [edits, ownTexts] = [[] as EditedOutput[], new Set<string>()];
  for (const edit of await findEdited(projectState, loader)) {
    if (!edit.leaving && (await isOwnText(projectState, renderer, edit))) ownTexts.add(edit.output.path);
    else edits.push({ ...edit, name: shownAs(edit.output, [lock]) });
  }
  const tracing = { projectState, loader, renderer, originals, ownTexts };
  const asked = edits.filter(isAsked);

  const traced =
    options.node === undefined
      ? await traceEdits(tracing, asked, options.local === true)
      : {
          revisions: await reviseNode(lock, renderer, originals, options.node, readNodeText(project.cwd, options)),
          newFiles: new Map(),
          notes: [],
        };
  return planProposals(tracing, { asked, others: edits.filter((edit) => !isAsked(edit)) }, traced);
}

async function writePatches({ projectState, drafts }: ProposePlan, session: Session): Promise<Proposal[]> {
  const proposals = drafts.map(({ proposal }) => ({
    ...proposal,
    patchFile: `${PATCHES}/${proposal.source}.patch`,
  }));
  const files = new Map(proposals.map(({ patchFile, patch }) => [patchFile, patch]));
  // A patch outlives `reset`, which takes away the rules that keep a private source's text out of git.
  if (files.size > 0) await saveFiles(projectState.disk, files.set(`${PATCHES}/.gitignore`, "*\n"), session);
  return proposals;
}

function strayFinding({ name }: EditedOutput): Finding {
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
  return applyProposal(plan, { ...preview, findings }, options.message, session);
}
