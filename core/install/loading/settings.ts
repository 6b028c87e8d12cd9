/** The settings that change what a tool loads. A private route uses the same ones, so its form says where they are. */
import path from "node:path";
import { unlessInvalid } from "../../base/error.js";
import { memoizeOn } from "../../base/memoize.js";
import { listOf } from "../../base/records.js";
import { PRIVATE_ROUTES } from "../../tools/private-routes.js";
import type { TextFile } from "./file-reader.js";
import { findFiles, type Start, searchedFolders } from "./start.js";

export interface LoadingSettings {
  /** Takes the place of the tool's usual names. */
  readonly names?: readonly string[];
  /** What it also loads in each folder. */
  readonly globs?: readonly string[];
  /** Instructions that stand in a settings file. */
  readonly inline?: { readonly file: TextFile; readonly text: string };
  readonly chainBytes?: number;
}

/** A file that cannot be parsed sets nothing. */
const readToml = memoizeOn(async ({ text }: TextFile): Promise<Record<string, unknown>> => {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
});

async function namesIn(file: TextFile, keys: readonly string[]): Promise<string[]> {
  const { valueAt } = await import("../../base/jsonc.js");
  return listOf<unknown>(unlessInvalid(() => valueAt(file, keys))).filter((name) => typeof name === "string");
}

/** The person's file, then those of the project from the root down. */
function withUserFile({ reader, locateInHome }: Start, userFile: string, files: readonly TextFile[]): TextFile[] {
  return [(locateInHome && reader.read(path.resolve(userFile))) ?? [], files].flat();
}

export async function readSettings(start: Start): Promise<LoadingSettings> {
  const { name, loading } = start.tool;
  const route = PRIVATE_ROUTES.find(({ tool }) => tool === name);
  if (!route || route.form.kind === "copy") return {};
  const { form } = route;
  const folders = searchedFolders(start, { in: form.kind === "list" && form.isOnlyAtStart ? "start" : "every-folder" });
  const found = await findFiles(start, folders, [...(loading.settings ?? []), route.pathFor(".") ?? []].flat());
  if (form.kind === "list") {
    const files = form.replaces ? withUserFile(start, form.replaces.userFile(), found) : found;
    const lists = await Promise.all(files.map((file) => namesIn(file, form.keys)));
    return form.replaces ? { names: lists.findLast((names) => names.length > 0) } : { globs: lists.flat() };
  }
  const files = withUserFile(start, form.userFile(), found);
  const tables = await Promise.all(files.map(async (file) => ({ file, values: await readToml(file) })));
  const nearest = tables.findLast(({ values }) => typeof values[form.key] === "string");
  return {
    inline: nearest && { file: nearest.file, text: nearest.values[form.key] as string },
    chainBytes: tables.map(({ values }) => values[loading.chainKey ?? ""]).findLast((size) => typeof size === "number"),
  };
}
