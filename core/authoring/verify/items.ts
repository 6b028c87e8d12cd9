/** The checks of a source's items. They are stricter than `add`, which forgives what the tools forgive. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { lineAt } from "../../base/error.js";
import { chainTo, isWithin, nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { isText } from "../../base/text.js";
import { count, quoteAll } from "../../base/words.js";
import type { Item } from "../../formats/items/item.js";
import { type ItemSource, pathsBelow } from "../../formats/items/item-files.js";
import { itemId } from "../../formats/items/item-id.js";
import { parseDefinition } from "../../formats/items/markdown-items.js";
import { SKILL_FILE } from "../../formats/items/places.js";
import { pathsAfterRoot } from "../../formats/items/started-files.js";
import { readYaml } from "../../formats/manifest/yaml-file.js";
import { namesPath, resolveDestination } from "../../formats/markdown/destination.js";
import { findReferences, lineCounter } from "../../formats/markdown/references.js";
import { ITEMS } from "../../install/disk/layout.js";
import { isMarkdown } from "../../install/render/copies.js";
import { type Accepted, auditFiles } from "../../install/trust/audit-files.js";
import { filesOfItem } from "../../install/trust/item-originals.js";
import { distinctFiles } from "../../install/trust/source-files.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { translateItem } from "../../tools/items/translate.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import { filesBySourcePath, readOfferedItems } from "../offered-items.js";
import { error, type FileLine, note, warning } from "./finding.js";
import type { CheckedManifest } from "./manifest.js";
import { checkSkillSpec, placeOfKey } from "./skill-spec.js";

export interface CheckedItems {
  /** Under all tags. */
  readonly items: number;
  /** A project that names no tag would get none, and no fault is the cause. */
  readonly isEmpty: boolean;
  readonly findings: readonly VerifyFinding[];
}

const exists = (snapshot: Snapshot, path: string): boolean =>
  snapshot.has(path) || pathsBelow(snapshot, path).length > 0;

/** Only the skill's folder is installed. A link in one of its other files is often a sample, and so only a warning. */
function checkSkillLinks(snapshot: Snapshot, skill: Item): VerifyFinding[] {
  return filesBySourcePath(skill).flatMap(([path, bytes]) => {
    if (!isMarkdown(path) || !isText(bytes)) return [];
    const text = bytes.toString();
    const lineOf = lineCounter(text);
    return findReferences(text).flatMap(({ kind, destination, start }): VerifyFinding | [] => {
      // An agent reads a path that starts with a slash from the root of its disk or site.
      if (kind !== "link" || !namesPath(destination) || destination.startsWith("/")) return [];
      const target = resolveDestination(path, destination)?.path;
      const [place, named] = [{ path, line: lineOf(start) }, `the link \`${destination}\``];
      if (target !== undefined && isWithin(skill.folder, target)) {
        if (exists(snapshot, target)) return [];
        const report = path === skill.path ? error : warning;
        return report("dead-link", place, `${named} leads to no file`, "correct it, or put the path in backticks");
      }
      const neighbour = chainTo(target ?? ".").find(
        (folder) => parentOf(folder) === parentOf(skill.folder) && snapshot.has(`${folder}/${SKILL_FILE}`),
      );
      if (target !== undefined && neighbour !== undefined && exists(snapshot, target)) {
        return note("uninstalled-link", place, `${named} opens only where \`${nameOf(neighbour)}\` is installed too`);
      }
      const message = `${named} leaves the skill's folder, so it may not open where this is installed`;
      return warning("uninstalled-link", place, message, "move the file into the skill, or link to a URL");
    });
  });
}

/** The line at which a text first stands in the file that defines the item. */
function placeOfText(snapshot: Snapshot, { path }: Item, text: string): FileLine {
  const whole = snapshot.read(path).toString();
  return { path, line: lineAt(whole, Math.max(whole.indexOf(text), 0)) };
}

