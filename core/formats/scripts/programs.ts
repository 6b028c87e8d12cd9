/** What well-known programs do with their arguments. */

const named = (names: string): RegExp => new RegExp(`^(?:${names.replaceAll(" ", "|")})(?:\\.exe|\\.cmd)?$`);

export const SHELL = named("(?:a|ba|da|k|z)?sh source \\.");
export const INTERPRETER = named("node tsx ts-node deno bun python[\\d.]* ruby perl php pwsh powershell");
export const PACKAGE_MANAGER = named("npm pnpm yarn bun run-[sp] npm-run-all turbo lerna");

/** These only read or test the files that they are given, executable or not. */
export const READER = named(
  "test \\[\\[? echo printf cat ls cp mv rm chmod grep diff cmp wc head tail sed git " +
    "shellcheck shfmt eslint prettier biome tsc ruff black flake8 mypy rubocop pytest jest vitest mocha",
);

/** The files that each task runner looks for, in order. */
export const RECIPE_FILES: Readonly<Record<string, readonly string[]>> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  gmake: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

export const FOLDER_OPTION = /^(?:-C|--(?:chdir|cwd|dir|directory|prefix|working-directory))$/;
export const RECIPE_FILE_OPTION = /^(?:-f|--(?:file|makefile|justfile))$/;
export const WORKSPACE_WORD = /^(?:-[rwF]|-ws|--(?:recursive|filter|workspaces?)|workspaces?|turbo|lerna)$/;

const PRELOAD_OPTION = /^(?:-r|--(?:require|import|loader|experimental-loader|preload))$/;
/** After one of these come code, or files to test or to check, and no script. */
const NO_SCRIPT_OPTION = /^(?:-[cep]|--(?:eval|print|check|test))$/;

/** The words that may be files which an interpreter runs, among those after its name. */
export function scriptOperands(args: readonly string[], isShell: boolean): string[] {
  const found: string[] = [];
  for (const [index, word] of args.entries()) {
    const previous = args[index - 1] ?? "";
    if (isShell ? /^-(?:\w*c|n)$/.test(word) : NO_SCRIPT_OPTION.test(word)) break;
    if (previous === "-m" && !isShell) {
      const module = word.replaceAll(".", "/");
      return [...found, `${module}.py`, `${module}/__main__.py`];
    }
    if (/^[-+]/.test(word) || word === "run") continue;
    found.push(word, ...(isShell ? [] : [`${word}.js`, `${word}/index.js`, `${word}/__main__.py`]));
    // A bare word after an option may be its value, as in `-o pipefail`.
    const isValue = PRELOAD_OPTION.test(previous) || (/^[-+]/.test(previous) && !/[./]/.test(word));
    if (!isValue && !/^--(?:env-file|tsconfig|config)$/.test(previous)) break;
  }
  return found;
}

/** The package scripts that run although no argument names them. */
export function impliedScripts(args: readonly string[]): string[] {
  const [verb = "install"] = args.filter((word) => !word.startsWith("-"));
  const installs = [verb, ...args].some((word) => /^(?:ci|i|install|c?it)$/.test(word));
  return installs ? ["install", "prepare"] : [];
}

/** The scripts that a word may name. One of npm's short forms of `test` may also be a script's own name. */
export const scriptNames = (word: string): string[] => (/^(?:t|tst|c?it)$/.test(word) ? [word, "test"] : [word]);

/** The files, or globs of them, whose text or names a command prints. */
export function printedFiles([program, ...args]: readonly string[]): string[] {
  if (/^(?:cat|ls|echo|printf)$/.test(program ?? "")) return args.filter((word) => !word.startsWith("-"));
  if (program !== "find") return [];
  const firstTest = args.findIndex((word) => /^[-!(]/.test(word));
  const folders = firstTest < 0 ? args : args.slice(0, firstTest);
  const names = args.filter((_, index) => args[index - 1] === "-name" && !/^(?:!|-not)$/.test(args[index - 2] ?? ""));
  const patterns = names.length > 0 && !args.includes("-prune") ? names : ["*"];
  return (folders.length > 0 ? folders : ["."]).flatMap((folder) => patterns.map((name) => `${folder}/**/${name}`));
}
