/** The context file of a Gemini extension, which is a rule that always applies. */
import { posix } from "node:path";
import { joinPath, nameOf, parentOf } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";
import type { Definition } from "./definitions.js";
import { withLineFeeds } from "./frontmatter.js";
import type { ItemSource } from "./item-files.js";
import { PLUGIN } from "./manifests.js";

const IMPORT_LINE = /^@(\S+\.md)[ \t]*$/;

async function readText({ source, snapshot }: ItemSource, path: string): Promise<string> {
  await snapshot.load([path]);
  return withLineFeeds(decodeText(`${source}:${path}`, snapshot.read(path)));
}

/** The file of the source that a line imports. */
function importOf({ snapshot }: ItemSource, path: string, line: string): string | undefined {
  const [, written] = IMPORT_LINE.exec(line) ?? [];
  const imported = written && posix.join(parentOf(path), written);
  return imported && snapshot.has(imported) ? imported : undefined;
}

/** The imported files are not installed beside the rule, so their text takes the place of the line. */
async function withImports(from: ItemSource, path: string, seen: Set<string>): Promise<string> {
  seen.add(path);
  const lines: string[] = [];
  for (const line of (await readText(from, path)).split("\n")) {
    const imported = importOf(from, path, line);
    if (imported === undefined) lines.push(line);
    else if (!seen.has(imported)) lines.push((await withImports(from, imported, seen)).trimEnd());
  }
  return lines.join("\n");
}

/** Whether it only imports the plugin's skills, or is the same as the instructions for those who work on the repo. */
async function onlyRepeats(from: ItemSource, { path, root }: Definition): Promise<boolean> {
  const text = (await readText(from, path)).trim();
  const own = ["AGENTS.md", "CLAUDE.md"].map((name) => joinPath(root, name));
  const isRepeated = (imported = ""): boolean =>
    imported.startsWith(joinPath(root, "skills/")) || own.includes(imported);
  if (text.split(/\n+/).every((line) => isRepeated(importOf(from, path, line)))) return true;
  if (nameOf(path) !== "GEMINI.md") return own.includes(path);
  const others = await Promise.all(
    own.filter((other) => from.snapshot.has(other)).map((other) => readText(from, other)),
  );
  return others.some((other) => other.trim() === text);
}

/** `undefined` where the extension is also a Claude plugin, to which this file adds nothing. */
export async function readContextFile(from: ItemSource, definition: Definition): Promise<string | undefined> {
  const isPlugin = from.snapshot.has(joinPath(definition.root, PLUGIN));
  return isPlugin && (await onlyRepeats(from, definition)) ? undefined : withImports(from, definition.path, new Set());
}
