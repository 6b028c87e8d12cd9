/** A file that defines MCP servers or hooks, in any tool's shape. */
import { lineAt } from "../../base/error.js";
import { joinPath, nameOf } from "../../base/paths.js";
import { isObject } from "../../base/records.js";
import { decodeText } from "../../base/text.js";
import type { Definition } from "./definitions.js";
import { toolByPlace } from "./dialects.js";
import { type Fields, invalidItem, textField } from "./frontmatter.js";
import type { ItemSource } from "./item-files.js";
import { GEMINI_EXTENSION, PLUGIN, readFields } from "./manifests.js";
import { type PathRewriter, pathRewriter } from "./started-files.js";

export interface SettingsFile {
  /** As messages name it. */
  readonly file: string;
  readonly text: string;
  readonly data: Fields;
  /** The tool that it was written for, where its place shows that. */
  readonly dialect: string;
  readonly rewrite: PathRewriter;
}

/** The definition's file must be loaded. */
export function readSettings(from: ItemSource, definition: Definition): SettingsFile {
  const { path, root, inline } = definition;
  const file = `${from.source}:${path}`;
  const has = (name: string): boolean => from.snapshot.has(joinPath(root, name));
  const isGemini = nameOf(path) === GEMINI_EXTENSION || (has(GEMINI_EXTENSION) && !has(PLUGIN) && !inline);
  return {
    file,
    text: decodeText(file, from.snapshot.read(path)),
    data: inline ?? readFields(from, path),
    dialect: isGemini ? "gemini" : (toolByPlace(path) ?? "claude"),
    rewrite: pathRewriter(from.snapshot, definition),
  };
}

/** An error at the line of a key. */
export function invalidEntry({ file, text }: SettingsFile, key: string, message: string): Error {
  const offset = [JSON.stringify(key), key].map((written) => text.indexOf(written)).find((found) => found >= 0);
  return invalidItem(file, lineAt(text, offset ?? 0), message);
}

/** A word of a command line, or a value of the environment, which keeps its spaces. */
export const wordOf = (value: unknown): string => (typeof value === "string" ? value : (textField(value) ?? ""));

export const pairsOf = (map: unknown): [string, string][] =>
  Object.entries(isObject(map) ? map : {}).map(([key, value]) => [key, wordOf(value)]);

export const isSwitchedOff = ({ enabled, disabled }: Fields): boolean => enabled === false || disabled === true;