function checkStartedFiles(snapshot: Snapshot, item: Item): VerifyFinding[] {
  return pathsAfterRoot(item.definition).flatMap((written) => {
    const path = resolveDestination(`${item.folder}/.`, written)?.path;
    if (path === undefined || exists(snapshot, path)) return [];
    const message = `\`${itemId(item)}\` names \`${path}\`, which is not a file here`;
    const hint = "add the file, unless the item makes it when it runs";
    return warning("missing-file", placeOfText(snapshot, item, written.slice(1)), message, hint);
  });
}

/** We read `description: Use it: now` as text, and write it anew for other kinds. A skill reaches each tool as it is. */
function checkSkillYaml({ path, definition }: Item): VerifyFinding[] {
  const yaml = /^---[^\n]*\n[^]*?(?=^---)/m.exec(definition);
  const problems = yaml?.index === 0 ? readYaml(path, yaml[0]).problems : [];
  return problems.map(({ line, message, hint }) =>
    warning("skill-spec", { path, line }, `a tool with a strict parser may skip this skill: ${message}`, hint),
  );
}

function checkItem(snapshot: Snapshot, item: Item): VerifyFinding[] {
  const { kind, path, definition } = item;
  if (kind === "skill") return [checkSkillSpec(item), checkSkillYaml(item), checkSkillLinks(snapshot, item)].flat();
  if (kind === "mcp" || kind === "hook") return checkStartedFiles(snapshot, item);
  const { fields, body } = parseDefinition(path, definition);
  const findings = kind === "command" ? checkStartedFiles(snapshot, item) : [];
  if (!/\S/.test(body)) findings.push(warning("empty-file", { path }, `this ${kind} has no text`));
  const isChosenByModel = kind === "subagent" || (kind === "rule" && item.applies === "request");
  if (isChosenByModel && !fields.description) {
    const message = `this ${kind} has no \`description\`, by which a model decides when to use it`;
    findings.push(warning("no-description", placeOfKey(item, "description"), message, "add one to the frontmatter"));
  }
  return findings;
}

/** One note for each tool, kind and cause, on the first item that it is about. */
function leftOutNotes(snapshot: Snapshot, items: readonly Item[]): VerifyFinding[] {
  const tools = CODING_TOOLS.map(({ name }) => name);
  const groups = new Map<string, { item: Item; message: string }[]>();
  for (const item of items) {
    const { kind, name } = item;
    for (const { message } of translateItem(item, { tools, name, filesFolder: `${ITEMS}/${kind}/${name}` }).leftOut) {
      append(groups, `${kind} ${message.replaceAll(/`[^`]*`(?:, )?/g, "")}`, { item, message });
    }
  }
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const { item, message } = first;
    const others = rest.map((other) => itemId(other.item));
    const hint = rest.length > 0 ? `likewise ${count(rest.length, "other")}: ${quoteAll(others)}` : undefined;
    const place = item.kind === "mcp" ? placeOfText(snapshot, item, `"${item.name}"`) : item;
    return note("left-out", place, message, hint);
  });
}

/** A server's or a hook's whole file is read, so that lines and exceptions are those of the file. */
async function checkTexts(snapshot: Snapshot, items: readonly Item[], accepted: Accepted): Promise<VerifyFinding[]> {
  const withFiles = items.map((item) => ({ item, files: filesOfItem(item, (path) => snapshot.read(path)) }));
  const files = distinctFiles(withFiles.flatMap((one) => one.files));
  return (await auditFiles(files, accepted, withFiles)) as VerifyFinding[];
}

export async function checkItems(
  from: ItemSource,
  checked: CheckedManifest,
  accepted: Accepted,
): Promise<CheckedItems> {
  const { snapshot } = from;
  const { offered, findings } = await readOfferedItems(from, checked);
  // Several tags may name one item.
  const items = [...new Map(offered.map(({ item }) => [`${item.path} ${itemId(item)}`, item])).values()];
  return {
    items: items.length,
    isEmpty: offered.every(({ tag }) => tag !== undefined) && findings.every(({ severity }) => severity !== "error"),
    findings: [
      ...findings,
      ...items.flatMap((item) => checkItem(snapshot, item)),
      ...leftOutNotes(snapshot, items),
      ...(await checkTexts(snapshot, items, accepted)),
    ],
  };
}
