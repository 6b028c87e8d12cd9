/** The policy that `audit --policy` names: a YAML file, or the manifest of a source. */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { readIfPresent } from "../../base/files.js";
import { LIMITS } from "../../base/limits.js";
import type { Session } from "../../base/session.js";
import { decodeText } from "../../base/text.js";
import { loadManifest } from "../../formats/manifest/load.js";
import type { Policy } from "../../formats/manifest/policy.js";
import { createSourceOpener } from "../../sources/open.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { manifestNameAmong } from "../disk/project.js";

/** Unlike in `add`, a folder never wins over `owner/repo`: the pull request under audit could have made that folder. */
async function readFromSource(typed: string, cwd: string, session: Session): Promise<string | undefined> {
  const [url = "", wanted] = typed.split(/#(.*)/);
  const opener = createSourceOpener(cwd, session);
  const address = { url, ...(wanted ? await opener.classify(url, wanted) : {}) };
  const snapshot = await opener.open(address, await opener.pin(address));
  const file = manifestNameAmong((name) => snapshot.has(name));
  await snapshot.load([file]);
  return snapshot.has(file) ? decodeText(file, snapshot.read(file, LIMITS.manifestBytes)) : undefined;
}

export async function loadPolicy(typed: string, cwd: string, session: Session): Promise<Policy> {
  const isFile = /\.ya?ml$/i.test(typed) && !typed.includes("://");
  const text = isFile
    ? readIfPresent(path.resolve(cwd, typed), LIMITS.manifestBytes)
    : await readFromSource(typed, cwd, session);
  const shown = withoutCredentials(typed);
  const policy = text === undefined ? undefined : (await loadManifest(shown, text, "project")).policy;
  if (policy) return policy;
  const message =
    isFile && text === undefined ? `there is no file \`${shown}\`` : `\`${shown}\` has no \`policy\` section`;
  throw new ContextsError("usage", message, {
    hint: "`--policy` takes a `.yml` file with that section, or a source whose `contexts.yml` has it",
  });
}
