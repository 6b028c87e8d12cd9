import type { GitBackend } from "./backend.js";
import { GitNotInstalled } from "./command.js";
import { systemGit } from "./system-git.js";

/** Trying the user's git is the test for it, which spares every run a `git --version`. */
export async function withBackend<T>(use: (backend: GitBackend) => Promise<T>): Promise<T> {
  try {
    return await use(systemGit);
  } catch (error) {
    if (!(error instanceof GitNotInstalled)) throw error;
    const { bundledGit } = await import("./bundled-git.js");
    return use(bundledGit);
  }
}
