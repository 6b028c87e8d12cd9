/** One source's revision, verified and described: who must agree, and the patch. */
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { Proposal } from "../../schema/generated/output/propose.js";
import type { VerifyFinding } from "../../schema/generated/output/verify.js";
import { checkSource } from "../author/verify/check.js";
import { rejectProblems } from "../base/error.js";
import { sha256 } from "../base/hash.js";
import { joinPath } from "../base/paths.js";
import { sortedEntries } from "../base/records.js";
import { ANYONE } from "../contract/agents.js";
import type { Lock } from "../lock/lock.js";
import { LOCAL } from "../manifest/manifest.js";
import type { Material } from "../render/material.js";
import { linesOf } from "../render/parts.js";
import { folderOf } from "../source/open.js";
import { distinctOwners } from "../tree/build.js";
import { keeperOf } from "../tree/tree.js";
import { holdsSecretValue } from "../trust/secrets.js";
import type { Originals } from "./originals.js";
import { overlay, type Revision } from "./press.js";

export interface Drafted {
  readonly proposal: Proposal;
  /** By path from the top of the repository, or of the folder. */
  readonly files: Revision;
}

/** What was wrong before is not this proposal's to mend. */
async function refuseNewErrors({ name, snapshot }: Material, revision: Revision): Promise<void> {
  const keyOf = ({ code, path, message }: VerifyFinding): string => JSON.stringify([code, path, message]);
  const { findings } = await checkSource(overlay(snapshot, revision), name);
  const errors = findings.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return;
  const known = new Set((await checkSource(snapshot, name)).findings.map(keyOf));
  const fresh = errors.filter((finding) => !known.has(keyOf(finding)));
  rejectProblems(
    "unverified",
    fresh.map(({ path, line, message, hint }) => ({ file: `${name}:${path}`, line, message, hint })),
  );
}

/** A secret that was pushed cannot be taken back, and hidden text would stop every project that updates. */
async function refuseUnsafeLines(file: string, old: string, text: string): Promise<void> {
  const { auditFiles } = await import("../trust/check.js");
  const [known, lines] = [new Set(linesOf(old)), linesOf(text)];
  const findings = await auditFiles([{ name: file, bytes: Buffer.from(text) }], {});
  const values = lines.flatMap((one, at) =>
    holdsSecretValue(one) && !findings.some(({ line }) => line === at + 1)
      ? { line: at + 1, message: "this is the value of a secret variable" }
      : [],
  );
  const hint = "remove it; if it is meant to be there, make this change in the source itself";
  rejectProblems(
    "unverified",
    [...findings, ...values].flatMap(({ line, message }) =>
      known.has(lines[line - 1] ?? "") ? [] : { file, line, message, hint },
    ),
  );
}

/** As they are before the change, since a proposal cannot choose who approves it. */
function ownersOf({ tree }: Material, paths: readonly string[]): string[] {
  const owners = tree ? paths.flatMap((path) => keeperOf(tree, path)?.owners ?? []) : [];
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
export async function draft(
  lock: Lock,
  originals: Originals,
  material: Material,
  revised: Revision,
): Promise<Drafted | undefined> {
  const { name } = material;
  const source = lock.sources.get(name);
  const root = source?.commit ? folderOf(source.request, source) : ".";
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
  if (name !== LOCAL) await refuseNewErrors(material, revision);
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
      owners: ownersOf(material, paths),
      patch,
    },
  };
}
