/** One source's revision, verified and described: who must agree, and the patch. */
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { Proposal } from "../../../schema/generated/output/propose.js";
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { rejectProblems } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { joinPath } from "../../base/paths.js";
import { sortedEntries } from "../../base/records.js";
import { isText } from "../../base/text.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { distinctOwners } from "../../formats/tree/build.js";
import { responsibleNodeOf } from "../../formats/tree/tree.js";
import type { LoadedSource } from "../../install/render/inputs.js";
import { splitLines } from "../../install/render/parts.js";
import { holdsSecretValue } from "../../install/trust/secrets.js";
import { sourceFolderOf } from "../../sources/open.js";
import { checkSource } from "../verify/check.js";
import { binaryPatch } from "./binary-patch.js";
import type { TraceContext } from "./context.js";
import { overlaySnapshot, type Revision } from "./renderer.js";

export interface ProposalDraft {
  readonly proposal: Proposal;
  /** By path from the top of the repository, or of the folder. */
  readonly files: Revision;
  /** Those among them that are new and executable. */
  readonly executables: ReadonlySet<string>;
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
  const contents = [...revision].map(([path, content]) => [
    path,
    typeof content === "string" ? content : sha256(content),
  ]);
  // The same change has the same branch, so proposing it again finds the first.
  return `contexts/${words.slice(0, 40)}-${sha256(JSON.stringify([commit, ...contents])).slice(0, 8)}`;
}

interface FileChange {
  readonly path: string;
  /** Absent for a new file. */
  readonly before: Buffer | undefined;
  readonly after: Buffer;
  readonly isExecutable: boolean;
}

const isBinary = ({ before, after }: FileChange): boolean =>
  !isText(after) || (before !== undefined && !isText(before));

function patchOfFile(change: FileChange): string {
  const { path, before, after } = change;
  if (isBinary(change)) return binaryPatch(before, after);
  if (!before && after.length === 0) return "";
  const [from, old] = [before ? `a/${path}` : "/dev/null", before?.toString() ?? ""];
  const hunks = structuredPatch(from, `b/${path}`, old, after.toString(), undefined, undefined, { context: 3 });
  return formatPatch(hunks, FILE_HEADERS_ONLY);
}

/** Only git's headers can carry a binary, executable or empty file, and `git apply` wants them on all files or none. */
function patchOf(changes: readonly FileChange[]): string {
  const needsHeaders = changes.some((change) => isBinary(change) || change.isExecutable || change.after.length === 0);
  const headerOf = ({ path, before, isExecutable }: FileChange): string =>
    `diff --git a/${path} b/${path}\n${before ? "" : `new file mode ${isExecutable ? "100755" : "100644"}\n`}`;
  return changes.map((change) => (needsHeaders ? headerOf(change) : "") + patchOfFile(change)).join("");
}

/** `undefined` if the revision changes nothing. */
export async function draftProposal(
  { state, originals }: TraceContext,
  loadedSource: LoadedSource,
  revised: Revision,
  executables: readonly string[] = [],
): Promise<ProposalDraft | undefined> {
  const { name } = loadedSource;
  const source = state.lock.sources.get(name);
  const root = source?.commit ? sourceFolderOf(source.request, source) : ".";
  const revision = new Map<string, string | Buffer>();
  const changes: FileChange[] = [];
  for (const [path, content] of sortedEntries(revised)) {
    const before = (await originals.has(name, path)) ? await originals.readBytes(name, path) : undefined;
    const after = Buffer.from(content);
    if (before ? before.equals(after) : name === LOCAL && after.length === 0) continue;
    if (name !== LOCAL && isText(after)) {
      await refuseUnsafeLines(`${name}:${path}`, before?.toString() ?? "", after.toString());
    }
    revision.set(path, content);
    changes.push({ path: joinPath(root, path), before, after, isExecutable: executables.includes(path) });
  }
  if (revision.size === 0) return undefined;
  if (name !== LOCAL) await refuseNewErrors(loadedSource, revision);
  const paths = [...revision.keys()];
  const files = new Map([...revision].map(([path, text]) => [joinPath(root, path), text]));
  return {
    files,
    executables: new Set(executables.map((path) => joinPath(root, path))),
    proposal: {
      source: name,
      kind: name === LOCAL ? "project" : source?.commit ? "git" : "folder",
      url: source?.request.url,
      base: source?.commit,
      branch: source?.commit && branchFor(source.commit, files),
      files: paths,
      owners: ownersOf(loadedSource, paths),
      patch: patchOf(changes),
    },
  };
}
