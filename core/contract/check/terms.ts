/** The manifest, lock, task history and charter of a commit. Nothing in the working tree has a say in them. */
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { joinPath } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { shortCommit } from "../../base/words.js";
import { inspect } from "../../disk/inspect.js";
import { parseIfSound } from "../../disk/locks.js";
import { HISTORY_NAME, type ManifestText, manifestNameAmong, type Project, readLockText } from "../../disk/project.js";
import type { Checkout } from "../../git/checkout.js";
import { filesAt, readBlobs } from "../../git/objects.js";
import { LOCK_NAME } from "../../lock/lock.js";
import { parseLock } from "../../lock/parse.js";
import { loadManifest } from "../../manifest/load.js";
import { MANIFEST_NAMES } from "../../manifest/manifest.js";
import type { Shelf } from "../../resolve/shelf.js";
import type { PastSurvey } from "../../select/installed.js";
import { remember } from "../../source/store.js";
import type { Charter } from "../charter.js";
import { linksAt } from "../links.js";
import type { Baseline } from "./baseline.js";
import { folderOf } from "./source-folder.js";

export interface Terms extends PastSurvey {
  readonly checkout: Checkout;
  readonly commit: string;
  readonly manifest: ManifestText;
  readonly charter: Charter;
}

function noLockAt(project: Project, { ref, commit }: Baseline): ContextsError {
  if (parseIfSound(project, readLockText(project))?.settings.commit === "none") {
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
async function refuseNewRepositories({ project, lock }: PastSurvey, checkout: Checkout, commit: string): Promise<void> {
  for (const [name, { request, commit: pinned }] of lock.sources) {
    const folder = pinned ? undefined : folderOf(project, checkout, request);
    if (folder === undefined || folder === "." || !statOf(`${checkout.top}/${folder}/.git`)) continue;
    if ((await filesAt(checkout, commit, folder)).length === 0) continue;
    throw new ContextsError("lock-mismatch", `the source \`${name}\` has become a git repository of its own`, {
      hint: `move \`${folder}/.git\` away`,
    });
  }
}

export async function termsAt(
  project: Project,
  checkout: Checkout,
  baseline: Baseline,
  session: Session,
): Promise<Terms> {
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

  let shelf: Promise<Shelf> | undefined;
  const surveyed: PastSurvey = {
    project,
    disk: inspect(project.root),
    lock: parseLock(lockText, project.root),
    lockText,
    openShelf: () =>
      (shelf ??= import("./past-shelf.js").then(({ shelfAt }) => shelfAt(project, checkout, commit, session))),
  };
  await refuseNewRepositories(surveyed, checkout, commit);
  const key = `${project.root}\0${text}\0${lockText}\0${historyText}`;
  const charter = await remember("past-charters", key, async () => {
    const [{ charterOf }, { libraryOf }] = await Promise.all([
      import("../charter.js"),
      import("../../select/library.js"),
    ]);
    const manifest = text === undefined ? undefined : await loadManifest(name, text, "project");
    return charterOf(project.root, surveyed.lock, await libraryOf(surveyed, session), manifest, historyText);
  });
  const links = await remember("past-links", `${project.root}\0${commit}`, () => linksAt(checkout, commit));
  return { ...surveyed, checkout, commit, manifest: { name, text }, charter: { ...charter, links } };
}
