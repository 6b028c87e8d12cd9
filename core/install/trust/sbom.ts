/** The lock as CycloneDX 1.6. It has no timestamp and no serial number, so one lock gives the same bytes anywhere. */
import { sortedEntries } from "../../base/records.js";
import { nameOfItem } from "../../formats/lock/items.js";
import type { Lock, LockedSource } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { identityOf } from "../../sources/identity.js";
import { parseLocation } from "../../sources/specifier.js";

function fileComponents({ targets, sources }: Lock, name: string): object[] {
  const layers = [...targets.values()].flatMap((target) => target.layers.filter(({ source }) => source === name));
  const files = new Map([
    ...Object.entries(sources.get(name)?.files ?? {}),
    ...layers.map(({ path, sha256 }) => [path, sha256] as const),
  ]);
  return asFiles(name, files);
}

function asFiles(owner: string, hashes: Iterable<readonly [string, string]>): object[] {
  return sortedEntries(hashes).map(([path, content]) => ({
    type: "file",
    "bom-ref": `file:${owner}:${path}`,
    name: path,
    hashes: [{ alg: "SHA-256", content }],
  }));
}

const asProperties = (facts: Record<string, string | undefined>): object[] =>
  Object.entries(facts).flatMap(([key, value]) => (value ? { name: `contexts:${key}`, value } : []));

/** A held item is not installed, and so is no part of the project. */
function itemComponents({ items }: Lock, source: string): object[] {
  return [...items].flatMap(([id, item]) => {
    if (item.source !== source || item.held) return [];
    const { kind, name } = nameOfItem(id);
    const files = [
      ...Object.entries(item.files ?? {}).map(([path, hash]) => [`${item.folder}/${path}`, hash] as const),
      ...(item.outputs ?? []).flatMap(({ path, keys, sha256 }) => (keys ? [] : [[path, sha256] as const])),
    ];
    return {
      type: kind === "mcp" || kind === "hook" ? "application" : "data",
      "bom-ref": `item:${id}`,
      name,
      properties: asProperties({ kind, path: item.path, "approved-sha256": item.sha256 }),
      components: asFiles(`${source}:${id}`, files),
    };
  });
}

/** An SCP-like address is no URL, and a query may hold a token. */
function asUrl(address: string): string {
  const url = address.replace(/^([^/:]+):(?!\/\/)\/?/, "ssh://$1/").replace(/[?#].*/, "");
  return URL.canParse(url) ? new URL(url).href : encodeURI(url);
}

const refOf = (name: string): string => `source:${name}`;

function sourceComponent(lock: Lock, name: string, { request, commit, resolved, root, digest }: LockedSource): object {
  const location = parseLocation(request.url);
  const slug = /^github\.com\/([\w.-]+\/[\w.-]+)$/.exec(
    (location.kind === "git" && identityOf(location.url, ".")) || "",
  )?.[1];
  const facts = {
    commit,
    resolved,
    requested: request.version ?? request.ref,
    folder: location.kind === "folder" ? location.path : undefined,
    root,
    path: request.path,
    "cache-digest": digest,
  };
  return {
    type: "data",
    "bom-ref": refOf(name),
    name,
    version: commit,
    purl: slug && commit && `pkg:github/${slug}@${commit}`,
    externalReferences: location.kind === "git" ? [{ type: "vcs", url: asUrl(location.url) }] : undefined,
    properties: asProperties(facts),
    components: [...fileComponents(lock, name), ...itemComponents(lock, name)],
  };
}

export function toSbom(lock: Lock, projectName = "project"): Record<string, unknown> {
  const sources = sortedEntries(lock.sources);
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: {
      tools: { components: [{ type: "application", name: "contexts" }] },
      component: {
        type: "application",
        "bom-ref": "project",
        name: projectName,
        components: fileComponents(lock, LOCAL),
      },
    },
    components: sources.map(([name, source]) => sourceComponent(lock, name, source)),
    dependencies: [
      { ref: "project", dependsOn: sources.flatMap(([name, { requiredBy }]) => (requiredBy ? [] : refOf(name))) },
      ...sources.flatMap(([name, { requires }]) =>
        requires ? { ref: refOf(name), dependsOn: Object.keys(requires).map(refOf) } : [],
      ),
    ],
  };
}
