/** The files of a repo that define scripts, and which of them a command may read. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { unlessInvalid } from "../../base/error.js";
import { memoize } from "../../base/memoize.js";
import { chainTo, joinPath, nameOf, parentOf } from "../../base/paths.js";
import { isObject } from "../../base/records.js";
import { type Definitions, definitionsOf, RUNNER_FILES, type Runner } from "../../formats/scripts/definitions.js";
import type { Invocation } from "../../formats/scripts/invocation.js";
import { fieldsOfPackage } from "../../formats/scripts/recipe-files.js";
import type { Snapshot } from "../../sources/snapshot.js";

/** A file that would define a script, and the name that it would have there. */
export interface Place {
  readonly file: string;
  readonly name: string;
}

export interface ScriptFiles {
  all(runner: Runner): readonly string[];
  /** Those that a command may read when a text for `folder` gives it, the nearest first. */
  meantBy(invocation: Invocation, folder: string): string[];
  /** Where the script was looked for in vain, from this file through its includes. `undefined` if it may exist. */
  lacking(invocation: Invocation, file: string): Place[] | undefined;
  /** Whether some package depends on one that may have a program of this name. */
  mayProvide(program: string): boolean;
}

const MOST_INCLUDES = 8;

function matches(defined: string, name: string): boolean {
  const [before = "", ...others] = defined.split("*");
  if (others.length > 0) return name.startsWith(before) && name.endsWith(others.at(-1) ?? "");
  // What follows the name of a recipe of `just` is its arguments.
  return `${name}::`.startsWith(`${defined}::`);
}

export function openScriptFiles(snapshot: Snapshot): ScriptFiles {
  const exists = (file: string): boolean => snapshot.has(file);
  const read = (file: string): string => unlessInvalid(() => snapshot.read(file).toString()) ?? "";
  const all = memoize((runner) =>
    snapshot.paths.filter((path) => RUNNER_FILES[runner as Runner].includes(nameOf(path))),
  );
  const fields = memoize((file) => fieldsOfPackage(read(file)));
  const readers = memoize((runner) => memoize((file): Definitions => definitionsOf(runner as Runner, read(file))));

  function inWorkspace(selector: string): string[] {
    const pattern = selector.replaceAll(/^\.{3}\^?|\^?\.{3}$|^\{|\}$|^\.\/|\/$/g, "");
    if (pattern === "" || /^!|\[/.test(pattern)) return [];
    const isMatch = picomatch(pattern);
    return all("npm").filter((file) => {
      const name = String(fields(file).name);
      return [name, nameOf(name), parentOf(file)].some((one) => isMatch(one));
    });
  }

  function meantBy({ runner, folder, workspace }: Invocation, base: string): string[] {
    if (workspace !== undefined) return inWorkspace(workspace);
    const inFolder = (one: string): string[] => RUNNER_FILES[runner].map((name) => joinPath(one, name)).filter(exists);
    const above = chainTo(base).reverse();
    if (folder === undefined) return above.flatMap(inFolder);
    return above.flatMap((one) => inFolder(posix.join(one, folder).replace(/\/$/, "")));
  }

  function search(runner: Runner, file: string, name: string, depth: number): Place[] | undefined {
    const { scripts, includes } = readers(runner)(file);
    if (depth > MOST_INCLUDES || [...scripts.keys()].some((defined) => matches(defined, name))) return undefined;
    const places = [{ file, name: name.replace(/::.*/, "") }];
    for (const { paths, prefix } of includes) {
      if (prefix.replace(/:+$/, "") === name) return undefined;
      if (!name.startsWith(prefix)) continue;
      const included = paths.map((path) => posix.join(parentOf(file), path)).find(exists);
      // An include that is computed, generated or remote may define anything, unless it holds only variables.
      if (included === undefined && paths.some((path) => nameOf(path).startsWith(".env"))) continue;
      const found = included && search(runner, included, name.slice(prefix.length), depth + 1);
      if (!found) return undefined;
      places.push(...found);
    }
    return places;
  }

  function mayProvide(program: string): boolean {
    return all("npm").some((file) => {
      const { dependencies, devDependencies, bin } = fields(file);
      return [dependencies, devDependencies, bin].some(
        (names) => isObject(names) && Object.keys(names).some((name) => nameOf(name) === program),
      );
    });
  }

  return {
    all,
    meantBy,
    lacking: ({ runner, name, rest }, file) => search(runner, file, [name, ...rest].join("::"), 0),
    mayProvide,
  };
}
