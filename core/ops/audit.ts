import type { AuditFinding, AuditResult } from "../../schema/generated/output/audit.js";
import { findSource } from "../authoring/find-source.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { LOCK_NAME } from "../formats/lock/lock.js";
import { installsFiles } from "../formats/manifest/manifest.js";
import { NODE_FILE } from "../formats/tree/tree.js";
import { findProject, type Project, readLockText, readManifest } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { driftFindings } from "../install/pipeline/drift.js";
import { passes } from "../install/pipeline/findings.js";
import { openManifestDraft } from "../install/resolve/manifest-draft.js";
import { createPolicyOpener, createSourceLoader } from "../install/resolve/source-loader.js";
import { refuseOffline } from "../install/resolve/unlock-pins.js";
import { type Audited, auditOffered } from "../install/trust/audit-files.js";
import { auditProject } from "../install/trust/audit-project.js";
import { byPathAndLine, orUnchecked } from "../install/trust/finding.js";
import { spelledOut } from "../install/trust/hidden.js";
import { loadPolicy } from "../install/trust/load-policy.js";
import { toSbom } from "../install/trust/sbom.js";
import { statusIn } from "./status.js";

export interface AuditOptions extends Session {
  /** Warnings fail too. */
  readonly strict?: boolean;
  /** A `.yml` file or a source, whose `policy` applies beside the project's own. */
  readonly policy?: string;
  /** Also describe the lock as CycloneDX. */
  readonly sbom?: boolean;
}

/** A lock that passes the audit says nothing about files that differ from it. */
async function auditDrift(project: Project): Promise<AuditFinding[]> {
  const result = await statusIn(project, {});
  const errors = [...result.findings, ...driftFindings(result)].filter(({ severity }) => severity === "error");
  const hint = "see `contexts status`";
  return errors.map(({ path = LOCK_NAME, severity, message }) => ({
    code: "drift",
    severity,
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
  const drift = await orUnchecked({ path: LOCK_NAME, line: 1 }, "the installed files", () => auditDrift(project));
  return { findings: [...findings, ...drift], files };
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
