/** The hand-written text that does not reach a tool, and why. */
import path from "node:path";
import { joinPath, nameOf, pathBetween } from "../base/paths.js";
import { knownLinkSupport } from "../install/disk/link-support.js";
import type { OwnText } from "../install/disk/own-text-reader.js";
import { isBoilerplate, wordsOf } from "../install/loading/repeats.js";
import { hasSessionStartHook } from "../install/pipeline/omissions.js";
import { asInstructionFile, PERSONAL_NAMES } from "../tools/instruction-names.js";
import { realPaths } from "../tools/loading.js";
import type { Gap, ToolStart } from "./tool-start.js";

const LONGEST_POINTER = 160;

/** Where `core.symlinks` is false, git writes a link as a file that holds the path of its destination. */
function destinationOf(file: string, text: string): string | undefined {
  return /^[\w./-]{1,255}$/.test(text) ? realPaths([path.resolve(path.dirname(file), text)])[0] : undefined;
}

/** Installed links are left to the check of their target. */
export function linksReadAsText({ context, loaded }: ToolStart): Gap[] {
  const hint =
    "git checked this link out as a file; set `core.symlinks` to true and check it out again, or commit a copy";
  return loaded.parts.flatMap(({ source, file, text }): Gap | [] =>
    source === undefined && destinationOf(path.join(context.project.root, file), text)
      ? { code: "link-as-text", severity: "warning", path: file, fault: "gets only a path from", hint }
      : [],
  );
}

const spaced = (text: string): string =>
  `${wordsOf(text)
    .map((word) => ` ${word}`)
    .join("")} `;

/** Titles, boilerplate and a line such as "See AGENTS.md" tell a tool that has that file nothing. */
function isLoadedAnyway({ loaded, loads }: ToolStart, { text }: OwnText): boolean {
  const got = spaced(loaded.parts.map((part) => part.text).join("\n"));
  const isPointer = (line: string): boolean =>
    line.length <= LONGEST_POINTER && loads.some((file) => line.includes(nameOf(file)));
  const addsNothing = (line: string): boolean =>
    /^#+ /.test(line) || isBoilerplate(line) || isPointer(line) || got.includes(spaced(line));
  return text
    .replaceAll(/<!--[^]*?-->/g, "")
    .split("\n")
    .every(addsNothing);
}

function hintFor({ context, tool, folder, loads }: ToolStart, own: OwnText): string {
  const { linkName, names, fallbacks = [], takes, from } = tool.loading;
  const isNamed = own.names.some((name) => names.includes(name));
  const beside = loads.find((file) => asInstructionFile(file)?.folder === own.folder);
  if (isNamed && beside && takes === "first") return `\`${beside}\` replaces it; move that text into \`${linkName}\``;
  if (isNamed && !context.project.checkout && from === "git-root" && own.folder !== folder) {
    return `outside of git it reads only the folder that it starts in; run \`git init\` in \`${context.project.root}\``;
  }
  if (beside && context.lock?.targets.has(own.folder) && knownLinkSupport(context.disk) === "copies") {
    return `without links, \`${beside}\` holds only the installed text; allow links, or move this text into \`${linkName}\``;
  }
  const remedy = beside
    ? `keep the text in one file, and make \`${linkName}\` and the other names links to it`
    : `beside each, add a link to it named \`${linkName}\``;
  const fallback = own.names.find((name) => fallbacks.includes(name));
  const [usual] = loads;
  return fallback && usual ? `\`${usual}\` switches off its fallback to \`${fallback}\`; ${remedy}` : remedy;
}

export function missedOwnText(start: ToolStart): Gap[] {
  const { context, tool, folder, folders, loaded, reached } = start;
  const { project, lock, ownTextsAt } = context;
  const linked = loaded.named.map((file) => destinationOf(file.path, file.text));
  const isMissed = (own: OwnText): boolean => {
    const files = realPaths(own.names.map((name) => path.join(project.root, joinPath(own.folder, name))));
    if (files.some((file) => reached.has(file) || linked.includes(file))) return false;
    return !destinationOf(path.join(project.root, own.path), own.text) && !isLoadedAnyway(start, own);
  };
  // A personal file is meant for one tool. In git, a file below can switch off the fallback to one above.
  const missed = ownTextsAt(folder)
    .filter(({ names }) => names.some((name) => !PERSONAL_NAMES.includes(name)))
    .filter((own) => (project.checkout !== undefined || folders.includes(own.folder)) && isMissed(own));
  // The hook passes on the text down to where the session starts, but not a file that someone has overridden.
  const passedOn = hasSessionStartHook(lock, tool.name) ? ownTextsAt(context.here) : [];
  return missed
    .filter((own) => !passedOn.includes(own) || own.names.some((name) => tool.loading.names.includes(name)))
    .map((own) => ({
      code: "not-loaded",
      severity: "warning",
      path: own.path,
      fault: "does not get",
      hint: hintFor(start, own),
    }));
}

const IMPORT_HINTS = {
  unsupported: "it takes that `@path` for plain text; put the text in its place, or tell the agent to read the file",
  "too-deep": "it follows no more imports in a row; import the file from one that is nearer the first",
  "needs-approval":
    "started here, it asks before it imports a file from outside this folder, and a headless run skips that; start it at the root",
} as const;

/** A tool that starts at the root needs no approval when it later works below. */
export function missedImports({ context, folder, loaded }: ToolStart): Gap[] {
  const { root } = context.project;
  return loaded.skipped
    .filter(({ reason }) => reason !== "needs-approval" || folder === context.here)
    .map(({ from, file, reason }) => ({
      code: "import-not-followed",
      severity: "warning",
      path: pathBetween(root, file.path),
      fault: `does not follow the import in \`${pathBetween(root, from.path)}\` of`,
      hint: IMPORT_HINTS[reason],
    }));
}
