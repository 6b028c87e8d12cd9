import { loadManifest } from "../../formats/manifest/load.js";
import type { Manifest } from "../../formats/manifest/manifest.js";
import { type Project, readManifestText } from "./project.js";

/** What binds even the commands that start at the lock. A manifest that names none of these sections is not parsed. */
export async function readTrustSettings(
  project: Project,
): Promise<Pick<Manifest, "policy" | "allowHidden" | "allowRun">> {
  const { name, text = "" } = readManifestText(project);
  return /\b(?:policy|allow_hidden|allow_run)\b/.test(text) ? loadManifest(name, text, "project") : {};
}
