/** `--format`, for the commands whose findings annotate a pull request. */
import { ContextsError } from "../../core/base/error.js";
import { joinPath } from "../../core/base/paths.js";
import type { Finding } from "../../schema/generated/output.js";
import type { Flags } from "../command.js";
import { oneOf } from "../values.js";
import { findingLines } from "./findings.js";
import { githubLines } from "./github.js";
import { sarifText } from "./sarif.js";

const FORMATS = ["text", "github", "sarif"] as const;

export type FindingsFormat = (typeof FORMATS)[number];

export const FORMAT = {
  format: { value: "name", offers: FORMATS, description: "Print findings as text (the default), github or sarif" },
} as const satisfies Flags;

export function parseFormat({ format: typed = "text", json }: { format?: string; json?: boolean }): FindingsFormat {
  const format = oneOf("--format", typed, FORMATS);
  if (json && format !== "text") {
    throw new ContextsError("usage", `\`--json\` and \`--format ${format}\` both say what to print`, {
      hint: "keep one",
    });
  }
  return format;
}

export interface FindingsOutput {
  readonly command: string;
  /** The folder that the findings' paths start at, from the top of the repo, where GitHub starts its own. */
  readonly root: string;
  readonly findings: readonly Finding[];
  /** The lines for people that follow the findings. */
  readonly closing: readonly string[];
}

export function formatFindings(format: FindingsFormat, { command, root, findings, closing }: FindingsOutput): string {
  if (format === "text") return [...findingLines(findings), ...closing].join("\n");
  const fromTop = findings.map((finding) => ({ ...finding, path: finding.path && joinPath(root, finding.path) }));
  return format === "sarif"
    ? sarifText(`contexts ${command}`, fromTop)
    : [...githubLines(fromTop), ...closing].join("\n");
}
