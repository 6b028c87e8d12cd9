import type { AuditFinding, AuditResult } from "../../schema/generated/output/audit.js";
import { findSource } from "../authoring/find-source.js";
import { ContextsError } from "../base/error.js";
import { statOf } from "../base/files.js";
import { joinPath } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { LOCK_NAME } from "../formats/lock/lock.js";
import { installsFiles, offersFiles } from "../formats/manifest/manifest.js";
import { NODE_FILE } from "../formats/tree/tree.js";
import { findProject, fromRoot, type Project, readLockText, readManifest } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { passes } from "../install/pipeline/findings.js";
import { openManifestDraft } from "../install/resolve/manifest-draft.js";
import { createPolicyOpener, createSourceLoader } from "../install/resolve/source-loader.js";
import { refuseOffline } from "../install/resolve/unlock-pins.js";
import { type Audited, auditSource } from "../install/trust/audit-files.js";
import { auditProject } from "../install/trust/audit-project.js";
import { byPathAndLine, orUnchecked } from "../install/trust/finding.js";
import { spelledOut } from "../install/trust/hidden.js";
import { loadPolicy } from "../install/trust/load-policy.js";
import { toSbom } from "../install/trust/sbom.js";
import { openFolder } from "../sources/folder.js";
import { status } from "./status.js";

export interface AuditOptions extends Session {
  /** Warnings fail too. */
  readonly strict?: boolean;
  /** A `.yml` file or a source, whose `policy` applies beside the project's own. */
  readonly policy?: string;
  /** Also describe the lock as CycloneDX. */
  readonly sbom?: boolean;
}

/** A sound lock says nothing of files that differ from it. */
async function driftFindings({ root }: Project): Promise<AuditFinding[]> {
  const { entries, findings } = await status({ cwd: root });
  const errors = findings.filter(({ severity }) => severity === "error");
  const hasCause = errors.some(({ code }) => code === "outdated");
  const drifted = [
    ...errors,
    ...entries
      .filter(({ state }) => state !== "ok" && !(state === "outdated" && hasCause))
      .map(({ target, linkName, state }) => ({ path: joinPath(target, linkName), message: `this file is ${state}` })),
  ];
  const hint = "see `contexts status`";
  return drifted.map(({ path = LOCK_NAME, message }) => ({
    code: "drift",
    severity: "error",
    path,
    line: 1,
    message,
    hint,
  }));
}

async function auditInstalled(project: Project, options: AuditOptions): Promise<Audited> {
  refuseOffline(options);
  const projectState = readProjectState(project);
  const given = options.policy === undefined ? [] : [await loadPolicy(options.policy, project.cwd, options)];
  const draft = await openManifestDraft(
    project,
    createSourceLoader(project, options, createPolicyOpener(project, options, given)),
  );
  const { findings, files } = await auditProject(draft, projectState, [draft.manifest.policy ?? [], given].flat());
  const drift = await orUnchecked({ path: LOCK_NAME, line: 1 }, "the installed files", () => driftFindings(project));
  return { findings: [...findings, ...drift], files };
}

/** The source that the user stands in, if any, with paths from the project's root. */
async function auditOffered(project: Project, source: Project): Promise<Audited | undefined> {
  const { manifest } = await readManifest(source);
  if (!(manifest && offersFiles(manifest)) && !statOf(`${source.root}/${NODE_FILE}`)) return undefined;
  const { findings, files } = await auditSource(await openFolder(source.root), manifest);
  const from = (path: string): string => joinPath(fromRoot(project, source.root), path);
  return { findings: findings.map((finding) => ({ ...finding, path: from(finding.path) })), files: files.map(from) };
}

/** Checks what agents will read: in a project what is installed, in a source what is offered, or both. */
export async function audit(options: AuditOptions = {}): Promise<AuditResult> {
  const [found, source] = [findProject(options), await findSource(options)];
  const { manifest } = await readManifest(found);
  const installs = manifest !== undefined && installsFiles(manifest);
  // A policy and an SBOM are about a lock, so asking for either without one must not pass.
  const isProject = installs || readLockText(found) !== undefined || options.policy !== undefined || options.sbom;
  const project = isProject ? found : source;
  const parts = [
    isProject ? await auditInstalled(project, options) : [],
    (await auditOffered(project, source)) ?? [],
  ].flat();
  if (parts.length === 0) {
    throw new ContextsError("no-lock", `there is no \`${LOCK_NAME}\`, no mapping and no \`${NODE_FILE}\` to audit`, {
      hint: "name a project or a source with `-C`",
    });
  }
  const shown = parts
    .flatMap((part) => part.findings)
    .map((finding) => ({ ...finding, path: spelledOut(finding.path), message: spelledOut(finding.message) }));
  const distinct = new Map(shown.map((finding) => [`${finding.path}:${finding.line}:${finding.message}`, finding]));
  const findings = [...distinct.values()].sort(byPathAndLine);
  const lock = isProject ? readProjectState(project).lock : undefined;
  return {
    passed: passes(findings, options),
    root: project.checkout?.prefix ?? ".",
    files: new Set(parts.flatMap(({ files }) => files)).size,
    sources: lock?.sources.size ?? 0,
    findings,
    sbom: options.sbom && lock ? toSbom(lock, manifest?.name) : undefined,
  };
}
