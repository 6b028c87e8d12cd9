/** All that `session-start` needs and that the manifest and the lock alone decide, as plain data to remember. */

import { posix } from "node:path";
import type { Excerpt, Reference } from "../../schema/generated/output/context.js";
import type { Vendor } from "../../schema/generated/output/hook.js";
import { chainTo, parentOf } from "../base/paths.js";
import { append } from "../base/records.js";
import { shellWord } from "../base/shell.js";
import { deriveContract } from "../contract/derive.js";
import { type Grounds, openGrounds } from "../contract/grounds.js";
import { termsMarkdown } from "../contract/markdown.js";
import { CACHE } from "../disk/layout.js";
import { projectLayers } from "../disk/local-layer.js";
import { outputsOf } from "../disk/outputs.js";
import { fromRoot, type Project, readManifest } from "../disk/project.js";
import type { Survey } from "../disk/survey.js";
import { hasManifest, namesInUse } from "../lock/lock.js";
import { indexLine, withDistinctTitles } from "../render/node.js";
import { manifestCauses } from "../resolve/outdated.js";
import { mappedAt, wishesAt } from "../select/at-paths.js";
import { installationIn, ownTextLookup } from "../select/installation.js";
import type { Installation } from "../select/own-text.js";
import { DEFAULT_TOKEN_BUDGET, selectNodes, toExcerpt } from "../select/selection.js";
import { HOOKED_TOOLS } from "../tools/registry.js";
import { agentsOf, type Caller } from "./identity.js";

export interface Piece {
  readonly text: string;
  /** What stands for the text when it does not fit. */
  readonly line: string;
  /** The target whose instruction file gives the agent this text already. */
  readonly loadedFrom?: string;
}

/** A file, and the links to it. A local layer has no target. */
export interface Watched {
  readonly path: string;
  readonly sha256: string;
  readonly target?: string;
  readonly isBlock?: boolean;
  readonly links?: readonly (readonly [path: string, value: string])[];
}

export interface Dossier {
  /** The first that fits is given. */
  readonly openings: readonly string[];
  readonly pieces: readonly Piece[];
  /** What own text is told by. That text itself can change, so it is not remembered. */
  readonly installation: Installation;
  readonly watched: readonly Watched[];
  /** The caches that the nodes' paths lead into. */
  readonly caches: readonly string[];
  /** How the manifest has moved on from the lock. */
  readonly causes: readonly string[];
}

interface Reading {
  readonly openings: readonly string[];
  readonly excerpts: readonly Excerpt[];
}

async function readingFor(grounds: Grounds, folder: string, caller: Caller): Promise<Reading> {
  const { library, charter } = grounds;
  const [agent] = agentsOf(charter.agents, caller);
  if (!agent) {
    const { chosen } = selectNodes(library, { ...wishesAt(library, [folder]), budget: DEFAULT_TOKEN_BUDGET });
    const nodes = await Promise.all(chosen.map((candidate) => toExcerpt(library, candidate)));
    return {
      openings: [
        "`contexts` installs this project's instructions, so do not edit a `.contexts.md`, a link to one, or a `contexts:begin` block. Before you work in another folder, run `contexts context <path>` for what applies there; `contexts context --query <words>` searches.",
      ],
      excerpts: [...(await mappedAt(library, [folder])), ...nodes],
    };
  }
  const { contract, excerpts } = await deriveContract(grounds, agent, { offline: true });
  const pointer = `Your whole contract is too long to give here. Read it first, with \`contexts contract ${shellWord(agent.id)}\`.`;
  const brief = termsMarkdown({ ...contract, read: [], mayDiscover: [], mustNotAssume: [] });
  return { openings: [termsMarkdown(contract), `${brief}\n\n${pointer}`, pointer], excerpts };
}

function watchedOf({ project, lock }: Survey): Watched[] {
  const outputs = outputsOf(lock, "links").filter(({ target }) => target !== undefined);
  const linksTo = new Map<string, [path: string, value: string][]>();
  for (const link of outputs) {
    if (link.kind === "link") append(linksTo, posix.join(parentOf(link.path), link.value), [link.path, link.value]);
  }
  const files = outputs.flatMap(({ kind, path, sha256, lfSha256, target }): Watched[] =>
    kind === "link"
      ? []
      : [
          {
            path,
            sha256: lfSha256 ?? sha256,
            target,
            isBlock: kind === "block" || undefined,
            links: linksTo.get(path),
          },
        ],
  );
  const local = projectLayers(project.root, lock).map(({ path, sha256 }) => ({ path, sha256 }));
  return [...files, ...local];
}

export async function compileDossier(project: Project, vendor: Vendor, caller: Caller): Promise<Dossier> {
  const grounds = await openGrounds(project, { offline: true });
  const { lock } = grounds.surveyed;
  const folder = fromRoot(project, ".");
  const { openings, excerpts } = await readingFor(grounds, folder, caller);
  const carrierOf = ({ source, path }: Reference): string | undefined =>
    chainTo(folder).find((above) => {
      const target = lock.targets.get(above);
      return (
        target !== undefined &&
        namesInUse(target).some((name) => HOOKED_TOOLS[vendor].loading.names.includes(name)) &&
        target.layers.some((layer) => layer.source === source && layer.path === path)
      );
    });
  const { name, manifest } = await readManifest(project);
  const cached = [...grounds.library.nodes.values()].filter(({ file }) => file.startsWith(`${CACHE}/`));
  return {
    openings,
    pieces: withDistinctTitles(excerpts, ({ file }) => file).map((excerpt) => ({
      text: excerpt.text,
      line: indexLine(excerpt, excerpt.file),
      loadedFrom: carrierOf(excerpt),
    })),
    installation: installationIn(ownTextLookup(project.root, lock), chainTo(folder)),
    watched: watchedOf(grounds.surveyed),
    caches: [...new Set(cached.map(({ source }) => `${CACHE}/${source}`))],
    causes: manifest && hasManifest(lock) ? manifestCauses(name, manifest, lock).map(({ message }) => message) : [],
  };
}
