/** Installs the source, in memory and under each tag, into a project that has every folder that the source names. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import { getOrAdd } from "../../base/records.js";
import { DEFAULT_TAG, type Manifest } from "../../formats/manifest/manifest.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { linkedPath } from "../../install/disk/layout.js";
import { budgetFindings, chainSizes } from "../../install/pipeline/chain-size.js";
import type { LayerRef, LoadedSource } from "../../install/render/inputs.js";
import { rewriteLinks, scanText } from "../../install/render/references.js";
import { layerText } from "../../install/render/source.js";
import { renderTarget } from "../../install/render/target.js";
import { isDotFolder } from "../../install/resolve/folders.js";
import { type MappingRule, rulesOf } from "../../install/resolve/mapping-rules.js";
import type { ResolvedSource } from "../../install/resolve/source-loader.js";
import { stackTargets } from "../../install/resolve/target-specs.js";
import { CODEX_CHAIN_BYTES } from "../../tools/codex.js";
import { diskOfFolders, withEnclosing } from "../folders.js";
import { error, refusal, warning } from "./finding.js";
import { type CheckedManifest, readableOffer, requiredBy } from "./manifest.js";
import {
  createOverflowFinder,
  createSourceNarrower,
  createTagFolderFinder,
  foldersNamedBy,
  type SimulatedTargets,
} from "./tag-scope.js";

export interface SimulatedInstall {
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
function withValidPaths(source: ResolvedSource, findings: VerifyFinding[]): ResolvedSource {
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

function plainRules(source: ResolvedSource): MappingRule[] {
  try {
    return rulesOf(source, DEFAULT_TAG, false, []);
  } catch (thrown) {
    if (thrown instanceof ContextsError && thrown.code === "invalid-source") return [];
    throw thrown;
  }
}

/** As `renderSource` gives it, but without copying the whole tree: what a layer names is always a committed copy. */
function renderLayer(loadedSource: LoadedSource, target: string, layer: LayerRef): Buffer {
  const scanned = scanText(loadedSource.snapshot, layer.path, layerText(loadedSource, target, layer, 3));
  return Buffer.from(rewriteLinks(scanned, target, (file) => linkedPath(loadedSource.name, file)));
}

type Install = (part: ResolvedSource, folders: ReadonlySet<string>) => Promise<SimulatedTargets>;

/** Installs a part of `whole` into a project that has these folders. Each layer is rendered once for all tags. */
function createInstall(whole: ResolvedSource): Install {
  const rendered = new Map<string, Buffer>();
  return async (part, folders) => {
    const context = { disk: diskOfFolders(folders), checkout: undefined, create: false, isChosen: () => true };
    const sources = new Map([[part.name, part]]);
    const { targetSpecs, problems } = await stackTargets(part.manifestFile, NEW_PROJECT, sources, context);
    rejectProblems("invalid-manifest", problems);
    function sizeOf(target: string): number {
      const spec = targetSpecs.get(target);
      const bytesOf = (layer: LayerRef): Buffer =>
        getOrAdd(rendered, JSON.stringify([target, layer]), () => renderLayer(whole, target, layer));
      return spec ? renderTarget(spec, bytesOf).length : 0;
    }
    return { targetSpecs, sizeOf, chainOf: chainSizes(sizeOf) };
  };
}

/** Each is put on the file that comes last in the chain, which is the one that Codex cuts, and is said once for all tags. */
function checkChains(
  manifestFile: string,
  { targetSpecs, sizeOf }: SimulatedTargets,
  budget: number | undefined,
  said: Set<string>,
): VerifyFinding[] {
  return budgetFindings(targetSpecs.keys(), sizeOf, budget, "warning").flatMap(({ path: target = ".", message }) => {
    const path = targetSpecs.get(target)?.layers.at(-1)?.path ?? manifestFile;
    const key = JSON.stringify([target, path]);
    if (said.has(key)) return [];
    said.add(key);
    return warning("over-budget", { path }, message, SLIM_DOWN);
  });
}

/** Without a tag, the whole source is installed. Under one, only the folders for which that tag may matter are. */
async function checkTags(source: ResolvedSource, rules: MappingRule[], budget?: number): Promise<VerifyFinding[]> {
  const { manifestFile, snapshot, offer } = source;
  const overBudget = new Set<string>();
  const byMessage = new Map<string, VerifyFinding>();

  /** `undefined` if the install is refused. */
  async function check(under: string, attempt: () => Promise<SimulatedTargets>): Promise<SimulatedTargets | undefined> {
    let installed: SimulatedTargets | undefined;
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
  const [reachOf, narrow] = [createTagFolderFinder(everywhere), createSourceNarrower(source, rules)];
  const overflowOf = plain && createOverflowFinder(plain, budget ?? CODEX_CHAIN_BYTES);
  for (const [tag, mappings] of Object.entries(offer.tags)) {
    const tagged = plainRules({ ...source, tree: undefined, offer: { mappings, tags: {} } });
    if (tagged.length === 0) continue;
    const installIn = (folders: ReadonlySet<string>): Promise<SimulatedTargets> =>
      install(narrow(tagged, folders), folders);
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
function checkSizes({ tree }: LoadedSource, budget = CODEX_CHAIN_BYTES): VerifyFinding[] {
  return [...(tree?.texts ?? [])].flatMap(([path, { body }]) => {
    const bytes = Buffer.byteLength(body);
    if (bytes <= budget || tree?.nodes.get(path)?.personal) return [];
    const message = `its ${bytes.toLocaleString("en")} bytes alone pass the ${budget.toLocaleString("en")} of a whole chain`;
    return warning("large-node", { path }, message, SLIM_DOWN);
  });
}

export async function simulateInstall(loadedSource: LoadedSource, checked: CheckedManifest): Promise<SimulatedInstall> {
  const { file: manifestFile, manifest } = checked;
  const invalid: VerifyFinding[] = [];
  const offer = readableOffer(checked);
  const source = withValidPaths({ ...loadedSource, offer, manifestFile, request: { url: "." }, pin: {} }, invalid);
  const rules = plainRules(source);
  const found = await checkTags(source, rules, manifest.budget);
  const named = new Set(found.map(({ path }) => path));
  const large = checkSizes(loadedSource, manifest.budget).filter(({ path }) => !named.has(path));
  const plain = rules.filter(({ pattern }) => !isDotFolder(pattern));
  const isEmpty = invalid.length + requiredBy(manifest).length + plain.length === 0;
  return { findings: [...invalid, ...found, ...large], isEmpty };
}
