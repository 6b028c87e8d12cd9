/** What `setup` puts into a file that is the user's. Once they have changed it, it is theirs too, and is left alone. */
import type { Markers } from "../../base/block.js";
import { sha256 } from "../../base/hash.js";
import { withBlank } from "../../install/disk/blank.js";
import { canonicalJson, type JsonLocation, jsonItem, jsonKey } from "../../install/disk/json-member.js";
import type { RegionOutput } from "../../install/disk/output.js";
import { lineBlock, type Region } from "../../install/disk/region.js";
import { tomlTable } from "../../install/disk/toml-table.js";

export type PatchState = "missing" | "ok" | "modified";

export type PatchPurpose = "session-start" | "pre-tool-use" | "mcp" | "ignore" | "install" | "check";

export interface SettingsPatch extends RegionOutput {
  readonly text: string;
  readonly purpose: PatchPurpose;
}

interface PatchTarget {
  readonly path: string;
  readonly purpose: PatchPurpose;
}

export const SHEBANG = "#!/bin/sh\n";

function patch(
  { path, purpose }: PatchTarget,
  kind: SettingsPatch["kind"],
  region: Region,
  text: string,
): SettingsPatch {
  return { kind, role: "setting", path, purpose, region, text, sha256: sha256(text) };
}

const markersOf = (label = "contexts setup"): Markers => ({ begin: `# >>> ${label} >>>`, end: `# <<< ${label} <<<` });
const linesToText = (lines: readonly string[]): string => `${lines.join("\n")}\n`;

export function keyPatch(target: PatchTarget & JsonLocation, value: object): SettingsPatch {
  return patch(target, "member", jsonKey(target, value), canonicalJson(value));
}

/** An item of a list, which is known by some text in it. */
export function itemPatch(target: PatchTarget & JsonLocation, value: object, mark: string): SettingsPatch {
  return patch(target, "member", jsonItem(target, value, mark), canonicalJson(value));
}

export function tablePatch(
  target: PatchTarget,
  keys: readonly [string, string],
  lines: readonly string[],
): SettingsPatch {
  const text = linesToText([`[${keys.join(".")}]`, ...lines]);
  return patch(target, "member", tomlTable(target.path, keys, markersOf()), text);
}

/** Lines at the end of a file. */
export function blockPatch(target: PatchTarget, lines: readonly string[]): SettingsPatch {
  return patch(target, "block", withBlank(lineBlock(target.path, markersOf()), ""), linesToText(lines));
}

/** Lines at the top of a shell script, before anything that could exit. */
export function scriptPatch(target: PatchTarget, lines: readonly string[], label?: string): SettingsPatch {
  const markers = markersOf(label);
  const block = lineBlock(target.path, markers, (text) => /^#!.*\r?\n?/.exec(text)?.[0].length ?? 0);
  // A block that someone has indented, as inside an `if`, is edited and must not be added again.
  const read = (text: string): string | undefined =>
    block.read(text) ?? (text.includes(markers.begin) ? "" : undefined);
  return patch(target, "block", withBlank({ ...block, read }, SHEBANG), linesToText(lines));
}
