import { translateItem } from "../../../core/tools/items/translate.js";

export const ALL = ["claude", "codex", "gemini", "cursor", "copilot", "opencode"];
export const FILES_FOLDER = ".contexts/files/kit/x";

export const fileOf = (path, text) => ({ path, bytes: Buffer.from(text), executable: false });

/** Translates an item named `x`, with `at` to look up the text of a file or the value of a member. */
export function translate(fields, tools = ALL, target = {}) {
  const item = {
    name: "x",
    description: "Does x",
    path: "x",
    definition: "",
    files: [],
    plugins: [],
    runs: [],
    ...fields,
  };
  const translation = translateItem(item, { tools, name: "x", filesFolder: FILES_FOLDER, ...target });
  const { outputs, leftOut } = translation;
  const at = (path) => {
    const output = outputs.find((candidate) => candidate.path === path && candidate.kind !== "folder");
    return output?.content ?? output?.value;
  };
  return {
    ...translation,
    at,
    paths: outputs.map(({ path }) => path),
    messages: leftOut.map(({ message }) => message),
  };
}
