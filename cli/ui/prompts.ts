/** Questions for a person. The prompt library loads only when one is asked, since most runs ask nothing. */
import { DEFAULT_LINK_NAMES } from "../../core/base/agent-files.js";
import { ContextsError } from "../../core/base/error.js";
import type { Choices } from "../../core/install/pipeline/add.js";
import type { PlanOptions } from "../../core/ops/plan.js";
import { stopProgress } from "./progress.js";
import { printable, printNote } from "./terminal.js";

const OTHER_LINK_NAMES: readonly string[] = [".github/copilot-instructions.md", ".cursorrules"];

/** Ctrl-C is not a "no": a script that waits for this command must stop too. */
async function ask<T>(prompt: (library: typeof import("@clack/prompts")) => Promise<T>): Promise<Exclude<T, symbol>> {
  stopProgress();
  const library = await import("@clack/prompts");
  const answer = await prompt(library);
  if (library.isCancel(answer)) throw new ContextsError("cancelled", "cancelled; nothing was changed");
  return answer as Exclude<T, symbol>;
}

/** Shows what would happen, and asks whether to do it. */
export function confirmWith(preview: readonly string[], message: string, initialValue = true): Promise<boolean> {
  stopProgress();
  printNote(preview);
  return ask(({ confirm }) => confirm({ message, initialValue, output: process.stderr }));
}

function pick(message: string, values: readonly string[], [...initialValues]: readonly string[]): Promise<string[]> {
  const options = values.map((value) => ({ value, label: printable(value) }));
  return ask(({ multiselect }) =>
    multiselect({ message, options, initialValues, maxItems: 15, output: process.stderr }),
  );
}

export interface PickerOption {
  readonly value: string;
  readonly label: string;
  readonly hint?: string;
  /** Text that a search finds it by, beside its label. */
  readonly keywords?: string;
  readonly disabled?: boolean;
}

/** At least one must be chosen. */
export function searchAndPick(
  message: string,
  choices: readonly PickerOption[],
  initialValues: string[],
): Promise<string[]> {
  const texts = new Map(
    choices.map(({ value, label, keywords = "" }) => [value, `${label} ${keywords}`.toLowerCase()]),
  );
  const options = choices.map(({ value, label, hint = "", disabled }) => ({
    value,
    label: printable(label),
    hint: printable(hint),
    disabled,
  }));
  const filter = (search: string, { value }: { value: string }): boolean =>
    texts.get(value)?.includes(search.toLowerCase()) === true;
  return ask(({ autocompleteMultiselect }) =>
    autocompleteMultiselect({
      message,
      options,
      initialValues,
      filter,
      required: true,
      maxItems: 15,
      output: process.stderr,
    }),
  );
}

export async function askForChoices({ targets, linkAs }: Choices): Promise<Choices> {
  const names = [...new Set([...DEFAULT_LINK_NAMES, ...(linkAs ?? []), ...OTHER_LINK_NAMES])];
  return {
    targets: targets && (await pick("Which folders get context?", targets, targets)),
    linkAs: linkAs && (await pick("Under which names?", names, linkAs)),
  };
}

export function askForStack(side: string, stacks: readonly { id: string; title: string }[]): Promise<string> {
  const options = stacks.map(({ id, title }) => ({ value: id, label: title }));
  return ask(({ select }) => select({ message: `Which ${side}?`, options, output: process.stderr }));
}

/** Enter alone takes the recommended answer. */
export function plannerAsker(signal: AbortSignal): NonNullable<PlanOptions["ask"]> {
  return ({ question, recommendedAnswer }) => {
    const message = printable(recommendedAnswer ? `${question}\nRecommended: ${recommendedAnswer}` : question);
    const placeholder = recommendedAnswer ? "Enter takes that, or type your own" : "Enter leaves it for later";
    const defaultValue = printable(recommendedAnswer ?? "");
    return ask(({ text }) => text({ message, placeholder, defaultValue, signal, output: process.stderr }));
  };
}
