/** The rules of a CODEOWNERS file. The hooks only need to find the file, so they do not load this. */
import { withoutBom } from "../../base/text.js";
import type { CodeownersFile } from "./file.js";
import { parseGitLabRules } from "./gitlab.js";
import { type ParsedRules, parseLine } from "./rules.js";

export function parseCodeowners({ text, host }: CodeownersFile): ParsedRules {
  const lines = withoutBom(text).split("\n");
  if (host === "gitlab") return parseGitLabRules(lines);
  const parsed = lines.map(parseLine);
  return {
    rules: parsed.filter((rule) => typeof rule !== "string"),
    invalid: parsed.flatMap((rule, index) => (rule === "invalid" ? index : [])),
  };
}
