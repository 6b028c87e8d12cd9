/**
 * What each shell is given. A script knows no command: on TAB it passes the line to `completion <shell> --line`, and
 * reads `files`, `folders` or `words`, and then one candidate a line. It evaluates neither the line nor the answer.
 */
import type { Completion } from "./candidates.js";
import type { CommandLine, Quote } from "./line.js";

export interface Shell {
  readonly script: string;
  /** A candidate for the script, or `undefined` to leave it out. `flagPrefix` is the `--flag=` before a value. */
  spell(candidate: Completion, line: CommandLine, flagPrefix: string): string | undefined;
}

const BASH_ESCAPES: Readonly<Record<Quote, (text: string) => string>> = {
  "": (text) => text.replaceAll(/[^\w./:=@+,\P{ASCII}-]/gu, "\\$&"),
  "'": (text) => text.replaceAll("'", "'\\''"),
  '"': (text) => text.replaceAll(/["$\\`]/g, "\\$&").replaceAll("!", '"\\!"'),
};

/** Bash neither filters nor quotes, and breaks words at `=` and `:`. So it gets only what is still to be typed. */
const bash: Shell = {
  script: `_contexts() {
  local kind rest
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r rest; do COMPREPLY+=("$2$rest"); done
  } < <(command contexts completion bash --line="\${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  case $kind in
    files) ;;
    folders) compopt +o default -o dirnames 2>/dev/null ;;
    *) compopt +o default 2>/dev/null ;;
  esac
  return 0
}
complete -o default -F _contexts contexts`,
  spell({ word }, { typed, quote }, flagPrefix) {
    const whole = flagPrefix + word;
    return whole.startsWith(typed) ? BASH_ESCAPES[quote](whole.slice(typed.length)) : undefined;
  },
};

const zsh: Shell = {
  script: `#compdef contexts
_contexts() {
  local -a candidates
  candidates=("\${(@f)$(command contexts completion zsh --line="\${(j: :)words[1,CURRENT-1]} $words[CURRENT]" 2>/dev/null)}")
  compset -P '--[^=]#='
  case $candidates[1] in
    files) _files ;;
    folders) _files -/ ;;
    *) shift candidates; _describe contexts candidates ;;
  esac
}
if [[ $funcstack[1] == _contexts ]]; then _contexts "$@"; else compdef _contexts contexts; fi`,
  spell: ({ word, about }) => word.replaceAll(/[\\:]/g, "\\$&") + (about ? `:${about}` : ""),
};

const fish: Shell = {
  script: `function __contexts_complete
    set -l answer (command contexts completion fish --line=(commandline -cp | string collect) 2>/dev/null)
    set -l word (commandline -ct)
    switch "$answer[1]"
        case files
            complete -C "__contexts_has_no_completion $word"
        case folders
            __fish_complete_directories "$word" ""
        case words
            string join -- \\n $answer[2..]
    end
end
complete -c contexts -e
complete -c contexts -f -a "(__contexts_complete)"`,
  spell: ({ word, about }, _, flagPrefix) => flagPrefix + word + (about ? `\t${about}` : ""),
};

export const SHELLS = { bash, zsh, fish } as const;

export const SHELL_NAMES = Object.keys(SHELLS) as (keyof typeof SHELLS)[];
