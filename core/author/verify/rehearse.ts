/** Installs the source, in memory and under each tag, into a project that has every folder that the source names. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import { getOrAdd } from "../../base/records.js";
import { linkedPath } from "../../disk/layout.js";
import { DEFAULT_TAG, type Manifest } from "../../manifest/manifest.js";
import type { LayerRef, Material } from "../../render/material.js";
import { reaim, scanText } from "../../render/references.js";
import { layerText } from "../../render/source.js";
import { renderTarget } from "../../render/target.js";
import { budgetFindings, chainSizes } from "../../resolve/budget.js";
import { type Rule, rulesOf } from "../../resolve/claims.js";
import { isDotFolder } from "../../resolve/folders.js";
import { stackRecipes } from "../../resolve/recipes.js";
import type { OpenSource } from "../../resolve/shelf.js";
import { CODEX_CHAIN_BYTES } from "../../tools/codex.js";
import { NODE_FILE } from "../../tree/tree.js";
import { diskOfFolders, withEnclosing } from "../folders.js";
import { error, refusal, warning } from "./finding.js";
import { type CheckedManifest, readableOffer, requiredBy } from "./manifest.js";
import { createNarrowing, createOverflow, createReach, foldersNamedBy, type Installed } from "./tag-reach.js";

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

function plainRules(source: OpenSource): Rule[] {
  try {
    return rulesOf(source, DEFAULT_TAG, false, []);
  } catch (thrown) {
    if (thrown instanceof ContextsError && thrown.code === "invalid-source") return [];
    throw thrown;
  }
}

/** As `renderSource` gives it, but without copying the whole tree: what a layer names is always a committed copy. */
function renderLayer(material: Material, target: string, layer: LayerRef): Buffer {
  const scanned = scanText(material.snapshot, layer.path, layerText(material, target, layer, 3));
  return Buffer.from(reaim(scanned, target, (file) => linkedPath(material.name, file)));
}

type Install = (part: OpenSource, folders: ReadonlySet<string>) => Promise<Installed>;

/** Installs a part of `whole` into a project that has these folders. Each layer is rendered once for all tags. */
function createInstall(whole: OpenSource): Install {
  const rendered = new Map<string, Buffer>();
  return async (part, folders) => {
    const placing = { disk: diskOfFolders(folders), checkout: undefined, create: false, isChosen: () => true };
    const { recipes, problems } = await stackRecipes(
      part.manifestFile,
      NEW_PROJECT,
      new Map([[part.name, part]]),
      placing,
    );
    rejectProblems("invalid-manifest", problems);
    function sizeOf(target: string): number {
      const recipe = recipes.get(target);
      const bytesOf = (layer: LayerRef): Buffer =>
        getOrAdd(rendered, JSON.stringify([target, layer]), () => renderLayer(whole, target, layer));
      return recipe ? renderTarget(recipe, bytesOf).length : 0;
    }
    return { recipes, sizeOf, chainOf: chainSizes(sizeOf) };
  };
}

/** Each is put on the file that comes last in the chain, which is the one that Codex cuts, and is said once for all tags. */
function checkChains(
  manifestFile: string,
  { recipes, sizeOf }: Installed,
  budget: number | undefined,
  said: Set<string>,
): VerifyFinding[] {
  return budgetFindings(recipes.keys(), sizeOf, budget, "warning").flatMap(({ path: target = ".", message }) => {
    const path = recipes.get(target)?.layers.at(-1)?.path ?? manifestFile;
    const key = JSON.stringify([target, path]);
    if (said.has(key)) return [];
    said.add(key);
    return warning("over-budget", { path }, message, SLIM_DOWN);
  });
}

/** Without a tag, the whole source is installed. Under one, only the folders for which that tag may matter are. */
async function checkTags(
  source: OpenSource,
  rules: readonly Rule[],
  budget: number | undefined,
): Promise<VerifyFinding[]> {
  const { manifestFile, snapshot, offer } = source;
  const overBudget = new Set<string>();
  const byMessage = new Map<string, VerifyFinding>();

  /** `undefined` if the install is refused. */
  async function check(under: string, attempt: () => Promise<Installed>): Promise<Installed | undefined> {
    let installed: Installed | undefined;
    let found: VerifyFinding[];
    try {
      installed = await attempt();
      found = checkChains(manifestFile, installed, budget, overBudget);
    } catch (thrown) {
      installed = undefined;
      found = refusal("clash", snapshot.has(manifestFile) ? manifestFile : NODE_FILE, thrown);
    }
    for (const finding of found.filter(({ message }) => !byMessage.has(message))) {
      byMessage.set(finding.message, { ...finding, message: under + finding.message });
    }
    return installed;
  }

  const install = createInstall(source);
  const everywhere = withEnclosing(foldersNamedBy(rules));
  const plain = rules.length > 0 ? await check("", () => install(source, everywhere)) : undefined;
  const [reachOf, narrow] = [createReach(everywhere), createNarrowing(source, rules)];
  const overflowOf = plain && createOverflow(plain, budget ?? CODEX_CHAIN_BYTES);
  for (const [tag, mappings] of Object.entries(offer.tags)) {
    const tagged = plainRules({ ...source, tree: undefined, offer: { mappings, tags: {} } });
    if (tagged.length === 0) continue;
    const installIn = (folders: ReadonlySet<string>): Promise<Installed> => install(narrow(tagged, folders), folders);
    await check(`under the tag \`${tag}\`, `, async () => {
      const reached = withEnclosing(await reachOf(tagged));
      const installed = await installIn(reached);
      const overflow = overflowOf?.(installed, reached) ?? [];
      return overflow.length > 0 ? installIn(new Set([...reached, ...overflow])) : installed;
    });
  }
  return [...byMessage.values()];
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
  const rules = plainRules(source);
  const found = await checkTags(source, rules, manifest.budget);
  const named = new Set(found.map(({ path }) => path));
  const large = checkSizes(material, manifest.budget).filter(({ path }) => !named.has(path));
  const plain = rules.filter(({ pattern }) => !isDotFolder(pattern));
  const isEmpty = invalid.length + requiredBy(manifest).length + plain.length === 0;
  return { findings: [...invalid, ...found, ...large], isEmpty };
}
