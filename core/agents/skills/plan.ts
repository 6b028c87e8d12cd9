/**
 * Vendors share their folders of skills, so these are planned for the project as a whole: for the vendors that the
 * installed copies name, with those of this run added or taken away.
 */
import packageJson from "../../../package.json" with { type: "json" };
import type { Vendor } from "../../../schema/generated/output/hook.js";
import { ContextsError } from "../../base/error.js";
import { isWithin } from "../../base/paths.js";
import { append } from "../../base/records.js";
import type { Disk } from "../../disk/inspect.js";
import { VENDORS } from "../../tools/registry.js";
import { isSealed, isUnedited, planGenerated, quoted, readGenerated, sealed } from "../generated.js";
import { NAME_PREFIX } from "../identity.js";
import { realFile, realPlace } from "../merge.js";
import type { FilePlan, Part, Site } from "../part.js";
import { inert, readStamp, type Stamp, stampLines } from "./stamp.js";
import { RULES, SKILLS } from "./texts.js";

const CLAUDE_FOLDER = ".claude/skills";
const SHARED_FOLDER = ".agents/skills";

/** As `--lang`, it takes the language out again. */
const NO_LANGUAGE = "default";

interface Installed {
  /** Edited or not. */
  readonly paths: readonly string[];
  /** Of the unedited ones, by path. An edited skill stays behind, so its stamp goes out of date. */
  readonly stamps: ReadonlyMap<string, Stamp>;
}

/** Claude Code reads only its own folder, Codex and Gemini only the shared one, and Cursor both. */
function folderOf(vendor: Vendor, served: readonly Vendor[]): string {
  return vendor === "claude" || (vendor === "cursor" && served.includes("claude")) ? CLAUDE_FOLDER : SHARED_FOLDER;
}

function findInstalled({ project, disk }: Site): Installed {
  const paths = [...new Set([CLAUDE_FOLDER, SHARED_FOLDER].flatMap((folder) => realPlace(project, folder) ?? []))]
    .flatMap((folder) =>
      disk.list(folder).flatMap(({ name }) => (name.startsWith(NAME_PREFIX) ? `${folder}/${name}/SKILL.md` : [])),
    )
    .filter((path) => isSealed(disk, path));
  const stamps = paths.flatMap((path): [string, Stamp][] => {
    const text = readGenerated(disk, path) as string;
    return isUnedited(text) ? [[path, readStamp(text)]] : [];
  });
  return { paths, stamps: new Map(stamps) };
}

function servedAfter({ goal }: Site, { stamps }: Installed, named: readonly Vendor[]): Vendor[] {
  const before = [...stamps.values()].flatMap(({ vendors }) => vendors);
  return VENDORS.filter((vendor) => (named.includes(vendor) ? goal === "add" : before.includes(vendor)));
}

function languageAfter({ stamps }: Installed, typed: string | undefined): string | undefined {
  if (typed === undefined) return [...stamps.values()].find(({ language }) => language)?.language;
  const language = typed.trim();
  if (language !== "") return language === NO_LANGUAGE ? undefined : language;
  throw new ContextsError("usage", "`--lang` names no language", { hint: "write, say, `--lang Portuguese`" });
}

function skillFile(name: string, text: string, stamp: Stamp): string {
  const [title, summary = "", ...steps] = text.split("\n\n");
  const fields = [`name: ${name}`, `description: ${quoted(summary.replaceAll("\n", " "))}`, ...stampLines(stamp)];
  const language = stamp.language
    ? `- Answer in the language ${inert(stamp.language)}. Keep commands, paths and the headings named here as they are.\n`
    : "";
  return sealed(`---\n${fields.join("\n")}\n---\n\n${[title, ...steps].join("\n\n")}\n${RULES}${language}\n`, "md");
}

/** A release that leaves a skill's text as it was does not touch its file. */
function wantedFile(disk: Disk, path: string, before: Stamp | undefined, fileOf: (version: string) => string): string {
  const unchanged = before && fileOf(before.version);
  return unchanged && unchanged === readGenerated(disk, path) ? unchanged : fileOf(packageJson.version);
}

export function planSkills(site: Site, named: readonly Vendor[], lang?: string): FilePlan[] {
  const installed = findInstalled(site);
  const served = servedAfter(site, installed, named);
  if (lang !== undefined && served.length === 0) {
    throw new ContextsError("usage", "`--lang` is for the skills, and no agent would have them", {
      hint: "name an agent, as in `contexts setup claude --lang Portuguese`",
    });
  }
  const language = languageAfter(installed, lang);
  // One folder may be a link to the other.
  const byFolder = new Map<string, Vendor[]>();
  for (const vendor of served) append(byFolder, realFile(site.project, folderOf(vendor, served)), vendor);
  const wanted = new Map<string, string>();
  for (const [folder, vendors] of byFolder) {
    for (const [skill, text] of Object.entries(SKILLS)) {
      const name = NAME_PREFIX + skill;
      const path = `${folder}/${name}/SKILL.md`;
      const fileOf = (version: string): string => skillFile(name, text, { version, vendors, language });
      wanted.set(path, wantedFile(site.disk, path, installed.stamps.get(path), fileOf));
    }
  }
  return planGenerated(site.disk, "skill", wanted, installed.paths);
}

/** How the copy that serves one vendor stands. */
export function skillParts(site: Site, vendor: Vendor): Part[] {
  const installed = findInstalled(site);
  const folder = realFile(site.project, folderOf(vendor, servedAfter(site, installed, [vendor])));
  return planSkills(site, [vendor])
    .flatMap(({ parts }) => parts)
    .filter(({ path }) => isWithin(folder, path))
    .map((part) => ({ ...part, version: installed.stamps.get(part.path)?.version }));
}
