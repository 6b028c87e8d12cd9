import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHA256_LENGTH } from "./backend.js";

/** Does what `git init --bare` does, without a process or the user's templates. `anyId` tells the hash function. */
export function createBareRepository(dir: string, anyId: string): void {
  for (const folder of ["objects/pack", "refs"]) mkdirSync(join(dir, folder), { recursive: true });
  const config = [
    "[core]\n\trepositoryformatversion = 1\n\tbare = true",
    anyId.length === SHA256_LENGTH ? "[extensions]\n\tobjectformat = sha256\n" : "",
  ];
  writeFileSync(join(dir, "config"), config.join("\n"));
  writeFileSync(join(dir, "HEAD"), "ref: refs/heads/unborn\n");
}
