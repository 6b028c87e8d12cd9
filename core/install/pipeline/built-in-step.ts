/** The part of a reconcile that concerns the built-in source. That source needs the contracts, so it is passed in. */
import type { Finding } from "../../../schema/generated/output.js";
import { sameData } from "../../base/records.js";
import type { Lock } from "../../formats/lock/lock.js";
import type { Difference } from "../disk/compare.js";
import { outputKey } from "../disk/output.js";
import type { IsOurs } from "../disk/ownership.js";
import type { ProjectState } from "../disk/project-state.js";
import type { PlaceOptions } from "../place/resolve-and-place.js";
import type { Contents } from "../render/source.js";
import { recoverBuiltIn } from "../resolve/items/built-in.js";
import type { ManifestDraft } from "../resolve/manifest-draft.js";
import type { Resolution } from "../resolve/resolve.js";

export interface RelockOptions {
  readonly isOurs: IsOurs;
  readonly force?: boolean;
}

export interface Relocked {
  readonly lock: Lock;
  /** The keys of the outputs that someone has made their own, which stay on disk and out of the lock. */
  readonly kept: readonly string[];
  readonly findings: readonly Finding[];
}

export interface BuiltInSource {
  /** Locks the items that the manifest asks for, as this release gives them, and adds their bytes to the resolution. */
  readonly relock: (draft: ManifestDraft, resolution: Resolution, options: RelockOptions) => Promise<Relocked>;
  readonly contents: NonNullable<ProjectState["builtInContents"]>;
}

interface BuiltInStep extends Pick<PlaceOptions, "relock"> {
  /** Gives the differences that are to be removed, and adds the bytes that they need. */
  readonly settle: (differences: readonly Difference[], contents: Contents) => Promise<Difference[]>;
  readonly findings: readonly Finding[];
}

export function builtInStep(
  { project, disk, locks, manifest }: ManifestDraft,
  { command, builtIn, ...options }: RelockOptions & { readonly command: string; readonly builtIn?: BuiltInSource },
): BuiltInStep {
  const [lock, otherSide] = locks.sides;
  const isPrivate = ({ settings }: Pick<Lock, "settings">): boolean => settings.commit === "none";
  const isSettled =
    lock && !otherSide && sameData(manifest.setup, lock.setup?.request) && isPrivate(lock) === isPrivate(manifest);
  if (!builtIn || (isSettled && command !== "setup")) {
    return {
      findings: [],
      async settle(differences, contents) {
        const wanted = differences.flatMap(({ output, leaving }) => (leaving ? [] : output));
        const state = lock && { project, disk, lock, lockText: locks.text ?? "", builtInContents: builtIn?.contents };
        if (state) await recoverBuiltIn(state, wanted, contents);
        return [...differences];
      },
    };
  }
  const [kept, findings] = [new Set<string>(), [] as Finding[]];
  return {
    findings,
    async relock(draft, resolution) {
      const relocked = await builtIn.relock(draft, resolution, options);
      for (const key of relocked.kept) kept.add(key);
      findings.push(...relocked.findings);
      return relocked.lock;
    },
    settle: async (differences) => differences.filter(({ output }) => !kept.has(outputKey(output))),
  };
}
