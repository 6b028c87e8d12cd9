/** The project's hooks, with the scripts that they start from a tool's folder of hooks. */
import type { Finding } from "../../../../schema/generated/output.js";
import { nameOf } from "../../../base/paths.js";
import { append, isObject, listOf, mapTexts, sameData } from "../../../base/records.js";
import { isText } from "../../../base/text.js";
import { pathsBelow, readItemFiles } from "../../../formats/items/item-files.js";
import { withoutSecrets } from "../../../install/trust/secrets.js";
import {
  type HandWrittenPlace,
  isPlainHookEntry,
  liftedPath,
  scriptFoldersIn,
  withLiftedScripts,
} from "../../../tools/items/hand-written.js";
import {
  type ItemDraft,
  jsonFile,
  type LiftContext,
  type LiftedFile,
  notLifted,
  readSettings,
  unreadable,
} from "./draft.js";

/** An installed hook has a mark, and those of `setup` call `contexts` itself. */
const INSTALLED = /contexts:hook:|^contexts hook /;
/** A script that finds the project from its own place would not find it from another. */
const CLIMBS = /\.\.["'/, ]+\.\.|\.parents?\b|dirname\W+(?:[\w.]*)dirname/;

function linesOf(entry: unknown): string[] {
  const handlers = isObject(entry) ? listOf<unknown>(entry.hooks ?? entry).filter(isObject) : [];
  return handlers.map(({ command, bash }) => command ?? bash).filter((line) => typeof line === "string");
}

/** The scripts that the lines start. `undefined` if they have to stay in the project. */
async function readScripts(
  { snapshot, home, findings }: LiftContext,
  lines: readonly string[],
): Promise<LiftedFile[] | undefined> {
  const scripts: LiftedFile[] = [];
  for (const folder of new Set(lines.flatMap(scriptFoldersIn))) {
    const paths = pathsBelow(snapshot, folder);
    await snapshot.load(paths);
    try {
      const files = readItemFiles({ source: "project", snapshot }, folder, paths);
      if (files.length === 0 || files.some(({ bytes }) => isText(bytes) && CLIMBS.test(bytes.toString()))) {
        return undefined;
      }
      scripts.push(...files.map((file) => ({ ...file, path: liftedPath(home, `${folder}/${file.path}`) })));
    } catch (thrown) {
      findings.push(unreadable(folder, thrown));
      return undefined;
    }
  }
  return scripts;
}

function projectFileFindings({ snapshot }: LiftContext, from: string, lines: readonly string[]): Finding[] {
  const words = lines.flatMap((line) => line.replaceAll(/\$\{?[A-Z]+_PROJECT_DIR\}?"?\//g, " ").split(/[\s"';|&]+/));
  return [...new Set(words.map((word) => word.replace(/^\.\//, "")))]
    .filter((path) => snapshot.has(path))
    .map((path) => ({
      code: "project-file",
      severity: "note",
      path: from,
      message: `a hook in \`${from}\` names \`${path}\`, which stays here, so each project that installs the hook must have it`,
    }));
}

/** `seen` has the lines of other tools' hooks. Claude Code's reach the other tools too, where they would run twice. */
async function draftFile(
  context: LiftContext,
  { tool, path: place }: HandWrittenPlace,
  from: string,
  seen: Set<string>,
): Promise<ItemDraft[]> {
  const { home, findings } = context;
  const { hooks } = readSettings(context, from) ?? {};
  const keyOf = (line: string): string => withLiftedScripts(line, "").replaceAll(/dot-\w+|"/g, "");
  const kept = new Map<string, unknown[]>();
  for (const [event, entries] of Object.entries(isObject(hooks) ? hooks : {})) {
    const what = `a \`${event}\` hook in \`${from}\``;
    for (const entry of listOf<unknown>(entries).filter(isObject)) {
      const lines = linesOf(entry);
      if (lines.some((line) => INSTALLED.test(line))) continue;
      if (!isPlainHookEntry(entry)) {
        findings.push(notLifted(from, what, "it has more than a command, a matcher and a timeout"));
      } else if (!sameData(await withoutSecrets(entry), entry)) {
        findings.push(
          notLifted(from, what, "it seems to hold a secret", "read that from a variable, and import again"),
        );
      } else if (lines.every((line) => seen.has(keyOf(line)))) {
        findings.push(
          notLifted(
            from,
            what,
            "another tool's hook runs the same",
            "delete it once that hook is installed, or it may run twice",
          ),
        );
      } else append(kept, event, entry);
    }
  }
  const lines = [...kept.values()].flat().flatMap(linesOf);
  if (lines.length === 0) return [];
  for (const line of lines) seen.add(keyOf(line));
  const scripts = await readScripts(context, lines);
  const lift = (line: string): string => (scripts ? withLiftedScripts(line, home) : line);
  const name = from === place ? `${tool}-hooks` : `${tool}-${nameOf(from).replace(/\.json$/, "")}`;
  const pattern = liftedPath(home, `.${tool}/${name}.json`);
  const files = [jsonFile(pattern, { hooks: mapTexts(Object.fromEntries(kept), lift) }), ...(scripts ?? [])];
  return [
    {
      kind: "hook",
      name,
      from,
      pattern,
      files,
      identity: from,
      findings: projectFileFindings(context, from, lines.map(lift)),
    },
  ];
}

export async function draftHooks(context: LiftContext, places: readonly HandWrittenPlace[]): Promise<ItemDraft[]> {
  const { snapshot } = context;
  const [drafts, seen] = [[] as ItemDraft[], new Set<string>()];
  for (const place of places) {
    const paths = [place.path, ...pathsBelow(snapshot, place.path)].filter(
      (path) => path.endsWith(".json") && snapshot.has(path),
    );
    await snapshot.load(paths);
    for (const path of paths) drafts.push(...(await draftFile(context, place, path, seen)));
  }
  return drafts;
}
