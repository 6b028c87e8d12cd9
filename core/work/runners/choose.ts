import { ContextsError } from "../../base/error.js";
import { isOnPath } from "../../base/on-path.js";
import { getOwn } from "../../base/records.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import type { Environment } from "../../sources/git/run.js";

export const BUILT_IN_RUNNERS = ["claude", "codex", "gemini"] as const;

export type Runner =
  | { readonly name: (typeof BUILT_IN_RUNNERS)[number]; readonly command?: undefined }
  | { readonly name: string; readonly command: readonly string[] };

function defaultName(configured: readonly string[], env: Environment): string {
  const name = configured.length === 1 ? configured[0] : BUILT_IN_RUNNERS.find((agent) => isOnPath(agent, env));
  if (name !== undefined) return name;
  if (configured.length > 0) {
    throw new ContextsError("usage", `there are several runners: ${quoteAll(configured)}`, {
      hint: "choose one with `--runner`",
    });
  }
  throw new ContextsError("usage", `no runner: none of ${quoteAll(BUILT_IN_RUNNERS)} is on the PATH`, {
    hint: "install one of them, or name a command under `runners` in `contexts.yml`",
  });
}

/** `commands` are the manifest's runners, which win over a built-in one of the same name. */
export function chooseRunner(
  name: string | undefined,
  commands: Readonly<Record<string, readonly string[]>>,
  env: Environment,
): Runner {
  const configured = Object.keys(commands);
  const chosen = name ?? defaultName(configured, env);
  const command = getOwn(commands, chosen);
  if (command) return { name: chosen, command };

  const builtIn = BUILT_IN_RUNNERS.find((agent) => agent === chosen);
  if (!builtIn) {
    const known = new Set([...configured, ...BUILT_IN_RUNNERS]);
    throw new ContextsError("usage", `there is no runner \`${chosen}\``, {
      hint: suggest(chosen, known) ?? `choose from ${quoteAll(known)}, or add it under \`runners\` in \`contexts.yml\``,
    });
  }
  if (isOnPath(builtIn, env)) return { name: builtIn };
  const usable = new Set([...configured, ...BUILT_IN_RUNNERS.filter((agent) => isOnPath(agent, env))]);
  throw new ContextsError("usage", `the runner \`${builtIn}\` is not on the PATH`, {
    hint:
      usable.size > 0
        ? `install it, or choose ${quoteAll(usable)} with \`--runner\``
        : "install it, or name a command under `runners` in `contexts.yml`",
  });
}
