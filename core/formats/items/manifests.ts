/** The manifests of other tools: those of a plugin, a marketplace, a Gemini extension and an APM package. */
import { ContextsError } from "../../base/error.js";
import { valueAt } from "../../base/jsonc.js";
import { joinPath, nameOf, normalizePath, pathFault } from "../../base/paths.js";
import { isObject, listOf } from "../../base/records.js";
import { decodeText } from "../../base/text.js";
import { slugOf } from "../../base/words.js";
import { repositoryOf } from "../../sources/identity.js";
import { type Fields, invalidSyntax, parseYamlFields, textField, withLineFeeds } from "./frontmatter.js";
import type { ItemSource } from "./item-files.js";

export const MARKETPLACE = ".claude-plugin/marketplace.json";
export const PLUGIN = ".claude-plugin/plugin.json";
export const GEMINI_EXTENSION = "gemini-extension.json";
export const APM_MANIFEST = "apm.yml";

export interface GitAddress {
  readonly url: string;
  readonly path?: string;
  readonly ref?: string;
}

/** An entry of a marketplace, or a package that an APM package depends on. */
export interface ListedPlugin {
  readonly name: string;
  /** The manifest that lists it. */
  readonly listedIn: string;
  readonly entry: Fields;
  /** Its folder in this source, its repo, or why we cannot take it. */
  readonly location: { readonly folder: string } | { readonly repo: GitAddress } | { readonly obstacle: string };
}

/** A loaded file of JSON or YAML. */
export function readFields({ source, snapshot }: ItemSource, path: string): Fields {
  const file = `${source}:${path}`;
  const text = withLineFeeds(decodeText(file, snapshot.read(path)));
  if (/\.ya?ml$/.test(path)) return parseYamlFields(file, text);
  try {
    return valueAt({ path: file, text }, []) as Fields;
  } catch (error) {
    const [problem] = error instanceof ContextsError ? error.problems : [];
    throw problem ? invalidSyntax(file, text, problem.line ?? 1, problem.message) : error;
  }
}

function inRepo(url: string, path: unknown, ref: unknown): ListedPlugin["location"] {
  const folder = normalizePath(textField(path) ?? ".");
  return { repo: { url, path: folder === "." ? undefined : folder, ref: textField(ref) } };
}

function locateEntry(address: unknown, pluginRoot: string): ListedPlugin["location"] {
  if (typeof address === "string") {
    const folder = normalizePath(address.startsWith(".") ? address : `${pluginRoot}/${address}`);
    const fault = pathFault(folder);
    return fault ? { obstacle: `its source \`${address}\` ${fault}` } : { folder };
  }
  const { source, repo, url = repo, path, ref, sha = ref } = isObject(address) ? address : ({} as Fields);
  const isGit = typeof url === "string" && ["github", "url", "git-subdir"].includes(textField(source) ?? "");
  return isGit ? inRepo(url, path, sha) : { obstacle: "it is not in a git repo, so it cannot be pinned" };
}

function marketplaceEntries({ plugins, metadata }: Fields): ListedPlugin[] {
  const pluginRoot = (isObject(metadata) && textField(metadata.pluginRoot)) || ".";
  return listOf<unknown>(plugins)
    .filter(isObject)
    .map((entry) => ({
      name: textField(entry.name) ?? "unnamed",
      listedIn: MARKETPLACE,
      entry,
      location: locateEntry(entry.source, pluginRoot),
    }));
}

const APM_SHORTHAND = /^(?:github\.com\/)?(?<repo>\w[\w-]*\/[\w.-]+)(?:\/(?<path>.+))?$/;

/** APM writes `owner/repo[/path][#ref]`, a git URL, a path, or a map with `git`, `path` and `ref`. */
function apmDependency(written: unknown): ListedPlugin {
  const fields = isObject(written) ? written : { git: written };
  const [address = "", ref = fields.ref] = (textField(fields.git ?? fields.path ?? fields.name) ?? "").split("#");
  const { repo = address, path = fields.git && fields.path } = APM_SHORTHAND.exec(address)?.groups ?? {};
  const name = slugOf(nameOf(normalizePath(textField(path) ?? repo)).replace(/\.git$/, ""));
  const listed = { name, listedIn: APM_MANIFEST, entry: {} };
  if (textField(path)?.endsWith(".md")) return { ...listed, location: { obstacle: "it is a single file" } };
  if (fields.git && (APM_SHORTHAND.test(address) || /^(?:https:\/\/|ssh:\/\/|git@)/.test(address))) {
    return { ...listed, location: inRepo(repo, path, ref) };
  }
  return { ...listed, location: { obstacle: `\`${address}\` has to be added as a source of its own` } };
}

const folderKey = ({ url, path = "." }: GitAddress): string => joinPath(repositoryOf(url), path);

/** A plugin that is its own marketplace may give its own URL. That is the folder at hand, under the same pin. */
function withOwnAddress(plugin: ListedPlugin, address: GitAddress | undefined): ListedPlugin {
  const { location } = plugin;
  const isOwn = address && "repo" in location && folderKey(location.repo) === folderKey(address);
  return isOwn ? { ...plugin, location: { folder: "." } } : plugin;
}

/** `address` is that of the source itself. */
export async function readListedPlugins(from: ItemSource, address?: GitAddress): Promise<ListedPlugin[]> {
  const path = [MARKETPLACE, APM_MANIFEST].find((file) => from.snapshot.has(file));
  if (path === undefined) return [];
  await from.snapshot.load([path]);
  const fields = readFields(from, path);
  if (path === MARKETPLACE) return marketplaceEntries(fields).map((plugin) => withOwnAddress(plugin, address));
  return listOf<unknown>(isObject(fields.dependencies) ? fields.dependencies.apm : []).map(apmDependency);
}
