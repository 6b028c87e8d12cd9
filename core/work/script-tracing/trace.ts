/**
 * Follows a command to the scripts that it starts, through wrappers, shell scripts, package scripts and recipes.
 * Nothing is run, so where a command could mean several files, all of them count. What a program in another language
 * imports or starts is the code under test, and is not followed.
 */
import { posix } from "node:path";
import picomatch from "picomatch";
import { append, getOwn } from "../../base/records.js";
import * as programs from "../../formats/scripts/programs.js";
import { makeRecipes, packageRecipes, type Recipes, scriptsOfPackage } from "../../formats/scripts/recipe-files.js";
import { expandVariables, parseShellCommands, UNKNOWN_VALUE } from "../../formats/scripts/shell.js";
import { expandGlob, type FileTree, type FileTreeEntry, resolveLinks } from "./file-tree.js";

/** Picks from a file's text the part that a command depends on. */
export type PartSelector = (text: string) => string;

export interface TracedFiles {
  /** No change to these, nor their creation, leaves the command as it was. */
  readonly files: Set<string>;
  readonly parts: Map<string, PartSelector[]>;
}

interface Trace extends TracedFiles {
  readonly tree: FileTree;
  /** Keeps scripts that start each other from being followed for ever. */
  readonly seen: Set<string>;
}

/** What one shell knows. */
interface Scope {
  /** Every folder that it may be in. */
  readonly folders: Set<string>;
  /** What an unknown start of a path, such as `$(dirname "$0")`, may stand for besides. */
  readonly anchors: readonly string[];
  readonly variables: Map<string, string>;
}

