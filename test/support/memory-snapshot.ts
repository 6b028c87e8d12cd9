import { Volume } from "memfs";
import { checkSize, LIMITS } from "../../core/base/limits.js";
import { compareText, parentOf } from "../../core/base/paths.js";
import type { Snapshot } from "../../core/sources/snapshot.js";

/** A source in memory. Like a real one, it refuses to read a file that was not loaded; `loaded` shows which were. */
export function memorySnapshot(
  files: Record<string, string | Uint8Array | { link: string }>,
): Snapshot & { loaded: Set<string> } {
  const volume = new Volume();
  for (const [path, content] of Object.entries(files)) {
    volume.mkdirSync(`/${parentOf(path)}`, { recursive: true });
    if (typeof content === "object" && "link" in content) volume.symlinkSync(content.link, `/${path}`);
    else volume.writeFileSync(`/${path}`, content);
  }
  const loaded = new Set<string>();
  const has = (path: string) => Object.hasOwn(files, path);
  return {
    loaded,
    paths: Object.keys(files).sort(compareText),
    has,
    isLink: (path) => has(path) && volume.lstatSync(`/${path}`).isSymbolicLink(),
    leadsTo: (path) =>
      volume.existsSync(`/${path}`) ? String(volume.realpathSync(`/${path}`)).slice(1) || "." : undefined,
    async load(paths) {
      for (const path of paths) if (has(path)) loaded.add(path).add(this.leadsTo?.(path) ?? path);
    },
    read(path, limit = LIMITS.contextFileBytes) {
      if (!loaded.has(path)) throw new Error(`${path} was read before it was loaded`);
      const bytes = volume.readFileSync(`/${path}`) as Buffer;
      checkSize(path, bytes.length, limit);
      return bytes;
    },
  };
}
