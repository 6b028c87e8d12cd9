/** `contexts` with no command. */
import { describeFolder } from "../core/ops/describe-folder.js";
import { stopSavingResults } from "../core/sources/store/store.js";
import { readArguments } from "./arguments.js";
import { nextStepLines } from "./ui/next-steps.js";
import { printData } from "./ui/terminal.js";

export async function printNextSteps(argv: readonly string[]): Promise<void> {
  const { flags } = await readArguments("help", { flags: {} }, argv);
  stopSavingResults();
  printData(nextStepLines(await describeFolder({ cwd: flags.cwd as string | undefined })));
}
