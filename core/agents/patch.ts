/** What `setup` puts into a file that is the user's. Once they have changed it, it is theirs too, and is left alone. */
import type { Markers } from "../base/block.js";
import { sha256 } from "../base/hash.js";
import { withBlank } from "../disk/blank.js";
import { canonicalJson, type JsonPlace, jsonItem, jsonKey } from "../disk/json-member.js";
import type { RegionOutput } from "../disk/output.js";
import { lineBlock, type Region } from "../disk/region.js";
import { tomlTable } from "../disk/toml-table.js";

export type Share = "missing" | "ok" | "modified";

export type Purpose = "session-start" | "pre-tool-use" | "mcp" | "ignore" | "install" | "check";

export interface Patch extends RegionOutput {
  readonly text: string;
  readonly purpose: Purpose;
}

interface Place {
  readonly path: string;
  readonly purpose: Purpose;
}

export const SHEBANG = "#!/bin/sh\n";

function patch({ path, purpose }: Place, kind: Patch["kind"], region: Region, text: string): Patch {
  return { kind, role: "setting", path, purpose, region, text, sha256: sha256(text) };
}

const markersOf = (label = "contexts setup"): Markers => ({ begin: `# >>> ${label} >>>`, end: `# <<< ${label} <<<` });
const linesToText = (lines: readonly string[]): string => `${lines.join("\n")}\n`;

export function keyPatch(place: Place & JsonPlace, value: object): Patch {
  return patch(place, "member", jsonKey(place, value), canonicalJson(value));
}

/** An item of a list, which is known by some text in it. */
export function itemPatch(place: Place & JsonPlace, value: object, mark: string): Patch {
  return patch(place, "member", jsonItem(place, value, mark), canonicalJson(value));
}

export function tablePatch(place: Place, keys: readonly [string, string], lines: readonly string[]): Patch {
  const text = linesToText([`[${keys.join(".")}]`, ...lines]);
  return patch(place, "member", tomlTable(place.path, keys, markersOf()), text);
}

/** Lines at the end of a file. */
export function blockPatch(place: Place, lines: readonly string[]): Patch {
  return patch(place, "block", withBlank(lineBlock(place.path, markersOf()), ""), linesToText(lines));
}

/** Lines at the top of a shell script, before anything that could exit. */
export function scriptPatch(place: Place, lines: readonly string[], label?: string): Patch {
  const markers = markersOf(label);
  const block = lineBlock(place.path, markers, (text) => /^#!.*\r?\n?/.exec(text)?.[0].length ?? 0);
  // A block that someone has indented, as inside an `if`, is edited and must not be added again.
  const read = (text: string): string | undefined =>
    block.read(text) ?? (text.includes(markers.begin) ? "" : undefined);
  return patch(place, "block", withBlank({ ...block, read }, SHEBANG), linesToText(lines));
}
