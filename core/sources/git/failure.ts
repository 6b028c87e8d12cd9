/** Turns what git, ssh and HTTP clients say about a failed contact into an error with a way forward. */
import { ContextsError } from "../../base/error.js";
import type { Remote } from "./backend.js";

const DENIED =
  /authentication failed|could not read (?:username|password)|permission denied \(|access denied|error: 40[13]/i;

const KNOWN_CAUSES: readonly (readonly [symptom: RegExp, hint: string])[] = [
  [DENIED, "check the URL, and give git access through a credential helper or an SSH key"],
  [/host key verification failed/i, "connect once with `ssh` to check and accept the host's key"],
  [
    /repository.*not found|not appear to be a git repository|error: 404/i,
    "check the URL; a private repository looks absent to those without access",
  ],
  [
    /could not resolve|connect to|connection (?:refused|reset)|timed out|too slow|ECONN|ENOTFOUND|EAI_AGAIN/i,
    "check the network, or use `--offline` to work from the store",
  ],
  [/error: 5\d\d|HTTP 5\d\d/i, "the server is at fault: try again later, or use `--offline` to work from the store"],
];

/** Some servers also hang up on a request that they do not support, so another way of asking may still work. */
const BROKE_OFF =
  /early EOF|unexpected disconnect|transfer closed|still expected|bytes of pkt-line data|^aborted|socket hang up/im;

export function wasDenied(output: string): boolean {
  return DENIED.test(output);
}

/** Whether asking the same remote in another way is pointless. */
export function isRemoteUnreachable(output: string): boolean {
  return KNOWN_CAUSES.some(([symptom]) => symptom.test(output));
}

export function unreachable({ url }: Remote, output: string): ContextsError {
  const known = KNOWN_CAUSES.find(([symptom]) => symptom.test(output))?.[1];
  if (!known && BROKE_OFF.test(output)) {
    return new ContextsError("unreachable", `the transfer from \`${url}\` broke off: ${causeIn(output)}`, {
      hint: "run the command again; if it keeps happening, check the network and any proxy",
    });
  }
  const hint = known ?? "check that `git clone` can fetch it";
  return new ContextsError("unreachable", `cannot reach \`${url}\`: ${causeIn(output)}`, { hint });
}

const BOILERPLATE =
  /^(?:$|warning:|hint:|Please make sure you have|and the repository exists|Could not read from remote)/i;

/** The server writes some of this text, and `insteadOf` may have put a token into the URLs that it quotes. */
export function causeIn(output: string): string {
  const lines = output
    .replace(/(https?:\/\/)[^/\s]*@/gi, "$1")
    .split(/[\r\n]/)
    .map((line) => line.replace(/^(?:fatal|error): |\p{Cc}/gu, "").trim())
    .filter((line) => !BOILERPLATE.test(line));
  return [...new Set(lines)].slice(0, 4).join("; ") || "git gave no reason";
}
