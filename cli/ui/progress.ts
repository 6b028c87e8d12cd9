import type { Spinner } from "nanospinner";
import type { Progress } from "../../core/base/session.js";
import { paint, printable, printNote } from "./terminal.js";

const LINE_INTERVAL_MS = 2000;

let spinner: Spinner | undefined;
let wanted: string | undefined;

/** This spinner leaves the keyboard alone, so that git and ssh can still ask for a password. */
async function spin(text: string): Promise<void> {
  wanted = text;
  const { createSpinner } = await import("nanospinner");
  if (wanted !== text) return;
  spinner = spinner?.update({ text }) ?? createSpinner(text, { stream: process.stderr }).start();
}

export function stopProgress(): void {
  wanted = undefined;
  spinner?.stop();
  spinner = undefined;
}

/** Leaves the spinner's words as a plain line, so that a slow fetch is not a blank screen. */
function pauseProgress(): void {
  const text = wanted;
  stopProgress();
  printNote(text ?? "");
}

export function showProgress(verbose: boolean, interactive: boolean): (progress: Progress) => void {
  let mayBePrompting = false;
  let lastLine = Date.now();
  /** A spinner would draw over a prompt of git's in another repo, and a log wants few lines. */
  function showCount(text: string): void {
    if (interactive && !verbose && !mayBePrompting) return void spin(printable(text));
    if (!verbose && Date.now() - lastLine < LINE_INTERVAL_MS) return;
    lastLine = Date.now();
    printNote(text);
  }
  return (progress) => {
    if (progress.kind === "project") return showCount(`[${progress.done}/${progress.total}] ${progress.path}`);
    mayBePrompting ||= progress.kind === "prompting";
    if (progress.kind === "prompting") return pauseProgress();
    if (progress.kind === "step") {
      stopProgress();
      return printNote(progress.message);
    }
    if (progress.kind === "detail") return printNote(verbose ? paint("dim", progress.message) : "");
    const text = progress.kind === "fetching" ? `Fetching ${progress.url}` : "Waiting for another run in this project";
    if (interactive && !verbose) void spin(printable(text));
    else if (verbose || progress.kind === "waiting") printNote(text);
  };
}