const SHELL_SCRIPT = /^(?:#!.*\b(?:a|ba|da|k|z)?sh\b|(?!#!))/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;

const scopeIn = (scope: Scope, folders: Iterable<string>, anchor: string[] = []): Scope => ({
  folders: new Set(folders),
  anchors: [...scope.anchors, ...anchor],
  variables: new Map(scope.variables),
});

function isNew({ seen }: Trace, ...key: unknown[]): boolean {
  return seen.size < seen.add(JSON.stringify(key)).size;
}

function pathsOf({ tree }: Trace, { folders, anchors }: Scope, word: string): string[] {
  const isAnchored = word.startsWith(UNKNOWN_VALUE);
  const path = (isAnchored ? `.${word.slice(1)}` : word).replaceAll(UNKNOWN_VALUE, "*").replaceAll("\\", "/");
  return [...folders, ...(isAnchored ? anchors : [])].flatMap((from) => expandGlob(tree, posix.resolve(from, path)));
}

function enter(trace: Trace, scope: Scope, word: string): void {
  for (const named of pathsOf(trace, scope, word)) {
    const { path } = resolveLinks(trace.tree, named);
    if (trace.tree.folders.has(path)) scope.folders.add(path);
  }
}

const entryAt = ({ tree }: Trace, path: string): FileTreeEntry | undefined =>
  tree.entries.get(resolveLinks(tree, path).path);

/** The real path of a file that is used. The links that lead to it must stay as they are. */
function resolve(trace: Trace, named: string): string {
  const { path, links } = resolveLinks(trace.tree, named);
  for (const link of links) trace.files.add(link);
  return path;
}

/** `by` is the kind of program that is given the file, if it is not itself the program. */
async function startFile(trace: Trace, scope: Scope, named: string, by?: "shell" | "interpreter"): Promise<void> {
  const entry = entryAt(trace, named);
  if (!entry) return;
  const path = resolve(trace, named);
  trace.files.add(path);
  if (by === "interpreter" || !isNew(trace, path, [...scope.folders].sort())) return;
  const text = await entry.read();
  if (by !== "shell" && (!SHELL_SCRIPT.test(text) || text.includes("\0"))) return;
  const inner = scopeIn(scope, scope.folders, [posix.dirname(named), posix.dirname(path)]);
  // A file that is read with `source` sets its caller's variables.
  await traceText(trace, { ...inner, variables: scope.variables }, text);
}

async function startTasks(trace: Trace, scope: Scope, named: string, read: (text: string) => Recipes): Promise<void> {
  const entry = entryAt(trace, named);
  if (!entry) return;
  append(trace.parts, resolve(trace, named), (text) => read(text).definition);
  const text = await entry.read();
  const included = (read(text).includes ?? []).flatMap((file) => pathsOf(trace, scope, file));
  for (const file of included) trace.files.add(resolve(trace, file));
  const texts = await Promise.all(included.map(async (file) => (await entryAt(trace, file)?.read()) ?? ""));
  for (const command of read([text, ...texts].join("\n")).commands) {
    await traceText(trace, scopeIn(scope, scope.folders), command);
  }
}

/** The first of these that exists. A new file at an earlier place would be taken for it. */
function firstOf(trace: Trace, places: readonly string[]): string[] {
  const index = places.findIndex((place) => entryAt(trace, place));
  for (const place of places.slice(0, Math.max(index, 0))) trace.files.add(place);
  return index < 0 ? [] : places.slice(index, index + 1);
}

function upwards(folder: string, names: readonly string[]): string[] {
  const here = names.map((name) => posix.join(folder, name));
  return folder === "/" ? here : [...here, ...upwards(posix.dirname(folder), names)];
}

const scriptShellIn: PartSelector = (text) =>
  (text.match(/^\s*(?:script-shell|scriptShell|node-options)\b.*/gm) ?? []).join();

async function startPackageScripts(trace: Trace, scope: Scope, words: readonly string[]): Promise<void> {
  const args = words.slice(1, words.includes("--") ? words.indexOf("--") : undefined);
  const files = words.some((word) => programs.WORKSPACE_WORD.test(word))
    ? [...trace.tree.entries.keys()].filter((path) => posix.basename(path) === "package.json")
    : [...scope.folders].flatMap((folder) => firstOf(trace, upwards(folder, ["package.json"])));
  const asked = args.filter((word) => /^[\w@]/.test(word)).flatMap(programs.scriptNames);
  for (const file of files.filter((one) => isNew(trace, one, args))) {
    const known = Object.keys(scriptsOfPackage((await entryAt(trace, file)?.read()) ?? ""));
    const names = [...known.filter((name) => picomatch.isMatch(name, asked)), ...programs.impliedScripts(args)];
    const folder = posix.dirname(file);
    for (const settings of upwards(folder, [".npmrc", "pnpm-workspace.yaml"])) {
      append(trace.parts, settings, scriptShellIn);
    }
    await startTasks(trace, scopeIn(scope, [folder]), file, (text) => packageRecipes(text, names));
  }
}

async function startRecipes(trace: Trace, scope: Scope, program: string, args: readonly string[]): Promise<void> {
  const names = getOwn(programs.RECIPE_FILES, program) ?? [];
  const given = args.filter((_, index) => programs.RECIPE_FILE_OPTION.test(args[index - 1] ?? ""));
  const searches = program === "just";
  const placesFrom = (folder: string): string[] =>
    searches ? upwards(folder, names) : names.map((name) => posix.join(folder, name));
  const files =
    given.length > 0
      ? given.flatMap((word) => pathsOf(trace, scope, word))
      : [...scope.folders].flatMap((folder) => firstOf(trace, placesFrom(folder)));
  for (const file of files.filter((one) => isNew(trace, one, args))) {
    const inner = scopeIn(scope, given.length > 0 && !searches ? scope.folders : [posix.dirname(file)]);
    await startTasks(trace, inner, file, (text) => makeRecipes(text, args));
  }
}

/** Any program may be a wrapper, as `timeout` and `env` are, so each word is tried as the start of a command. */
async function traceCommand(trace: Trace, outer: Scope, words: readonly string[]): Promise<void> {
  const scope = { ...outer, folders: new Set(outer.folders) };
  for (const [index, word] of words.entries()) {
    if (programs.FOLDER_OPTION.test(words[index - 1] ?? "")) enter(trace, scope, word);
    else if (/^-C./.test(word)) enter(trace, scope, word.slice(2));
  }
  for (const [index, word] of words.entries()) {
    const [program, args] = [posix.basename(word), words.slice(index + 1)];
    if (/\s/.test(word)) await traceText(trace, scopeIn(scope, scope.folders), word);
    if (word.startsWith("npm:")) await startPackageScripts(trace, scope, ["npm", word.slice("npm:".length)]);

    const isPath = word.includes("/") || word.includes(UNKNOWN_VALUE);
    const searched = isPath ? [] : (scope.variables.get("PATH")?.split(":") ?? []);
    const candidates = [word, ...searched.map((folder) => `${folder}/${word}`)];
    for (const path of candidates.flatMap((one) => pathsOf(trace, scope, one))) {
      const isProgram = index === 0 && /[\\/]/.test(word);
      if (isProgram || entryAt(trace, path)?.isExecutable) await startFile(trace, scope, path);
    }
    if (programs.PACKAGE_MANAGER.test(program)) await startPackageScripts(trace, scope, [program, ...args]);
    else if (program === "node" && args[0] === "--run") await startPackageScripts(trace, scope, [program, ...args]);
    else if (getOwn(programs.RECIPE_FILES, program)) return startRecipes(trace, scope, program, args);
    else if (programs.READER.test(program) && !words[index - 1]?.startsWith("-")) return;

    const isShell = programs.SHELL.test(program) && (word !== "." || index === 0);
    if (!isShell && !programs.INTERPRETER.test(program) && !(index === 0 && word === UNKNOWN_VALUE)) continue;
    for (const path of programs.scriptOperands(args, isShell).flatMap((operand) => pathsOf(trace, scope, operand))) {
      await startFile(trace, scope, path, isShell ? "shell" : "interpreter");
    }
    // What follows is for the script, which may be a wrapper only if it is a shell's.
    if (!isShell && word !== UNKNOWN_VALUE) return;
  }
}

const runsScripts = (word: string): boolean =>
  word !== "." && [programs.SHELL, programs.INTERPRETER].some((kind) => kind.test(posix.basename(word)));

type Words = readonly string[];

/** The command as it is written, and once with each file: in the place of `{}`, or else at its end. */
function withFiles(words: Words, files: Words): Words[] {
  const places = words.includes("{}") ? words : [...words, "{}"];
  return [words, ...files.map((file) => places.map((word) => (word === "{}" ? file : word)))];
}

/** What a command runs, given the files that `find` or a pipe from the previous command may hand to it. */
function commandsRunBy(words: Words, previous: Words): Words[] {
  if (words[0] !== "find") return withFiles(words, words.some(runsScripts) ? programs.printedFiles(previous) : []);
  return words.flatMap((word, index) =>
    /^-exec(?:dir)?$/.test(word) ? withFiles(words.slice(index + 1), programs.printedFiles(words)) : [],
  );
}

async function traceText(trace: Trace, scope: Scope, text: string): Promise<void> {
  if (!isNew(trace, text, [...scope.folders].sort())) return;
  let previous: readonly string[] = [];
  for (const written of parseShellCommands(text)) {
    const words = written.flatMap((typed) => {
      const word = expandVariables(typed, scope.variables);
      const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (name) scope.variables.set(name, value);
      return name ? [] : (/^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
    });
    const [program = "", ...args] = words;
    if (program === "cd" || program === "pushd") enter(trace, scope, args.at(-1) ?? ".");
    else if (program === "for") {
      const [name = "", , ...values] = args;
      scope.variables.set(name, values.length > 1 ? `{${values.join()}}` : values.join());
    } else {
      for (const command of commandsRunBy(words, previous)) await traceCommand(trace, scope, command);
    }
    previous = words;
  }
}

/** `anchors` are the folders from which a command may spell a whole path, such as the top of the repository. */
export async function traceCommands(
  tree: FileTree,
  commands: readonly { readonly command: string; readonly cwd: string }[],
  anchors: readonly string[],
): Promise<TracedFiles> {
  const trace: Trace = { tree, files: new Set(), parts: new Map(), seen: new Set() };
  for (const { command, cwd } of commands) {
    await traceText(trace, { folders: new Set([cwd]), anchors, variables: new Map() }, command);
  }
  return trace;
}
