/** The manifest, and the files that it maps under every tag. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { LIMITS } from "../../base/limits.js";
import { decodeText } from "../../base/text.js";
import { loadManifest } from "../../formats/manifest/load.js";
import {
  isItself,
  LOCAL,
  MANIFEST_NAME,
  MANIFEST_NAMES,
  type Manifest,
  type Mapping,
  type Mappings,
  type Offer,
  offersFiles,
  splitLocalFile,
} from "../../formats/manifest/manifest.js";
import { NODE_FILE, type Tree } from "../../formats/tree/tree.js";
import { manifestNameAmong } from "../../install/disk/project.js";
import { requirementFault } from "../../install/resolve/requirements.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { error, refusal, warning } from "./finding.js";

type Sections = Offer & Pick<Manifest, "sources" | "local" | "budget" | "allowHidden" | "allowSecrets">;

export interface CheckedManifest {
  readonly file: string;
  /** As much of it as is sound. */
  readonly manifest: Sections;
  readonly mappings: number;
  /** The mapped files that can be read. */
  readonly texts: ReadonlyMap<string, string>;
  readonly findings: readonly VerifyFinding[];
}

const EMPTY: Sections = { mappings: {}, tags: {}, sources: {}, local: {} };

/** Read as a project's, which is stricter: a key that `add` would pass over is most likely misspelt. */
async function readSections(snapshot: Snapshot, file: string, findings: VerifyFinding[]): Promise<Sections> {
  if (!snapshot.has(file)) return EMPTY;
  let text: string | undefined;
  try {
    await snapshot.load([file]);
    text = decodeText(file, snapshot.read(file, LIMITS.manifestBytes));
    return await loadManifest(file, text, "project");
  } catch (thrown) {
    findings.push(...refusal(text === undefined ? "unreadable-file" : "invalid-manifest", file, thrown));
    if (text === undefined) return EMPTY;
    return { ...EMPTY, ...(await import("./valid-mappings.js")).readValidMappings(file, text) };
  }
}

/** The `sources` that a project which installs this one would get too. */
export function requiredBy({ sources }: Sections): [name: string, url: string][] {
  return Object.entries(sources).flatMap(([name, { url }]) => (isItself(url) ? [] : [[name, url] as [string, string]]));
}

/** Only a warning, because a source that is added as a folder may name others on the same disk. */
function checkRequired(path: string, manifest: Sections): VerifyFinding[] {
  return requiredBy(manifest).flatMap(([name, url]) => {
    const fault = requirementFault("network", name, url);
    const hint =
      "write `owner/repo`, or an HTTPS or SSH URL; otherwise this source can be added only from this machine";
    return fault ? warning("local-source", { path, line: manifest.lines?.[name]?.url }, fault, hint) : [];
  });
}

/** The mappings of the root and of every tag. */
export function offeredMappings({ mappings, tags }: Offer): Mapping[] {
  return [mappings, ...Object.values(tags)].flatMap((section) => Object.values(section));
}

export async function checkSourceManifest(snapshot: Snapshot): Promise<CheckedManifest> {
  const findings: VerifyFinding[] = [];
  const file = MANIFEST_NAMES.find((name) => snapshot.has(name)) ?? MANIFEST_NAME;
  try {
    manifestNameAmong((name) => snapshot.has(name));
  } catch (thrown) {
    findings.push(...refusal("invalid-manifest", file, thrown));
  }
  const manifest = await readSections(snapshot, file, findings);
  const offered = offeredMappings(manifest);
  const local = Object.values(manifest.local).map(({ files, line }) => ({
    files: files.filter((layer) => splitLocalFile(layer).source === LOCAL),
    line,
  }));
  for (const { files, line } of [...offered, ...local]) {
    for (const path of files.filter((layer) => !snapshot.has(layer))) {
      const hint = "check its spelling and letter case, and that git does not ignore it";
      findings.push(error("missing-file", { path: file, line }, `\`${path}\` is mapped, but is not a file here`, hint));
    }
  }

  if (offersFiles(manifest) || snapshot.has(NODE_FILE)) findings.push(...checkRequired(file, manifest));

  const texts = new Map<string, string>();
  const mapped = new Set(offered.flatMap(({ files }) => files).filter((path) => snapshot.has(path)));
  await snapshot.load(mapped);
  for (const path of mapped) {
    try {
      const text = decodeText(path, snapshot.read(path));
      texts.set(path, text);
      if (!/\S/.test(text)) findings.push(warning("empty-file", { path }, "this file is mapped, but is empty"));
    } catch (thrown) {
      findings.push(...refusal("unreadable-file", path, thrown));
    }
  }
  return { file, manifest, mappings: offered.length, texts, findings };
}

/** With neither a manifest nor a tree, a repo offers the items that are found in it. */
export function isPlainRepo(snapshot: Snapshot, tree: Tree | undefined): boolean {
  return !tree && !MANIFEST_NAMES.some((file) => snapshot.has(file));
}

/** The offer without the files that cannot be read, which would stop the renderer. */
export function readableOffer({ manifest, texts }: CheckedManifest): Offer {
  const readable = (mappings: Mappings): Mappings =>
    Object.fromEntries(
      Object.entries(mappings).map(([key, { files }]) => [key, { files: files.filter((path) => texts.has(path)) }]),
    );
  const tags = Object.entries(manifest.tags).map(([tag, mappings]) => [tag, readable(mappings)]);
  return { mappings: readable(manifest.mappings), tags: Object.fromEntries(tags) };
}
