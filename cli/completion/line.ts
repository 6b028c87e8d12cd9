/** A command line that ends at the cursor, split as a shell would split it. Nothing in it is expanded or run. */

export type Quote = "" | "'" | '"';

export interface CommandLine {
  /** The finished words, without their quotes. */
  readonly words: readonly string[];
  /** The word at the cursor, as far as it is typed. */
  readonly typed: string;
  /** The quote that is open there. */
  readonly quote: Quote;
}

const PIECE = /(?<gap>(?:\s|\\\n)+)|'(?<single>[^']*)(?<end>'?)|"(?<double>(?:\\.|[^"])*)(?<close>"?)|\\?(?<plain>.)/gs;

export function splitLine(text: string): CommandLine {
  const words: string[] = [];
  let typed = "";
  let quote: Quote = "";
  for (const { groups = {} } of text.trimStart().matchAll(PIECE)) {
    const { gap, single, end, double, close, plain } = groups;
    if (gap) words.push(typed);
    typed = gap ? "" : typed + (single ?? plain ?? double?.replaceAll(/\\(["$\\`])/g, "$1"));
    quote = end === "" ? "'" : close === "" ? '"' : "";
  }
  return { words, typed, quote };
}
