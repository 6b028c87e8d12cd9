import { sha256 } from "../../base/hash.js";
import type { Session } from "../../base/session.js";
import { requireLockText } from "../../install/disk/lock-text.js";
import { type Project, readHistoryText, readManifestText } from "../../install/disk/project.js";
import { memoizeInStore } from "../../sources/store/store.js";
import type { WritePolicy } from "./write-policy.js";

/** The key under which the store keeps what the manifest, the lock and the task history decide. */
export function policyCacheKey(project: Project): string {
  const { text } = readManifestText(project);
  return sha256(`${project.root}\0${text}\0${requireLockText(project)}\0${readHistoryText(project)}`);
}

/** The write policy of the manifest and lock on disk. After the first time it costs one hash and one small read. */
export function openWritePolicy(project: Project, session: Session): Promise<WritePolicy> {
  return memoizeInStore("write-policies", policyCacheKey(project), async () => {
    const { openContractInputs } = await import("./inputs.js");
    return (await openContractInputs(project, session)).writePolicy;
  });
}
