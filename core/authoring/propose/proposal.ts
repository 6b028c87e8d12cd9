/** One source's revision, verified and described: who must agree, and the patch. */
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { Proposal } from "../../../schema/generated/output/propose.js";
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { rejectProblems } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { joinPath } from "../../base/paths.js";
import { sortedEntries } from "../../base/records.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { distinctOwners } from "../../formats/tree/build.js";
import { responsibleNodeOf } from "../../formats/tree/tree.js";
import type { LoadedSource } from "../../install/render/inputs.js";
import { splitLines } from "../../install/render/parts.js";
import { holdsSecretValue } from "../../install/trust/secrets.js";
import { sourceFolderOf } from "../../sources/open.js";
import { checkSource } from "../verify/check.js";
import type { TraceContext } from "./context.js";
import { overlaySnapshot, type Revision } from "./renderer.js";

export interface ProposalDraft {
  readonly proposal: Proposal;
  /** By path from the top of the repository, or of the folder. */
  readonly files: Revision;
}

/** What was wrong before is not this proposal's to mend. */
async function refuseNewErrors({ name, snapshot }: LoadedSource, revision: Revision): Promise<void> {
  const keyOf = ({ code, path, message }: VerifyFinding): string => JSON.stringify([code, path, message]);
  const { findings } = await checkSource(overlaySnapshot(snapshot, revision), name);
  const errors = findings.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return;
  const known = new Set((await checkSource(snapshot, name)).findings.map(keyOf));
  const fresh = errors.filter((finding) => !known.has(keyOf(finding)));
  const problems = fresh.map(({ path, line, message, hint }) => ({ file: `${name}:${path}`, line, message, hint }));
  rejectProblems("unverified", problems);
}

/** A secret that was pushed cannot be taken back, and hidden text would stop every project that updates. */
async function refuseUnsafeLines(file: string, old: string, text: string): Promise<void> {
  const { auditFiles } = await import("../../install/trust/audit-files.js");
  const [known, lines] = [new Set(splitLines(old)), splitLines(text)];
  const findings = await auditFiles([{ name: file, bytes: Buffer.from(text) }], {});
  const values = lines.flatMap((one, at) =>
    holdsSecretValue(one) && !findings.some(({ line }) => line === at + 1)
      ? { line: at + 1, message: "this is the value of a secret variable" }
      : [],
  );
  const hint = "remove it; if it is meant to be there, make this change in the source itself";
  const added = [...findings, ...values].filter(({ line }) => !known.has(lines[line - 1] ?? ""));
  const problems = added.map(({ line, message }) => ({ file, line, message, hint }));
  rejectProblems("unverified", problems);
}

/** As they are before the change, since a proposal cannot choose who approves it. */
function ownersOf({ tree }: LoadedSource, paths: readonly string[]): string[] {
  const owners = tree ? paths.flatMap((path) => responsibleNodeOf(tree, path)?.owners ?? []) : [];
  return distinctOwners(owners).filter((owner) => owner !== ANYONE);
}

function branchFor(commit: string, revision: Revision): string {
  const [first = ""] = revision.keys();
  const topic = first.replace(/\/NODE\.md$|\.\w+$/, "").toLowerCase();
  const words = topic.match(/[a-z\d]+/g)?.join("-") ?? "edit";
  // The same change has the same branch, so proposing it again finds the first.
  return `contexts/${words.slice(0, 40)}-${sha256(JSON.stringify([commit, ...revision])).slice(0, 8)}`;
}

/** `undefined` if the revision changes nothing. */
export async function draftProposal(
  { state, originals }: TraceContext,
  loadedSource: LoadedSource,
  revised: Revision,
): Promise<ProposalDraft | undefined> {
  const { name } = loadedSource;
  const source = state.lock.sources.get(name);
  const root = source?.commit ? sourceFolderOf(source.request, source) : ".";
  const revision = new Map<string, string>();
  let patch = "";
  for (const [path, text] of sortedEntries(revised)) {
    const old = await originals.read(name, path);
    if (old === text) continue;
    if (name !== LOCAL) await refuseUnsafeLines(`${name}:${path}`, old, text);
    revision.set(path, text);
    const from = (await originals.has(name, path)) ? `a/${joinPath(root, path)}` : "/dev/null";
    const changes = structuredPatch(from, `b/${joinPath(root, path)}`, old, text, undefined, undefined, { context: 3 });
    patch += formatPatch(changes, FILE_HEADERS_ONLY);
  }
  if (revision.size === 0) return undefined;
  if (name !== LOCAL) await refuseNewErrors(loadedSource, revision);
  const paths = [...revision.keys()];
  const files = new Map([...revision].map(([path, text]) => [joinPath(root, path), text]));
  return {
    files,
    proposal: {
      source: name,
      kind: name === LOCAL ? "project" : source?.commit ? "git" : "folder",
      url: source?.request.url,
      base: source?.commit,
      branch: source?.commit && branchFor(source.commit, files),
      files: paths,
      owners: ownersOf(loadedSource, paths),
      patch,
    },
  };
}
