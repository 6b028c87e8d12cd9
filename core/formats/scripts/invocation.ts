/** Which script a command asks a package manager or a task runner for. */
import type { Runner } from "./definitions.js";
import { FOLDER_OPTION } from "./programs.js";

export interface Invocation {
  readonly runner: Runner;
  readonly name: string;
  /** The words after the name, which `just` may take for the rest of a path through modules. */
  readonly rest: readonly string[];
  /** Where an option makes it run. */
  readonly folder?: string;
  /** A package's name or folder, or a pattern of them. */
  readonly workspace?: string;
  /** Without `run`, pnpm and yarn also start the programs of dependencies. */
  readonly mayBeProgram?: boolean;
}

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.replaceAll(" ", "|")})$`);

const BUILT_IN = oneOf(
  "access add approve-builds audit autoclean bin cache cat-file cat-index check ci config constraints create dedupe " +
    "deploy dlx doctor env exec explain fetch find-hash generate-lock-entry get global help i ignored-builds import " +
    "info init install install-test it la licenses link list ll ln login logout ls node npm outdated owner pack " +
    "patch patch-commit patch-remove pkg plugin policies prune publish rb rebuild recursive remove rm root search " +
    "self-update server set setup stage store tag team un uninstall unlink unplug up update upgrade " +
    "upgrade-interactive version versions view whoami why workspaces",
);
const WORKSPACE_OPTION = oneOf("-F --filter --workspace");
/** With one of these, the name is looked up somewhere else or need not exist. */
const UNCHECKED_OPTION = oneOf(
  "--if-present -f --file --makefile --justfile -t --taskfile -g --global -l --list --summary --show --help -h",
);
const VALUE_OPTION = oneOf("--loglevel --reporter --workspace-concurrency --set --shell -o --output -I -W");

interface Arguments {
  readonly operands: string[];
  folder?: string;
  workspace?: string;
}

/** Only npm and make read options that follow the name. The others pass them on to the script. */
function readArguments(program: string, args: readonly string[]): Arguments | undefined {
  const read: Arguments = { operands: [] };
  const words = [...args];
  for (let word = words.shift(); word !== undefined && word !== "--"; word = words.shift()) {
    const [option = "", attached] = word.split(/=(.*)/);
    const value = (): string | undefined => attached ?? words.shift();
    const isNamed = read.operands.some((operand) => operand !== "run");
    if (program === "yarn" && word === "workspace" && !isNamed) read.workspace = value();
    else if (!word.startsWith("-")) read.operands.push(...(attached === undefined ? [word] : []));
    else if (isNamed && /^(?:pnpm|yarn|just)$/.test(program)) break;
    else if (UNCHECKED_OPTION.test(option)) return undefined;
    else if (FOLDER_OPTION.test(option) || (option === "-d" && program === "task")) read.folder = value();
    else if (WORKSPACE_OPTION.test(option) || (option === "-w" && program === "npm")) read.workspace = value();
    else if (/^(?:-r|-ws|--recursive|--workspaces)$/.test(option)) read.workspace ??= "*";
    else if (VALUE_OPTION.test(option)) value();
  }
  return read;
}

function packageScript(program: string, [verb, name]: readonly string[]): Pick<Invocation, "name" | "mayBeProgram">[] {
  if (verb === "run" || verb === "run-script") return name ? [{ name, mayBeProgram: program === "yarn" }] : [];
  if (verb === "test") return [{ name: verb }];
  return !verb || program === "npm" || BUILT_IN.test(verb) ? [] : [{ name: verb, mayBeProgram: true }];
}

/** One for each script that the words of a simple command name. */
export function invocationsOf([program = "", ...args]: readonly string[]): Invocation[] {
  const read = /^(?:p?npm|yarn|make|just|task)$/.test(program) && readArguments(program, args);
  if (!read) return [];
  const { operands, ...place } = read;
  if (program === "make" || program === "task") {
    return operands
      .filter((name) => !/^\d+$/.test(name))
      .map((name) => ({ ...place, runner: program, name, rest: [] }));
  }
  const [name, ...rest] = operands;
  if (program === "just") return name ? [{ ...place, runner: program, name, rest }] : [];
  return packageScript(program, operands).map((script) => ({ ...place, ...script, runner: "npm", rest: [] }));
}
