/** The manifest as the rest of the code sees it: checked, normalised, and plain JSON so that it can be cached. */
import type { Settings, SetupRequest, SourceRequest } from "../../../schema/generated/lock.js";
import type { InboxSection, OrchestrationSection, RunnersSection } from "../../../schema/generated/manifest.js";
import { normalizePath } from "../../base/paths.js";
import { getOwn, sortedRecord } from "../../base/records.js";
import type { ItemPatterns } from "../items/item-id.js";
import type { AgentSettings } from "./agents.js";
import type { Exceptions, Policy } from "./policy.js";
import type { ListedRepository } from "./repositories.js";

export const MANIFEST_NAME = "contexts.yml";
export const MANIFEST_NAMES: readonly string[] = [MANIFEST_NAME, "contexts.yaml"];
export const EMPTY_MANIFEST = 'version: "1"\n';
/** The tag of the root mappings. */
export const DEFAULT_TAG = "default";
/** Stands for the project where a source's name is expected. */
export const LOCAL = "local";
/** In a per-target setting, the key for every target that has none of its own. */
export const EVERY_TARGET = "*";

export interface Mapping {
  readonly files: readonly string[];
  readonly line?: number;
}

/** Keyed by folder or glob. */
export type Mappings = Readonly<Record<string, Mapping>>;

/** The part of a manifest that counts when it belongs to a source. */
export interface Offer {
  readonly mappings: Mappings;
  readonly tags: Readonly<Record<string, Mappings>>;
  /** By tag, with `default` for the root. A repo without a manifest or a tree offers what is found in it. */
  readonly items?: Readonly<Record<string, ItemPatterns>> | "undeclared";
  /** In stacking order. A `url` may still hold credentials. */
  readonly sources?: Readonly<Record<string, SourceRequest>>;
  /** Where each source's keys stand, for problems that show only once it is fetched. */
  readonly lines?: Readonly<Record<string, Readonly<Partial<Record<"url" | "tag" | "targets", number>>>>>;
}

export interface Manifest extends Offer {
  readonly sources: NonNullable<Offer["sources"]>;
  readonly local: Mappings;
  readonly settings: Settings;
  readonly setup?: SetupRequest;
  /** In bytes, for the chain of files from the root to any folder. */
  readonly budget?: number;
  readonly agents: Readonly<Record<string, AgentSettings>>;
  /** What says who owns the code. By default the installed trees, or CODEOWNERS where no node of theirs governs any. */
  readonly owners?: "codeowners" | "tree";
  /** Patterns of the files that hold specs. */
  readonly specs?: readonly string[];
  readonly repositories?: readonly ListedRepository[];
  readonly orchestration?: OrchestrationSection;
  readonly inbox?: InboxSection;
  readonly runners?: RunnersSection;
  readonly name?: string;
  readonly policy?: Policy;
  readonly allowHidden?: Exceptions;
  readonly allowSecrets?: Exceptions;
  /** From `source:kind:name` to the hash that a person approved. */
  readonly allowRun?: Readonly<Record<string, string>>;
}

export function forTarget<T>(setting: Readonly<Record<string, T>> | undefined, target: string): T | undefined {
  return getOwn(setting, target) ?? getOwn(setting, EVERY_TARGET);
}

/** `url: .` is how a repo installs what it offers, and so no dependency of it. */
export function isItself(url: string): boolean {
  return normalizePath(url) === ".";
}

/** Splits an entry of `local`: `platform:api/NODE.md` is a source's file, anything else the project's. */
export function splitLocalFile(file: string): { source: string; path: string } {
  const [, source = LOCAL, path = file] = /^([a-z][\w.-]*):(.+)$/i.exec(file) ?? [];
  return { source, path };
}

/** The `local` section as the lock holds it. */
export function localMappingsOf({ local }: Manifest): Record<string, string[]> | undefined {
  return sortedRecord(Object.entries(local).map(([folder, { files }]) => [folder, [...files]]));
}

export function installsFiles({ sources, local }: Manifest): boolean {
  return Object.keys(sources).length + Object.keys(local).length > 0;
}

export function offersFiles({ mappings, tags, items }: Offer): boolean {
  return items !== undefined || Object.keys(mappings).length + Object.keys(tags).length > 0;
}
