/** Git holds only a pointer to a file that is kept in Git LFS, and we fetch nothing from an LFS server. */
import { rejectProblems } from "../base/error.js";

/** Git LFS takes no larger file for a pointer. */
const LARGEST_POINTER = 1024;
/** The version is a URL that has changed over time, and `ext-` lines may follow it. */
const POINTER = /^version https?:\/\/\S+\r?\n(?:ext-.*\r?\n)*oid sha256:[\da-f]{64}\r?\nsize \d+\s*$/;

/** `files` are by their path in the source. */
export function refuseLfsPointers(source: string, files: Iterable<readonly [path: string, bytes: Buffer]>): void {
  const pointers = [...files].filter(([, bytes]) => bytes.length < LARGEST_POINTER && POINTER.test(bytes.toString()));
  const message = "this is a Git LFS pointer, and not the file itself";
  const hint = "commit the file without LFS, or link to it by URL; if the source is a folder, run `git lfs pull` there";
  const problems = [...new Map(pointers).keys()].map((path) => ({ file: `${source}:${path}`, message, hint }));
  rejectProblems("invalid-source", problems);
}
