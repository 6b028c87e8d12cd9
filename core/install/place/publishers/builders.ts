/** The tools that build from a folder without asking git what it ignores. */
import { leadsOut, relativePath } from "../../../base/paths.js";
import { type Builder, negated, type Remedy } from "./build.js";
import { npmBuilds } from "./npm.js";
import { cargo, vscodeignore } from "./packagers.js";
import { type ConfigReader, type Publication, takenBy } from "./publication.js";
import { pythonBuilds } from "./python-builds.js";
import { mkdocs } from "./sites.js";
import { configValueAt, tryParseJson } from "./values.js";

function takesFromBase(publication: Publication, path: string): boolean {
  const inBase = relativePath(publication.base ?? ".", path);
  return !leadsOut(inBase) && takenBy(publication)(inBase);
}

/** A builder whose `remedy.file` says all that it takes. */
function readBy(tool: string, read: ConfigReader, remedy: Remedy): Builder["read"] {
  return async (folder) =>
    (await read(folder.read(remedy.file), folder.read)).map((publication) => ({
      tool,
      takes: (path) => takesFromBase(publication, path),
      remedy,
    }));
}

/** Cargo asks git, unless there is an `include`. */
const cargoBuilds: Builder["read"] = async (folder, file) => {
  if (!/\binclude\s*=/.test(folder.read(file))) return [];
  const listing: ConfigReader = async (...config) => (await cargo(...config)).filter(({ includes }) => includes);
  return readBy("Cargo", listing, { file, list: "package.include", entry: negated })(folder, file);
};

const vsceBuilds: Builder["read"] = async (folder, file) => {
  const config = tryParseJson(folder.read(file));
  const takesAll = configValueAt(config, "engines.vscode") && !configValueAt(config, "files");
  return takesAll ? readBy("vsce", vscodeignore, { file: ".vscodeignore" })(folder, file) : [];
};

const mkdocsBuilds: Builder["read"] = (folder, file) =>
  readBy("MkDocs", mkdocs, { file, list: "exclude_docs" })(folder, file);

export const BUILDERS: readonly Builder[] = [
  { files: ["package.json"], read: npmBuilds },
  { files: ["package.json"], read: vsceBuilds },
  { files: ["pyproject.toml", "MANIFEST.in"], read: pythonBuilds },
  { files: ["Cargo.toml"], read: cargoBuilds },
  { files: ["mkdocs.yml", "mkdocs.yaml"], read: mkdocsBuilds },
];
