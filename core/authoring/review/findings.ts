/** What `verify` and `audit` find in a version of a source, and which of it is new. */
import type { Finding } from "../../../schema/generated/output.js";
import { getOwn } from "../../base/records.js";
import type { Exceptions } from "../../formats/manifest/policy.js";
import { type Accepted, auditSource } from "../../install/trust/audit-files.js";
import { byPathAndLine } from "../../install/trust/finding.js";
import { spelledOut } from "../../install/trust/hidden.js";
import { checkSource } from "../verify/check.js";
import type { OldPathByNew } from "./changes.js";
import type { SourceVersion } from "./source-version.js";

type LocatedFinding = Finding & { readonly path: string; readonly line: number };

/** Their messages say too little to tell one from the next, so the line's text does. */
const KNOWN_BY_LINE: readonly string[] = ["secret", "hidden-text", "unreadable-line"];
/** Their messages hold a size, which any edit moves. */
const MEASURED: readonly string[] = ["over-budget", "large-node", "too-large"];

async function findAll({ snapshot }: SourceVersion, name: string, accepted: Accepted): Promise<LocatedFinding[]> {
  const verified = (await checkSource(snapshot, name, accepted)).findings;
  const audited = (await auditSource(snapshot, accepted)).findings;
  // Both look at the text of items.
  const keyOf = ({ code, path, line }: LocatedFinding): string => JSON.stringify([code, path, line]);
  const known = new Set(audited.map(keyOf));
  return [...verified.filter((finding) => !known.has(keyOf(finding))), ...audited].sort(byPathAndLine);
}

function shown(finding: LocatedFinding): Finding {
  return { ...finding, path: spelledOut(finding.path), message: spelledOut(finding.message) };
}

export async function allFindings(version: SourceVersion, name: string): Promise<Finding[]> {
  return (await findAll(version, name, version.manifest)).map(shown);
}

function identityOf(
  { files }: SourceVersion,
  { code, severity, path, line, message }: LocatedFinding,
  pathAtBase = path,
): string {
  const text = KNOWN_BY_LINE.includes(code) && files.get(path)?.bytes?.toString().split("\n", line)[line - 1]?.trim();
  const words = MEASURED.includes(code) ? message.replaceAll(/(?<=^| )\d[\d,.]*(?= )/g, "") : message;
  return JSON.stringify([code, severity, pathAtBase, words.replaceAll(`\`${path}\``, ""), text]);
}

function common(a: Exceptions = {}, b?: Exceptions): Exceptions {
  return Object.fromEntries(Object.entries(a).filter(([file, hash]) => getOwn(b, file) === hash));
}

function hintFor({ manifest }: SourceVersion, { code, severity, path, hint }: LocatedFinding): string | undefined {
  const exceptions = getOwn({ "hidden-text": manifest.allowHidden, secret: manifest.allowSecrets }, code);
  const isEarly = severity === "error" && getOwn(exceptions, path) !== undefined;
  return isEarly ? "an exception counts once the base has it, with this file's hash: merge that first" : hint;
}

/** A change cannot excuse itself: an exception counts only if the base has it too. */
export async function newFindings(
  base: SourceVersion,
  head: SourceVersion,
  renames: OldPathByNew,
  name: string,
): Promise<Finding[]> {
  const accepted = {
    allowHidden: common(head.manifest.allowHidden, base.manifest.allowHidden),
    allowSecrets: common(head.manifest.allowSecrets, base.manifest.allowSecrets),
  };
  const known = new Map<string, number>();
  const wasSource = base.nodes.size + base.items.length > 0 || base.files.has(base.manifestFile);
  for (const finding of wasSource ? await findAll(base, name, base.manifest) : []) {
    const identity = identityOf(base, finding);
    known.set(identity, (known.get(identity) ?? 0) + 1);
  }
  const fresh: Finding[] = [];
  for (const finding of await findAll(head, name, accepted)) {
    const identity = identityOf(head, finding, renames.get(finding.path));
    const left = known.get(identity) ?? 0;
    if (left > 0) known.set(identity, left - 1);
    else fresh.push(shown({ ...finding, hint: hintFor(head, finding) }));
  }
  return fresh;
}
