/** Installs the source, in memory and under each tag, into a project that has every folder that the source names. */
import type fs from "node:fs";
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import { chainTo, nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import type { Disk } from "../../disk/inspect.js";
import { linkedPath } from "../../disk/layout.js";
import { DEFAULT_TAG, EVERY_TARGET, type Manifest } from "../../manifest/manifest.js";
import type { LayerRef, Material } from "../../render/material.js";
import { reaim, scanText } from "../../render/references.js";
import { layerText } from "../../render/source.js";
import { renderTarget } from "../../render/target.js";
import { budgetFindings } from "../../resolve/budget.js";
import { type Rule, rulesOf } from "../../resolve/claims.js";
import { isDotFolder } from "../../resolve/folders.js";
import { type Stack, stackRecipes } from "../../resolve/recipes.js";
import type { OpenSource } from "../../resolve/shelf.js";
import { CODEX_CHAIN_BYTES } from "../../tools/codex.js";
import { NODE_FILE } from "../../tree/tree.js";
import { error, refusal, warning } from "./finding.js";
import { type CheckedManifest, readableOffer, requiredBy } from "./manifest.js";

export interface Rehearsal {
  readonly findings: readonly VerifyFinding[];
  /** `add` would find nothing to install. */
  readonly isEmpty: boolean;
}

const NEW_PROJECT: Manifest = {
  mappings: {},
  tags: {},
  sources: {},
  local: {},
  agents: {},
  settings: { commit: "files", mode: "symlink", linkAs: [...DEFAULT_LINK_NAMES] },
};
const SLIM_DOWN = "move detail into leaves that the text links to";

/** A glob stands for itself, since `packages/*` matches a folder of that very name. */
function diskWith(rules: readonly Rule[]): Disk {
  const folders = new Set(rules.flatMap(({ pattern }) => chainTo(pattern.replaceAll(/\{([^{},]*),[^{}]*\}/g, "$1"))));
  const entries = new Map<string, fs.Dirent[]>();
  for (const folder of folders) {
    append(entries, parentOf(folder), { name: nameOf(folder), isDirectory: () => true } as fs.Dirent);
  }
  return {
    root: ".",
    at: () => ({ kind: "absent" }),
    folder: (path) => (folders.has(path) ? "present" : "absent"),
    read: () => Buffer.alloc(0),
    list: (folder) => entries.get(folder) ?? [],
  };
}

/** Reports bad `paths:`, and gives the source without them. */
function withSoundPaths(source: OpenSource, findings: VerifyFinding[]): OpenSource {
  const { name, tree } = source;
  const problems: Problem[] = [];
  rulesOf(source, DEFAULT_TAG, true, problems);
  if (!tree || problems.length === 0) return source;
  const nodes = new Map(tree.nodes);
  for (const { file, line, message, hint } of problems) {
    const path = file.slice(`${name}:`.length);
    findings.push(error("invalid-path", { path, line }, message, hint));
    const node = nodes.get(path);
    if (node) nodes.set(path, { ...node, paths: [] });
  }
  return { ...source, tree: { ...tree, nodes } };
}

function rulesUnder(source: OpenSource, tag: string): Rule[] {
  try {
    return rulesOf(source, tag, false, []);
  } catch (thrown) {
    if (thrown instanceof ContextsError && thrown.code === "invalid-source") return [];
    throw thrown;
  }
}

async function stackUnder(plain: OpenSource, tag: string, rules: readonly Rule[]): Promise<Stack> {
  const source = { ...plain, request: { ...plain.request, tag: { [EVERY_TARGET]: tag } } };
  const placing = { disk: diskWith(rules), checkout: undefined, create: false, isChosen: () => true };
  const stack = await stackRecipes(source.manifestFile, NEW_PROJECT, new Map([[source.name, source]]), placing);
  rejectProblems("invalid-manifest", stack.problems);
  return stack;
}

/** As `renderSource` gives it, but without copying the whole tree: what a layer names is always a committed copy. */
function renderLayer(material: Material, target: string, layer: LayerRef): Buffer {
  const scanned = scanText(material.snapshot, layer.path, layerText(material, target, layer));
  return Buffer.from(reaim(scanned, target, (file) => linkedPath(material.name, file)));
}

/** Each is put on the file that comes last in the chain, which is the one that Codex cuts, and is said once for all tags. */
function checkChains(
  source: OpenSource,
  { recipes }: Stack,
  budget: number | undefined,
  said: Set<string>,
): VerifyFinding[] {
  const sizeOf = (target: string): number => {
    const recipe = recipes.get(target);
    return recipe ? renderTarget(recipe, (layer) => renderLayer(source, target, layer)).length : 0;
  };
  return budgetFindings(recipes.keys(), sizeOf, budget, "warning").flatMap(({ path: target = ".", message }) => {
    const path = recipes.get(target)?.layers.at(-1)?.path ?? source.manifestFile;
    const key = JSON.stringify([target, path]);
    if (said.has(key)) return [];
    said.add(key);
    return warning("over-budget", { path }, message, SLIM_DOWN);
  });
}

/** A node that no folder gets today is still handed over whole, by `local` or by `contexts context`. */
function checkSizes({ tree }: Material, budget = CODEX_CHAIN_BYTES): VerifyFinding[] {
  return [...(tree?.texts ?? [])].flatMap(([path, { body }]) => {
    const bytes = Buffer.byteLength(body);
    if (bytes <= budget || tree?.nodes.get(path)?.personal) return [];
    const message = `its ${bytes.toLocaleString("en")} bytes alone pass the ${budget.toLocaleString("en")} of a whole chain`;
    return warning("large-node", { path }, message, SLIM_DOWN);
  });
}

export async function rehearse(material: Material, checked: CheckedManifest): Promise<Rehearsal> {
  const { file: manifestFile, manifest } = checked;
  const invalid: VerifyFinding[] = [];
  const offer = readableOffer(checked);
  const source = withSoundPaths({ ...material, offer, manifestFile, request: { url: "." }, pin: {} }, invalid);
  const overBudget = new Set<string>();
  const byMessage = new Map<string, VerifyFinding>();
  for (const tag of new Set([DEFAULT_TAG, ...Object.keys(offer.tags)])) {
    const rules = rulesUnder(source, tag);
    if (rules.length === 0) continue;
    let found: VerifyFinding[];
    try {
      found = checkChains(source, await stackUnder(source, tag, rules), manifest.budget, overBudget);
    } catch (thrown) {
      found = refusal("clash", material.snapshot.has(manifestFile) ? manifestFile : NODE_FILE, thrown);
    }
    const under = tag === DEFAULT_TAG ? "" : `under the tag \`${tag}\`, `;
    for (const finding of found.filter(({ message }) => !byMessage.has(message))) {
      byMessage.set(finding.message, { ...finding, message: under + finding.message });
    }
  }
  const named = new Set([...byMessage.values()].map(({ path }) => path));
  const large = checkSizes(material, manifest.budget).filter(({ path }) => !named.has(path));
  const plain = rulesUnder(source, DEFAULT_TAG).filter(({ pattern }) => !isDotFolder(pattern));
  const isEmpty = invalid.length + requiredBy(manifest).length + plain.length === 0;
  return { findings: [...invalid, ...byMessage.values(), ...large], isEmpty };
}
