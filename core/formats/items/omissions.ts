/** What a source holds that we do not install. A person is told of each part, when they select what it belongs to. */
import { joinPath } from "../../base/paths.js";
import { isObject, listOf } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { type Fields, textField } from "./frontmatter.js";
import { type ItemSource, pathsBelow } from "./item-files.js";
import type { ListedPlugin } from "./manifests.js";

export interface Omission {
  readonly message: string;
  readonly plugin?: string;
}

/** Each by the key of a manifest that names it, and by its usual place. */
type Parts = readonly { readonly title: string; readonly key?: string; readonly place?: string }[];

export const PLUGIN_PARTS: Parts = [
  { title: "LSP servers", key: "lspServers", place: ".lsp.json" },
  { title: "output styles", key: "outputStyles", place: "output-styles" },
  { title: "workflows", key: "workflows", place: "workflows" },
  { title: "themes", key: "themes", place: "themes" },
  { title: "monitors", key: "monitors", place: "monitors" },
  { title: "channels", key: "channels" },
  { title: "options (`userConfig`)", key: "userConfig" },
  { title: "dependencies on other plugins", key: "dependencies" },
  { title: "programs in `bin/`", place: "bin" },
  { title: "`settings.json`", place: "settings.json" },
];

export const EXTENSION_PARTS: Parts = [
  { title: "ban on some tools (`excludeTools`)", key: "excludeTools" },
  { title: "policies", place: "policies" },
  { title: "themes", key: "themes" },
  { title: "`plan` settings", key: "plan" },
];

export const APM_PARTS: Parts = [
  { title: "`scripts`", key: "scripts" },
  { title: "context files", place: ".apm/context" },
];

export const RULESYNC_PARTS: Parts = [
  ...["permissions.json", "permissions.jsonc"].map((place) => ({ title: "permissions", place })),
  { title: "checks", place: "checks" },
  { title: "`.aiignore`", place: ".aiignore" },
];

export function omittedParts({ snapshot }: ItemSource, root: string, manifest: Fields, parts: Parts): string[] {
  const fields = { ...manifest, ...(isObject(manifest.experimental) && manifest.experimental) } as Fields;
  const isNamed = (key: string): boolean => Object.keys(fields[key] ?? {}).length > 0;
  const exists = (path: string): boolean => snapshot.has(path) || pathsBelow(snapshot, path).length > 0;
  return parts.flatMap(({ title, key, place }) =>
    (key && isNamed(key)) || (place && exists(joinPath(root, place))) ? title : [],
  );
}

export function sayLeftOut(name: string, parts: readonly string[]): string[] {
  return parts.length > 0 ? [`\`${name}\` comes without its ${parts.join(", its ")}`] : [];
}

export function sayStrayLink(source: string, path: string): string {
  return `\`${source}:${path}\` is a symlink that leads to no folder of the source, so it is left out`;
}

/** Gemini CLI asks for these when it installs an extension. */
export function askedVariables(name: string, { settings }: Fields): string[] {
  const variables = listOf<unknown>(settings).flatMap((one) => (isObject(one) && textField(one.envVar)) || []);
  if (variables.length === 0) return [];
  return [
    `\`${name}\` reads ${quoteAll(variables, variables.length)} from the environment, where you have to set them`,
  ];
}

export function omissionsOfListed({ name, entry, location }: ListedPlugin): Omission[] {
  if ("obstacle" in location) return [{ plugin: name, message: `\`${name}\` is left out: ${location.obstacle}` }];
  if (!("repo" in location) || entry.strict !== false) return [];
  const message = `\`${name}\` comes with what its own repo offers, not with the parts that the marketplace lists for it`;
  return [{ plugin: name, message }];
}
