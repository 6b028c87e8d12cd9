/** From a file that defines items to their names. Each item is read in full only once it is selected. */
import { nameOf, parentOf } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";
import { slugOf } from "../../base/words.js";
import { toolByPlace } from "./dialects.js";
import { type Fields, type MarkdownFile, parseYamlFields, textField } from "./frontmatter.js";
import type { Item, ItemFile } from "./item.js";
import { type ItemSource, pathsAfterRoot, pathsBelow, readItemFiles, readStartedFiles } from "./item-files.js";
import { type ItemKind, isItemName } from "./item-id.js";
import { APM_MANIFEST, type Definition, GEMINI_EXTENSION, readJson } from "./layouts.js";
import { parseDefinition, toCommand, toRule, toSkill, toSubagent } from "./markdown-items.js";
import { type SettingsFile, serverEntries, toHook, toServer } from "./settings-items.js";

type Unnamed<T = Item> = T extends Item ? Omit<T, "name" | "plugins"> : never;

export interface Candidate {
  readonly definition: Definition;
  readonly kind: ItemKind;
  /** Another candidate may have it too. */
  readonly name: string;
  /** The files to load before `read`, beside the definition. */
  readonly paths: readonly string[];
  /** Throws if the item is faulty. `notes` gets a sentence for each part that is left out. */
  read(notes: string[]): Promise<Unnamed | undefined>;
}

function safeName(written: string | undefined, otherwise: string): string {
  const name = [written, otherwise].map((one = "") => (isItemName(one) ? one : slugOf(one, 64))).find(isItemName);
  return name ?? "unnamed";
}

/** The name that a file's place gives it. `commands/git/commit.toml` is `git-commit`. */
export function nameByPlace({ source }: ItemSource, { kind, path, plugin }: Definition): string {
  if (kind === "skill") return safeName(parentOf(path) === "." ? source : nameOf(parentOf(path)), source);
  const inFolder = kind === "command" ? /(?:^|\/)(?:commands|prompts)\/(.+)/.exec(path)?.[1] : undefined;
  const stem = (inFolder ?? nameOf(path)).replace(/(?:\.(?:agent|prompt|instructions|chatmode))?\.\w+$/, "");
  const isGeneric = kind === "hook" && ["hooks", "plugin"].includes(stem);
  return safeName(isGeneric ? (plugin ?? source) : stem.replaceAll("/", "-"), source);
}

/** A script is named from the plugin's root or, in an APM package or a source of ours, by a relative path. */
function startedFiles(from: ItemSource, { root }: Definition, text: string): Promise<ItemFile[]> {
  return readStartedFiles(from, root, pathsAfterRoot(text));
}

/** A fault in a file stops only those who select its item, so it is thrown again when the item is read. */
function attempt<T>(act: () => T): () => T {
  try {
    const result = act();
    return () => result;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

function markdownCandidates(from: ItemSource, definition: Definition): Candidate[] {
  const { source, snapshot } = from;
  const { kind, path, root, isGuess } = definition;
  let fields: Fields | undefined;
  const parsed = attempt((): [string, MarkdownFile] => {
    const text = decodeText(`${source}:${path}`, snapshot.read(path));
    const file = parseDefinition(`${source}:${path}`, text);
    fields = file.fields;
    return [text, file];
  });
  // Any repo may have a folder called `agents`, with pages about them.
  if (isGuess && kind === "subagent" && !fields?.description) return [];
  const ownName = kind === "skill" || kind === "subagent" ? textField(fields?.name) : undefined;
  const folder = kind === "skill" ? parentOf(path) : root;
  const paths = kind === "skill" ? pathsBelow(snapshot, folder) : [];
  async function read(): Promise<Unnamed> {
    const [text, file] = parsed();
    const common = { path, definition: text, folder };
    if (kind === "skill") return { ...common, ...toSkill(file), files: readItemFiles(from, folder, paths) };
    if (kind === "rule") return { ...common, ...toRule(file, path), files: [] };
    if (kind === "subagent") return { ...common, ...toSubagent(file, path), files: [] };
    return { ...common, ...toCommand(file, path), files: await startedFiles(from, definition, text) };
  }
  return [{ definition, kind, name: safeName(ownName, nameByPlace(from, definition)), paths, read }];
}

function readSettings(from: ItemSource, { path, root }: Definition): SettingsFile {
  const file = `${from.source}:${path}`;
  const text = decodeText(file, from.snapshot.read(path));
  const data = nameOf(path) === APM_MANIFEST ? parseYamlFields(file, text) : readJson(from, path);
  const beside = (name: string): boolean => from.snapshot.has(root === "." ? name : `${root}/${name}`);
  const isGemini =
    nameOf(path) === GEMINI_EXTENSION || (beside(GEMINI_EXTENSION) && !beside(".claude-plugin/plugin.json"));
  return { file, text, data, dialect: isGemini ? "gemini" : (toolByPlace(path) ?? "claude") };
}

function serverCandidates(from: ItemSource, definition: Definition): Candidate[] {
  const settings = readSettings(from, definition);
  const { kind, path, root } = definition;
  return serverEntries(settings).map(([name, entry]) => ({
    definition,
    kind,
    name: safeName(name || nameOf(String(entry)), "server"),
    paths: [],
    async read(notes) {
      if (name === "") {
        notes.push(`\`${settings.file}\` takes the server \`${String(entry)}\` from a registry, so it is left out`);
        return undefined;
      }
      const text = `${JSON.stringify({ [name]: entry }, undefined, 2)}\n`;
      const files = await startedFiles(from, definition, text);
      return { path, folder: root, definition: text, files, ...toServer(settings, name, entry) };
    },
  }));
}

function hookCandidate(from: ItemSource, definition: Definition): Candidate {
  const { kind, path, root } = definition;
  async function read(notes: string[]): Promise<Unnamed | undefined> {
    const settings = readSettings(from, definition);
    const hook = toHook(settings, notes);
    if (hook.handlers.length === 0) return undefined;
    const text = `${JSON.stringify(settings.data.hooks ?? settings.data, undefined, 2)}\n`;
    return { path, folder: root, definition: text, files: await startedFiles(from, definition, text), ...hook };
  }
  return { definition, kind, name: nameByPlace(from, definition), paths: [], read };
}

/** The definition's file must be loaded. */
export function candidatesOf(from: ItemSource, definition: Definition): Candidate[] {
  if (definition.kind === "hook") return [hookCandidate(from, definition)];
  return definition.kind === "mcp" ? serverCandidates(from, definition) : markdownCandidates(from, definition);
}
