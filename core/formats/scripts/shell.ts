/** Reads shell text far enough to tell its commands and their words. Control flow is ignored: all of them may run. */

/** Stands for an expansion whose value is not known. */
export const UNKNOWN_VALUE = "\uFFFC";

/** A `$(…)` or a pair of backticks that holds no other. */
const INNERMOST = /\$\(([^()]*)\)|`([^`]*)`/;
/** A file's text that is run as code, as in `eval "$(cat file)"` or `sh -c "$(< file)"`. */
const FILE_AS_CODE = /(?<=(?:\beval|sh\s+-\w*c)\s+"?(?:\$\(|`)\s*)(?:cat\s|<)/g;
const TOKEN = /#.*|\d*>[>&|]?[ \t]*[^\s;&|()]*|[;&|\n()]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()<>])+/g;
const KEYWORDS = ["if", "then", "elif", "else", "while", "until", "do", "!", "{"];

const unquote = (word: string): string =>
  word.replaceAll(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\([^\w.])/g, (_, double?: string, single?: string, escaped = "") =>
    double === undefined ? (single ?? escaped) : double.replaceAll(/\\(["$\\])/g, "$1"),
  );

/** The simple commands, each as its words. A file that is redirected to a command's input is one of its words. */
export function parseShellCommands(text: string): string[][] {
  let rest = text
    .replaceAll(/\\\r?\n/g, " ")
    .replaceAll(/^\s*#.*/gm, "")
    .replaceAll(FILE_AS_CODE, "source ");
  const substitutions: string[] = [];
  for (let found = INNERMOST.exec(rest); found; found = INNERMOST.exec(rest)) {
    substitutions.push(found[1] ?? found[2] ?? "");
    rest = rest.replace(INNERMOST, UNKNOWN_VALUE);
  }
  const commands: string[][] = [];
  let words: string[] = [];
  for (const token of [rest, ...substitutions].flatMap((part) => [...(part.match(TOKEN) ?? []), ";"])) {
    if (/^[;&|\n()]$/.test(token)) {
      if (words.length > 0) commands.push(words);
      words = [];
    } else if (!/^(?:#|\d*>)/.test(token) && (words.length > 0 || !KEYWORDS.includes(token))) {
      words.push(unquote(token));
    }
  }
  return commands;
}

/** Puts in the variables that are known, else their defaults, else `UNKNOWN_VALUE`. */
export function expandVariables(word: string, variables: ReadonlyMap<string, string>): string {
  return word.replaceAll(
    /\$(?:(\w+|[@*])|\{(\w+)(?::?[-=]([^}]*)|[^}]*)\})/g,
    (_, bare?: string, braced = "", fallback?: string) => variables.get(bare ?? braced) ?? fallback ?? UNKNOWN_VALUE,
  );
}
