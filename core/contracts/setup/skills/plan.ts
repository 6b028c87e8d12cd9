/**
 * Vendors share their folders of skills, so these are planned for the project as a whole: for the vendors that the
 * installed copies name, with those of this run added or taken away.
 */
import packageJson from "../../../../package.json" with { type: "json" };
import type { Vendor } from "../../../../schema/generated/output/hook.js";
import { ContextsError } from "../../../base/error.js";
import { isWithin } from "../../../base/paths.js";
import { append } from "../../../base/records.js";
import type { Disk } from "../../../install/disk/inspect.js";
import { VENDORS } from "../../../tools/registry.js";
import { NAME_PREFIX } from "../../hooks/caller.js";
import {
  hasChecksum,
  isUnedited,
  planGenerated,
  quoteString,
  readGenerated,
  withChecksum,
} from "../generated-files.js";
import { realPathInProject, requireRealPath } from "../plan-patches.js";
import type { SetupContext, SetupFilePlan, SetupPart } from "../types.js";
import { escapeForSkill, readStamp, type SkillStamp, stampLines } from "./stamp.js";
import { RULES, SKILLS } from "./texts.js";

const CLAUDE_FOLDER = ".claude/skills";
const SHARED_FOLDER = ".agents/skills";

/** As `--lang`, it takes the language out again. */
const NO_LANGUAGE = "default";

interface Installed {
  /** Edited or not. */
  readonly paths: readonly string[];
  /** Of the unedited ones, by path. An edited skill stays behind, so its stamp goes out of date. */
  readonly stamps: ReadonlyMap<string, SkillStamp>;
}

/** Claude Code reads only its own folder, Codex and Gemini only the shared one, and Cursor both. */
function folderOf(vendor: Vendor, served: readonly Vendor[]): string {
  return vendor === "claude" || (vendor === "cursor" && served.includes("claude")) ? CLAUDE_FOLDER : SHARED_FOLDER;
}

function findInstalled({ project, disk }: SetupContext): Installed {
  const paths = [
    ...new Set([CLAUDE_FOLDER, SHARED_FOLDER].flatMap((folder) => realPathInProject(project, folder) ?? [])),
  ]
    .flatMap((folder) =>
      disk.list(folder).flatMap(({ name }) => (name.startsWith(NAME_PREFIX) ? `${folder}/${name}/SKILL.md` : [])),
    )
    .filter((path) => hasChecksum(disk, path));
  const stamps = paths.flatMap((path): [string, SkillStamp][] => {
    const text = readGenerated(disk, path) as string;
    return isUnedited(text) ? [[path, readStamp(text)]] : [];
  });
  return { paths, stamps: new Map(stamps) };
}

function servedAfter({ goal }: SetupContext, { stamps }: Installed, named: readonly Vendor[]): Vendor[] {
  const before = [...stamps.values()].flatMap(({ vendors }) => vendors);
  return VENDORS.filter((vendor) => (named.includes(vendor) ? goal === "add" : before.includes(vendor)));
}

function languageAfter({ stamps }: Installed, typed: string | undefined): string | undefined {
  if (typed === undefined) return [...stamps.values()].find(({ language }) => language)?.language;
  const language = typed.trim();
  if (language !== "") return language === NO_LANGUAGE ? undefined : language;
  throw new ContextsError("usage", "`--lang` names no language", { hint: "write, say, `--lang Portuguese`" });
}

function skillFile(name: string, text: string, stamp: SkillStamp): string {
  const [title, summary = "", ...steps] = text.split("\n\n");
  const fields = [`name: ${name}`, `description: ${quoteString(summary.replaceAll("\n", " "))}`, ...stampLines(stamp)];
  const language = stamp.language
    ? `- Answer in the language ${escapeForSkill(stamp.language)}. Keep commands, paths and the headings named here as they are.\n`
    : "";
  return withChecksum(
    `---\n${fields.join("\n")}\n---\n\n${[title, ...steps].join("\n\n")}\n${RULES}${language}\n`,
    "md",
  );
}

/** A release that leaves a skill's text as it was does not touch its file. */
function wantedFile(
  disk: Disk,
  path: string,
  before: SkillStamp | undefined,
  fileOf: (version: string) => string,
): string {
  const unchanged = before && fileOf(before.version);
  return unchanged && unchanged === readGenerated(disk, path) ? unchanged : fileOf(packageJson.version);
}

export function planSkills(context: SetupContext, named: readonly Vendor[], lang?: string): SetupFilePlan[] {
  const installed = findInstalled(context);
  const served = servedAfter(context, installed, named);
  if (lang !== undefined && served.length === 0) {
    throw new ContextsError("usage", "`--lang` is for the skills, and no agent would have them", {
      hint: "name an agent, as in `contexts setup claude --lang Portuguese`",
    });
  }
  const language = languageAfter(installed, lang);
  // One folder may be a link to the other.
  const byFolder = new Map<string, Vendor[]>();
  for (const vendor of served) {
    append(byFolder, requireRealPath(context.project, folderOf(vendor, served)), vendor);
  }
  const wanted = new Map<string, string>();
  for (const [folder, vendors] of byFolder) {
    for (const [skill, text] of Object.entries(SKILLS)) {
      const name = NAME_PREFIX + skill;
      const path = `${folder}/${name}/SKILL.md`;
      const fileOf = (version: string): string => skillFile(name, text, { version, vendors, language });
      wanted.set(path, wantedFile(context.disk, path, installed.stamps.get(path), fileOf));
    }
  }
  return planGenerated(context.disk, "skill", wanted, installed.paths);
}

/** The state of the skills that one vendor reads. */
export function skillParts(context: SetupContext, vendor: Vendor): SetupPart[] {
  const installed = findInstalled(context);
  const folder = requireRealPath(context.project, folderOf(vendor, servedAfter(context, installed, [vendor])));
  return planSkills(context, [vendor])
    .flatMap(({ parts }) => parts)
    .filter(({ path }) => isWithin(folder, path))
    .map((part) => ({ ...part, version: installed.stamps.get(part.path)?.version }));
}
