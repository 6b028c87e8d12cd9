import { inspect } from "node:util";
import { ContextsError, errorData, FINDINGS_EXIT, toContextsError } from "../core/base/error.js";
import { findCommandWord, parseArguments, unknownWord } from "./arguments.js";
import { COMMANDS } from "./commands.js";
import { findCommand, findCommandEntry } from "./find-command.js";
import { errorLines } from "./ui/errors.js";
import { showProgress, stopProgress } from "./ui/progress.js";
import { exitWith, hasTerminal, printData, printJson, printNote, setUpColour } from "./ui/terminal.js";

const fullName = (word: string): string => findCommandEntry(COMMANDS, word)?.name ?? word;

/** With no command to run: what to do next, the overview, the version, or `help <command>`. */
async function explain(argv: readonly string[], wantsHelp: boolean, json: boolean): Promise<number> {
  const at = findCommandWord(argv);
  if (argv[at]) return run(argv[at], [...argv.slice(at + 1), "--help"], json);
  if (json) throw new ContextsError("usage", "`--json` needs a command", { hint: "see `contexts --help`" });
  const known = ["--help", "-h", "--version", "-v", "-V", "--verbose", "-C", "--cwd"];
  const unknown = argv.find((word) => word.startsWith("-") && !known.includes(word));
  if (unknown) throw await unknownWord("flag", unknown, ["--help", "--version"], "contexts --help");
  if (argv.some((word) => /^(?:--version|-v)$/i.test(word))) (await import("./help.js")).printVersion();
  else if (wantsHelp || argv.includes("--help") || argv.includes("-h")) (await import("./help.js")).printOverview();
  else await (await import("./next-steps.js")).printNextSteps(argv);
  return 0;
}

async function run(name: string | undefined, argv: readonly string[], json: boolean): Promise<number> {
  if (name === undefined || name === "help") return explain(argv, name === "help", json);
  const found = await findCommand(COMMANDS, name, argv);
  if ("family" in found) {
    (await import("./help.js")).printSubcommands(found, found.family);
    return 0;
  }
  const { args, flags } = await parseArguments(found.name, found.command, found.argv);
  if (flags.help) {
    (await import("./help.js")).printHelp(found, found.command);
    return 0;
  }

  const interactive = !json && hasTerminal();
  const onProgress = showProgress(flags.verbose === true, interactive);
  const session = { cwd: flags.cwd as string | undefined, offline: flags.offline === true, interactive, onProgress };
  const canAsk = interactive && !flags.yes;
  const outcome = await found.command.run({ args, flags: flags as never, session, canAsk, commands: COMMANDS });
  const { data, text, notes, ok = true } = outcome;
  stopProgress();
  if (json) printJson({ command: fullName(name), ok, ...data });
  else {
    printNote(notes?.(flags.verbose === true) ?? "");
    printData(text());
  }
  return ok ? 0 : (outcome.exitCode ?? FINDINGS_EXIT);
}

async function main(words: readonly string[]): Promise<void> {
  const at = findCommandWord(words);
  const argv = words.filter((_, index) => index !== at);
  const json = words.includes("--json");
  try {
    if (!json) await setUpColour();
    exitWith(await run(words[at], argv, json));
  } catch (thrown) {
    stopProgress();
    const error = toContextsError(thrown);
    if (json) printJson({ command: fullName(words[at] ?? ""), ok: false, error: errorData(error) });
    else printNote(errorLines(error));
    if (words.includes("--verbose")) printNote(inspect(error.cause ?? error));
    process.exitCode = error.exitCode;
  }
}

// The HTTP client of isomorphic-git calls `url.parse`, which Node 24 warns of. A user can do nothing about that.
process.noDeprecation ||= true;

void main(process.argv.slice(2));
