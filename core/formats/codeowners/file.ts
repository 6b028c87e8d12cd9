/** Which CODEOWNERS file counts, and whose syntax it has. The repo's files alone decide, so every clone agrees. */
import { withoutBom } from "../../base/text.js";
import { isHeading, parseGitLabRules } from "./gitlab.js";
import { GITHUB_LOCATIONS, type ParsedRules, parseLine } from "./rules.js";

export interface CodeownersFile {
  /** From the top of the repo. */
  readonly path: string;
  readonly text: string;
  readonly host: "github" | "gitlab";
}

/** Each host reads the first of its own that exists, and both put the top before `docs/`. */
export const CODEOWNERS_LOCATIONS: readonly string[] = [...GITHUB_LOCATIONS, ".gitlab/CODEOWNERS"];
export const GITLAB_CI = ".gitlab-ci.yml";
export const GITHUB_FOLDER = ".github";

/** Both functions take a path from the top of the repo. */
export function findCodeowners(
  read: (path: string) => string | undefined,
  exists: (path: string) => boolean,
): CodeownersFile | undefined {
  for (const path of CODEOWNERS_LOCATIONS) {
    const text = read(path);
    if (text === undefined) continue;
    const looksLikeGitLab = (): boolean =>
      text.split("\n").some(isHeading) || (exists(GITLAB_CI) && !exists(GITHUB_FOLDER));
    const isGitLab = path.startsWith(".gitlab/") || (!path.startsWith(".github/") && looksLikeGitLab());
    return { path, text, host: isGitLab ? "gitlab" : "github" };
  }
  return undefined;
}

export function parseCodeowners({ text, host }: CodeownersFile): ParsedRules {
  const lines = withoutBom(text).split("\n");
  if (host === "gitlab") return parseGitLabRules(lines);
  const parsed = lines.map(parseLine);
  return {
    rules: parsed.filter((rule) => typeof rule !== "string"),
    invalid: parsed.flatMap((rule, index) => (rule === "invalid" ? index : [])),
  };
}
