import { confirm, isCancel, multiselect, select, text } from "@clack/prompts";
import { DEFAULT_LINK_NAMES } from "../../core/base/agent-files.js";
import { ContextsError } from "../../core/base/error.js";
import type { Choices } from "../../core/install/pipeline/add.js";
import type { PlanOptions } from "../../core/ops/plan.js";
import { stopProgress } from "./progress.js";
import { printable, printNote } from "./terminal.js";

const OTHER_LINK_NAMES: readonly string[] = [".github/copilot-instructions.md", ".cursorrules"];

/** Ctrl-C is not a "no": a script that waits for this command must stop too. */
function answered<T>(answer: T): Exclude<T, symbol> {
  if (isCancel(answer)) throw new ContextsError("cancelled", "cancelled; nothing was changed");
  return answer as Exclude<T, symbol>;
}

export async function askToContinue(preview: string, message: string, initialValue: boolean): Promise<boolean> {
  stopProgress();
  printNote(preview);
  return answered(await confirm({ message, initialValue, output: process.stderr }));
}

async function pick(message: string, values: readonly string[], initialValues: readonly string[]): Promise<string[]> {
  const options = values.map((value) => ({ value, label: printable(value) }));
  const picked = await multiselect({
    message,
    options,
    initialValues: [...initialValues],
    maxItems: 15,
    output: process.stderr,
  });
  return answered(picked);
}

export async function askForChoices({ targets, linkAs }: Choices): Promise<Choices> {
  stopProgress();
  const names = [...new Set([...DEFAULT_LINK_NAMES, ...(linkAs ?? []), ...OTHER_LINK_NAMES])];
  return {
    targets: targets && (await pick("Which folders get context?", targets, targets)),
    linkAs: linkAs && (await pick("Under which names?", names, linkAs)),
  };
}

export async function askForOne(message: string, choices: readonly { id: string; title: string }[]): Promise<string> {
  stopProgress();
  const options = choices.map(({ id, title }) => ({ value: id, label: title }));
  return answered(await select({ message, options, output: process.stderr }));
}

/** Enter alone takes the recommended answer. */
export function plannerAsker(signal: AbortSignal): NonNullable<PlanOptions["ask"]> {
  return async ({ question, recommendedAnswer }) => {
    stopProgress();
    const message = printable(recommendedAnswer ? `${question}\nRecommended: ${recommendedAnswer}` : question);
    const placeholder = recommendedAnswer ? "Enter takes that, or type your own" : "Enter leaves it for later";
    const defaultValue = printable(recommendedAnswer ?? "");
    return answered(await text({ message, placeholder, defaultValue, signal, output: process.stderr }));
  };
}
