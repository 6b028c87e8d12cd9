/** How the CLI is bundled so that the commands which run most often load least. */
import path from "node:path";
import type { ChunkingContext, Plugin } from "rolldown";

/** The paths on which start-up counts most. Each chunk costs a load, so modules that the same of them import share one. */
const HOT_PATHS: Readonly<Record<string, readonly string[]>> = {
  guard: ["cli/commands/hook.ts", "core/contracts/hooks/pre-tool-use.ts"],
  brief: ["cli/commands/hook.ts", "core/contracts/hooks/session-start.ts"],
  context: ["cli/commands/context.ts"],
  status: ["cli/commands/status.ts"],
  idle: ["cli/commands/install.ts"],
  install: [
    "cli/commands/install.ts",
    "core/install/resolve/recover.ts",
    "core/install/resolve/source-loader.ts",
    "core/base/mutex.ts",
  ],
  update: ["cli/commands/update.ts", "core/base/mutex.ts"],
};

function importsOf(modules: readonly string[], graph: ChunkingContext): Set<string> {
  const reached = new Set(modules.map((file) => path.resolve(file)));
  for (const id of reached) for (const imported of graph.getModuleInfo(id)?.importedIds ?? []) reached.add(imported);
  return reached;
}

let hotChunks: [name: string, modules: Set<string>][] | undefined;

/** One load costs as much as 30 KB of bytecode, so what `status` shares with other paths comes in just two chunks. */
export function hotChunkOf(id: string, graph: ChunkingContext): string | undefined {
  hotChunks ??= Object.entries(HOT_PATHS).map(([name, modules]) => [
    name,
    importsOf(["cli/main.ts", ...modules], graph),
  ]);
  const paths = hotChunks.flatMap(([name, modules]) => (modules.has(id) ? name : []));
  if (id.startsWith("\0rolldown/runtime")) return "base";
  if (paths.length < 2 || !paths.includes("status")) return paths.join("-") || undefined;
  return paths.includes("guard") || paths.includes("brief") ? "base" : "lock";
}

/** For a default import, each CommonJS chunk would copy every property of the built-in module. */
export const builtinsAsTheyAre: Plugin = {
  name: "builtins-as-they-are",
  transform: {
    filter: { id: /\.[jt]s$/ },
    handler: (code) =>
      code.replaceAll(
        /^import (\w+) from (["']node:\w+["']);/gm,
        "const $1 = globalThis.process.getBuiltinModule($2);",
      ),
  },
};
