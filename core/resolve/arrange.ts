/** Decides the outputs of one target from what its folder holds. It reads nothing itself. */
import { joinPath, nameOf } from "../base/paths.js";
import { type LinkMode, linkedOrCopied, RENDERED_NAME, type TargetOutput, UNPACKED_NAME } from "../lock/lock.js";
import { followsImports } from "../tools/instruction-names.js";

/** What one link name leads to. `path` is where tools find that name, which may be spelt another way. */
export type Occupant =
  /** Nothing, or something that we may replace. */
  | { readonly kind: "free"; readonly name: string; readonly path: string }
  /** The project's own file, or its own link to that `file`, with the paths that the file imports. */
  | {
      readonly kind: "own";
      readonly name: string;
      readonly path: string;
      readonly file: string;
      readonly imports: readonly string[];
      /** Its value, if it is a link. */
      readonly link?: string;
    }
  /** The project's own link to a path that is free, and so will hold the text. */
  | { readonly kind: "alias"; readonly name: string; readonly path: string };

type Own = Extract<Occupant, { kind: "own" }>;

export interface Arranging {
  readonly target: string;
  readonly mode: LinkMode;
  readonly occupants: readonly Occupant[];
  /** Keep the text under a link name, because a file called `.contexts.md` would be published. */
  readonly usesNamesOnly?: boolean;
  /** The text is private, and npm would pack a `.contexts.md`. */
  readonly avoidsPacking?: boolean;
}

/** The own files that need a block: all but those that import another name, for tools that all follow imports. */
function hostsAmong(occupants: readonly Occupant[]): Own[] {
  const owns = occupants.filter((occupant) => occupant.kind === "own");
  const at = (path: string): Occupant | undefined =>
    occupants.find((other) => other.path === path || (other.kind === "own" && other.file === path));
  const importsOf = ({ file, imports }: Own): Occupant[] => {
    const isFollowed = owns.every((other) => other.file !== file || followsImports(nameOf(other.name)));
    const imported = isFollowed ? imports.flatMap((path) => at(path) ?? []) : [];
    return imported.filter((other) => other.kind !== "own" || other.file !== file);
  };
  /** Files that only import each other lead to no text. */
  function importsText(own: Own, seen: readonly string[]): boolean {
    const hasText = (other: Occupant): boolean =>
      other.kind !== "own" || importsOf(other).length === 0 || importsText(other, [...seen, own.file]);
    return !seen.includes(own.file) && importsOf(own).some(hasText);
  }
  return owns.filter(
    (own, index) => owns.findIndex(({ file }) => file === own.file) === index && !importsText(own, []),
  );
}

/** The output that holds the text comes first. */
export function arrange({ target, mode, occupants, usesNamesOnly, avoidsPacking }: Arranging): TargetOutput[] {
  const free = occupants.filter(({ kind }) => kind === "free").map(({ name }) => name);
  const hosts = hostsAmong(occupants);
  if (hosts.length === 0) {
    if (avoidsPacking) return linkedOrCopied(target, free, mode, joinPath(target, UNPACKED_NAME));
    const [first = RENDERED_NAME, ...others] = free;
    if (usesNamesOnly && mode === "symlink") return linkedOrCopied(target, others, mode, joinPath(target, first));
    return linkedOrCopied(target, free, mode, joinPath(target, RENDERED_NAME));
  }
  // A file that imports another name is mostly a stub, and a link to it would give the text twice.
  const isStub = ({ imports }: Own): boolean => occupants.some(({ path }) => imports.includes(path));
  const to = (hosts.find((host) => !isStub(host)) ?? (hosts[0] as Own)).file;
  const forFreeName = (name: string): TargetOutput => {
    const path = joinPath(target, name);
    if (mode === "symlink") return { kind: "link", path, to };
    return followsImports(nameOf(name)) ? { kind: "import", path, to } : { kind: "file", path };
  };
  return [...hosts.map(({ file }): TargetOutput => ({ kind: "block", path: file })), ...free.map(forFreeName)];
}
