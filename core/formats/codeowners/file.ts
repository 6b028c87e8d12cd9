/** Which CODEOWNERS file counts, and whose syntax it has. The repo's files alone decide, so every clone agrees. */

export interface CodeownersFile {
  /** From the top of the repo. */
  readonly path: string;
  readonly text: string;
  readonly host: "github" | "gitlab";
}

/** GitHub reads the first that exists. */
export const GITHUB_LOCATIONS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"] as const;
/** Each host reads the first of its own that exists, and both put the top before `docs/`. */
export const CODEOWNERS_LOCATIONS: readonly string[] = [...GITHUB_LOCATIONS, ".gitlab/CODEOWNERS"];
export const GITLAB_CI = ".gitlab-ci.yml";
export const GITHUB_FOLDER = ".github";
/** The line that starts a section of GitLab's. */
export const SECTION_HEADING = /^(\^)?\[([^\]]+)\](?:\[\s*\d*\s*\])?([\s@].*)?$/;

/** Both functions take a path from the top of the repo. */
export function findCodeowners(
  read: (path: string) => string | undefined,
  exists: (path: string) => boolean,
): CodeownersFile | undefined {
  for (const path of CODEOWNERS_LOCATIONS) {
    const text = read(path);
    if (text === undefined) continue;
    const looksLikeGitLab = (): boolean =>
      text.split("\n").some((line) => SECTION_HEADING.test(line.trim())) ||
      (exists(GITLAB_CI) && !exists(GITHUB_FOLDER));
    const isGitLab = path.startsWith(".gitlab/") || (!path.startsWith(".github/") && looksLikeGitLab());
    return { path, text, host: isGitLab ? "gitlab" : "github" };
  }
  return undefined;
}
