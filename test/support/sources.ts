import fs from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import type { ContextsError } from "../../core/base/error.js";
import type { Session } from "../../core/base/session.js";
import type { Pin, SourceAddress } from "../../core/sources/open.js";
import { createSourceOpener } from "../../core/sources/open.js";
import type { Snapshot } from "../../core/sources/snapshot.js";
import { type Folder, sandbox } from "./sandbox.js";

/** Gives this process the environment of a sandbox until the test ends, so that the library can be called in it. */
export function useEnvironmentOf(box: Folder) {
  for (const name of Object.keys(process.env)) {
    if (/^(?:GIT_|SSH_|XDG_)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  }
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A sandbox whose environment this process takes on, for tests that open sources without the binary. */
export function sourceSandbox({ hasGit = true } = {}) {
  const box = sandbox();
  useEnvironmentOf(box);
  if (!hasGit) vi.stubEnv("PATH", box.path("no-programs"));

  const opener = (session: Session = {}) => createSourceOpener(box.root, session);
  /** What a new run sees of a source: at the pin if one is given, else at the newest commit. */
  async function snapshot(address: SourceAddress, pin?: Pin, session?: Session) {
    const sources = opener(session);
    return sources.open(address, pin ?? (await sources.pin(address)));
  }
  return Object.assign(box, {
    opener,
    snapshot,
    async texts(...args: Parameters<typeof snapshot>) {
      return textsOf(await snapshot(...args));
    },
    storeFiles() {
      const entries = fs.readdirSync(box.path("store"), { recursive: true, withFileTypes: true });
      return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
    },
  });
}

/** The text of each file, or the code of the error that reading it gives. */
export async function textsOf(snapshot: Snapshot) {
  await snapshot.load(snapshot.paths);
  const textOf = (file: string) => {
    try {
      return snapshot.read(file).toString();
    } catch (error) {
      return { error: (error as ContextsError).code };
    }
  };
  return Object.fromEntries(snapshot.paths.map((file) => [file, textOf(file)]));
}
