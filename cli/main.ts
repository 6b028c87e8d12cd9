import { ContextsError, FINDINGS_EXIT, toContextsError } from "../core/base/error.js";
import { findCommandWord, parseArguments, unknownWord } from "./arguments.js";
import { findCommandEntry } from "./commands.js";
import { chooseCommand } from "./find-command.js";
import { reportError } from "./ui/errors.js";
import { showProgress, stopProgress } from "./ui/progress.js";
import { exitWith, hasTerminal, printData, printJson, printNote, setUpColour } from "./ui/terminal.js";

/** With no command to run: the overview, the version, or `help <command>`. */
async function explain(argv: readonly string[], json: boolean): Promise<number> {
  const at = findCommandWord(argv);
  if (argv[at]) return run(argv[at], [...argv.slice(at + 1), "--help"], json);
  if (json) throw new ContextsError("usage", "`--json` needs a command", { hint: "see `contexts --help`" });
  const unknown = argv.find(
    (word) => word.startsWith("-") && !/^(?:--help|-h|--version|-v|-V|--verbose|-C|--cwd)$/.test(word),
  );
  if (unknown) throw await unknownWord("flag", unknown, ["--help", "--version"], "contexts --help");
  const { printOverview, printVersion } = await import("./help.js");
  (argv.some((word) => /^(?:--version|-v)$/i.test(word)) ? printVersion : printOverview)();
  return 0;
}

async function run(name: string | undefined, argv: readonly string[], json: boolean): Promise<number> {
  if (name === undefined || name === "help") return explain(argv, json);
  const chosen = await chooseCommand(name, argv);
  const { listing } = chosen;
  if ("family" in chosen) {
    (await import("./help.js")).printActions(listing, chosen.family);
    return 0;
  }
  const { command } = chosen;
  const { args, flags } = await parseArguments(chosen.name, command, chosen.argv);
  if (flags.help) {
    (await import("./help.js")).printHelp(chosen, command);
    return 0;
  }

  const interactive = !json && hasTerminal();
  const onProgress = showProgress(flags.verbose === true, interactive);
  const session = { cwd: flags.cwd as string | undefined, offline: flags.offline === true, interactive, onProgress };
  const outcome = await command.run({ args, flags: flags as never, session, canAsk: interactive && !flags.yes });
  const { data, text, notes, ok = true } = outcome;
  stopProgress();
  if (json) printJson({ command: listing.name, ok, ...data });
  else {
    printNote(notes?.(flags.verbose === true) ?? "");
    printData(text());
  }
  return ok ? 0 : (outcome.exitCode ?? FINDINGS_EXIT);
}

async function main(words: readonly string[]): Promise<void> {
  const at = findCommandWord(words);
  const isJson = words.includes("--json");
  try {
    if (!isJson) await setUpColour();
    exitWith(
      await run(
        words[at],
        words.filter((_, index) => index !== at),
        isJson,
      ),
    );
  } catch (thrown) {
    stopProgress();
    const error = toContextsError(thrown);
    reportError(findCommandEntry(words[at])?.name ?? words[at] ?? "", error, {
      json: isJson,
      verbose: words.includes("--verbose"),
    });
    process.exitCode = error.exitCode;
  }
}

// The HTTP client of isomorphic-git calls `url.parse`, which Node 24 warns of. A user can do nothing about that.
process.noDeprecation ||= true;

void main(process.argv.slice(2));
