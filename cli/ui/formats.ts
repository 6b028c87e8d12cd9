/** `--format`, for the commands whose findings annotate a pull request. */

import { ContextsError } from "../../core/base/error.js";
import { joinPath } from "../../core/base/paths.js";
import type { Finding } from "../../schema/generated/output.js";
import type { Flags } from "../command.js";
import { oneOf } from "../values.js";
import { findingLines } from "./findings.js";
import { githubLines } from "./github.js";
import { sarifText } from "./sarif.js";
import type { Lines } from "./terminal.js";

const FORMATS = ["text", "github", "sarif"] as const;

export type FindingsFormat = (typeof FORMATS)[number];

export const FORMAT_FLAG = {
  format: { value: "name", offers: FORMATS, description: "Print findings as text (the default), github or sarif" },
} as const satisfies Flags;

export function parseFormat(flags: { format?: string; json?: boolean; sbom?: boolean }): FindingsFormat {
  const format = oneOf("--format", flags.format ?? "text", FORMATS);
  if (format === "text" || !(flags.json || flags.sbom)) return format;
  const message = `\`${flags.json ? "--json" : "--sbom"}\` and \`--format ${format}\` both say what to print`;
  throw new ContextsError("usage", message, { hint: "keep one" });
}

export interface FindingsOutput {
  readonly command: string;
  /** The folder that the findings' paths start at, from the top of the repo, where GitHub starts its own. */
  readonly root: string;
  readonly findings: readonly Finding[];
  /** The lines for people that follow the findings. */
  readonly closing: readonly string[];
}

export function formatFindings(format: FindingsFormat, { command, root, findings, closing }: FindingsOutput): Lines {
  if (format === "text") return [...findingLines(findings), ...closing];
  const fromTop = findings.map((finding) => ({ ...finding, path: finding.path && joinPath(root, finding.path) }));
  return format === "sarif" ? sarifText(`contexts ${command}`, fromTop) : [...githubLines(fromTop), ...closing];
}
