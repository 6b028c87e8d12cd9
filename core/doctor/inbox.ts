/** Whether the inbox could start, and how its last poll went. GitHub is not asked. */
import type { Finding } from "../../schema/generated/output.js";
import { count } from "../base/words.js";
import { codeownersAt } from "../contracts/context/codeowners-file.js";
import { LOCK_NAME } from "../formats/lock/lock.js";
import { loadManifest } from "../formats/manifest/load.js";
import type { Manifest } from "../formats/manifest/manifest.js";
import { expectsLock, type Project, readManifestText } from "../install/disk/project.js";
import { textAt } from "../sources/git/checkout.js";
import { defaultBranch } from "../sources/git/history.js";
import { clientAt } from "../sources/github/client.js";
import { readInboxRecord } from "../work/inbox/inbox-record.js";
import { readInboxConfig, tokenHint } from "../work/inbox/settings.js";
import { viewInbox } from "../work/inbox/view.js";
import { findRunStorage } from "../work/records/storage.js";
import { type CheckOutcome, finding } from "./run-check.js";

/** As of the last fetch. */
async function isOnDefaultBranch(project: Project): Promise<boolean> {
  const { checkout } = project;
  const branch = checkout && (await defaultBranch(checkout));
  if (!checkout || !branch) return false;
  const hasLock = (await textAt(checkout, branch, LOCK_NAME)) !== undefined;
  if (!hasLock && (expectsLock(project) || !(await codeownersAt(checkout, branch)))) return false;
  const { name } = readManifestText(project);
  const text = await textAt(checkout, branch, name);
  return text !== undefined && (await loadManifest(name, text, "project")).inbox !== undefined;
}

export async function checkInbox(project: Project, manifest: Manifest): Promise<CheckOutcome> {
  const settings = readInboxConfig(manifest);
  const storage = findRunStorage(project);
  const { live, paused, needsHuman, lastError } = viewInbox(storage, readInboxRecord(storage));
  const findings: Finding[] = [];
  if (!(await isOnDefaultBranch(project))) {
    const message = "the default branch lacks the `inbox` section or the lock, so the inbox will not start";
    findings.push(finding("warning", "inbox-settings", message, "commit both, and get them onto it"));
  }
  if (!live && !clientAt(settings.api)) {
    const message = "there is no token here, which `contexts inbox run` needs";
    findings.push(finding("note", "inbox-token", message, tokenHint(settings)));
  }
  if (lastError) {
    findings.push(finding("warning", "inbox-error", lastError.message, lastError.hint));
  }
  const state = paused ? "paused" : live ? "running" : "not running";
  return { summary: `${count(settings.repos.length, "repo")}, ${state}, ${needsHuman} for a person`, findings };
}
