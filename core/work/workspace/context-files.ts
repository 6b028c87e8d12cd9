/** The files that a listed repository names under `context`. They may lie in another repo, so prompts carry them. */
import fs from "node:fs";
import path from "node:path";
import { estimateTokenCount } from "tokenx";
import type { Reading as Entry } from "../../../schema/generated/output/contract.js";
import { sha256 } from "../../base/hash.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { decodeText } from "../../base/text.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import type { RunStorage } from "../records/storage.js";

export interface ContextFile {
  readonly entry: Entry;
  readonly text: string;
}

/** `files` are from the project's root. A path that is not a file is left out, and `doctor` reports it. */
export function readContextFiles({ project }: RunStorage, files: readonly string[]): ContextFile[] {
  return files.flatMap((file) => {
    const absolute = path.resolve(project.root, file.replace(/#[^/]*$/, ""));
    const stats = fs.statSync(absolute, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    checkSize(file, stats.size, LIMITS.contextFileBytes);
    const text = `## ${codeSpan(file)}\n\n${decodeText(file, fs.readFileSync(absolute)).trim()}`;
    const tokens = estimateTokenCount(text);
    const title = path.basename(file);
    return { text, entry: { path: absolute, reason: "listed", title, tokens, sha256: sha256(text) } };
  });
}
