/** Where the project's own links lead, also in a checkout that holds each link as a file with its value. */
import { posix } from "node:path";
import { parentOf } from "../../base/paths.js";
import { projectPathFault } from "../../formats/manifest/names.js";
import { type Checkout, checksOutLinks } from "../../sources/git/checkout.js";
import type { Disk } from "../disk/inspect.js";
import { realPathOf } from "../disk/local-layer.js";

export interface OwnLink {
  readonly value: string;
  /** Each path on the way, and last where it ends. That may not exist. */
  readonly chain: readonly string[];
  /** What lies outside the project is one person's. */
  readonly leavesProject: boolean;
}

/** `undefined` for anything but a link. */
export type FollowLink = (path: string) => Promise<OwnLink | undefined>;

const LONGEST_CHAIN = 40;

export function createLinkFollower(disk: Disk, checkout: Checkout | undefined): FollowLink {
  let indexed: Promise<Pick<ReadonlySet<string>, "has">> | undefined;
  async function linksHeldAsFiles(): Promise<Pick<ReadonlySet<string>, "has">> {
    if (!checkout || (await checksOutLinks(checkout))) return new Set();
    return (await import("../../sources/git/link-copies.js")).indexedLinks(checkout);
  }

  async function valueAt(path: string): Promise<string | undefined> {
    const found = disk.at(path);
    if (found.kind === "link") return found.value;
    const text = found.kind === "file" ? disk.read(path).toString() : "\n";
    return !text.includes("\n") && (await (indexed ??= linksHeldAsFiles())).has(path) ? text : undefined;
  }

  return async (start) => {
    const first = await valueAt(start);
    if (first === undefined) return undefined;
    const chain: string[] = [];
    for (let value: string | undefined = first; value !== undefined && chain.length < LONGEST_CHAIN; ) {
      const named = posix.join(parentOf(chain.at(-1) ?? start), value);
      // A link to a folder may lie on the way.
      const next =
        !projectPathFault(named) && disk.at(named).kind === "barred" ? (realPathOf(disk.root, named) ?? named) : named;
      if (/^(?:\/|[a-z]:)/i.test(value) || projectPathFault(next)) return { value: first, chain, leavesProject: true };
      chain.push(next);
      value = await valueAt(next);
    }
    return { value: first, chain, leavesProject: false };
  };
}
