/** A skill's `metadata` is the only record of how it was installed, so every clone knows it. */
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Vendor } from "../../../../schema/generated/output/hook.js";
import { VENDORS } from "../../../tools/registry.js";
import { quoteString, unicodeEscape } from "../generated-files.js";

export interface SkillStamp {
  /** The release that last changed its text. */
  readonly version: string;
  /** Whom this copy was installed for. */
  readonly vendors: readonly Vendor[];
  readonly language: string | undefined;
}

/** In a skill, Claude Code fills in `$1`, runs a code span after `!` and attaches `@file`. */
export const escapeForSkill = (text: string): string => quoteString(text).replaceAll(/[$`@<]/g, unicodeEscape);

export function stampLines({ version, vendors, language }: SkillStamp): string[] {
  const fields = Object.entries({ version, agents: vendors.join(" "), language });
  return [
    "metadata:",
    ...fields.flatMap(([key, value]) => (value === undefined ? [] : `  ${key}: ${escapeForSkill(value)}`)),
  ];
}

export function readStamp(text: string): SkillStamp {
  function field(key: string): string | undefined {
    const value = new RegExp(`^ {2}${key}: (".*")$`, "m").exec(text)?.[1];
    return value && parse(value);
  }
  const named = field("agents")?.split(" ") ?? [];
  return {
    version: field("version") ?? "",
    vendors: VENDORS.filter((vendor) => named.includes(vendor)),
    language: field("language"),
  };
}
