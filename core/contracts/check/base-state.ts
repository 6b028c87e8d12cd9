/** The manifest, lock, task history and charter of a commit. Nothing in the working tree has a say in them. */

import { ContextsError, toContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { joinPath } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { shortCommit } from "../../base/words.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { parseLock } from "../../formats/lock/parse.js";
import { loadManifest } from "../../formats/manifest/load.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { inspect } from "../../install/disk/inspect.js";
import {
  HISTORY_NAME,
  type ManifestText,
  manifestNameAmong,
  type Project,
  readLockText,
} from "../../install/disk/project.js";
import { tryParseLock } from "../../install/disk/read-lockfile.js";
import type { SourceLoader } from "../../install/resolve/source-loader.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { filesAt, readBlobs } from "../../sources/git/objects.js";
import { memoizeInStore } from "../../sources/store/store.js";
import type { PastProjectState } from "../context/installed-trees.js";
import { type Agent, findAgent } from "../policy/agents.js";
import { linksAt } from "../policy/symlinks.js";
import type { WritePolicy } from "../policy/write-policy.js";
import type { CheckBaseline } from "./baseline.js";
import { sourceFolderInCheckout } from "./source-folder.js";

export interface BaseState extends PastProjectState {
  readonly checkout: Checkout;
  readonly commit: string;
  readonly manifest: ManifestText;
  readonly writePolicy: WritePolicy;
}

function noLockAt(project: Project, { ref, commit }: CheckBaseline): ContextsError {
  if (tryParseLock(project, readLockText(project))?.settings.commit === "none") {
    return new ContextsError("no-lock", "under `commit: none` git holds no contract to check changes against", {
      hint: "set `commit: files` in the manifest, run `contexts sync`, and commit the result",
    });
  }
  return new ContextsError(
    "no-lock",
    `there is no \`${LOCK_NAME}\` at ${shortCommit(commit)}, the base from \`${ref}\``,
    {
      hint: "commit the manifest and the lock there first, or name a later commit with `--base`",
    },
  );
}

/** A source with a `.git` counts as lying outside the project, so its files would not be read as the base has them. */
async function refuseNewRepositories(
  { project, lock }: PastProjectState,
  checkout: Checkout,
  commit: string,
): Promise<void> {
  for (const [name, { request, commit: pinned }] of lock.sources) {
    const folder = pinned ? undefined : sourceFolderInCheckout(project, checkout, request);
    if (folder === undefined || folder === "." || !statOf(`${checkout.top}/${folder}/.git`)) continue;
    if ((await filesAt(checkout, commit, folder)).length === 0) continue;
    throw new ContextsError("lock-mismatch", `the source \`${name}\` has become a git repository of its own`, {
      hint: `move \`${folder}/.git\` away`,
    });
  }
}

export async function readBaseState(
  project: Project,
  checkout: Checkout,
  baseline: CheckBaseline,
  session: Session,
): Promise<BaseState> {
  const { commit } = baseline;
  const names = [LOCK_NAME, HISTORY_NAME, ...MANIFEST_NAMES];
  const blobs = await readBlobs(
    checkout,
    names.map((file) => `${commit}:${joinPath(checkout.prefix, file)}`),
  );
  const blobOf = (file: string): Buffer | undefined => blobs[names.indexOf(file)];
  const name = manifestNameAmong((candidate) => blobOf(candidate) !== undefined);
  checkSize(LOCK_NAME, blobOf(LOCK_NAME)?.length ?? 0, LIMITS.lockBytes);
  checkSize(HISTORY_NAME, blobOf(HISTORY_NAME)?.length ?? 0, LIMITS.lockBytes);
  checkSize(name, blobOf(name)?.length ?? 0, LIMITS.manifestBytes);
  const [lockText, text, historyText] = [LOCK_NAME, name, HISTORY_NAME].map((file) => blobOf(file)?.toString());
  if (lockText === undefined) throw noLockAt(project, baseline);

  let loader: Promise<SourceLoader> | undefined;
  const projectState: PastProjectState = {
    project,
    disk: inspect(project.root),
    lock: parseLock(lockText, project.root),
    lockText,
    openLoader: () =>
      (loader ??= import("./base-source-loader.js").then(({ sourceLoaderAt }) =>
        sourceLoaderAt(project, checkout, commit, session),
      )),
  };
  await refuseNewRepositories(projectState, checkout, commit);
  const key = `${project.root}\0${text}\0${lockText}\0${historyText}`;
  const writePolicy = await memoizeInStore("base-write-policies", key, async () => {
    const [{ buildWritePolicy }, { nodeSetOf }] = await Promise.all([
      import("../policy/write-policy.js"),
      import("../context/node-set.js"),
    ]);
    const manifest = text === undefined ? undefined : await loadManifest(name, text, "project");
    return buildWritePolicy(
      project.root,
      projectState.lock,
      await nodeSetOf(projectState, session),
      manifest,
      historyText,
    );
  });
  const links = await linksAt(checkout, commit);
  return { ...projectState, checkout, commit, manifest: { name, text }, writePolicy: { ...writePolicy, links } };
}

/** The error names the base, because `contexts contract` may list an agent that the base does not have yet. */
export function findAgentAtBase({ writePolicy }: BaseState, ref: string, name: string): Agent {
  try {
    return findAgent(writePolicy.agents, name);
  } catch (thrown) {
    const { code, message, hint } = toContextsError(thrown);
    throw new ContextsError(code, `${message} in \`${ref}\`, which gives the contracts`, {
      hint: `${hint}\na new agent counts once the base has it`,
    });
  }
}
