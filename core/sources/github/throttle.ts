/** A client for long use, which keeps to what GitHub asks of one: its rate limits, and a second between writes. */
import { setTimeout } from "node:timers/promises";
import { ContextsError } from "../../base/error.js";
import { type GitHubClient, REQUEST_TIMEOUT_MS } from "./client.js";

type Headers = Readonly<Record<string, string | number | undefined>>;

interface RequestFailure extends Error {
  readonly status?: number;
  readonly response?: { readonly headers: Headers };
}

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface ThrottleOptions {
  /** Changed in place, so that the caller can keep it across restarts. In milliseconds since 1970. */
  readonly limit: { notBefore?: number };
  readonly signal?: AbortSignal;
  readonly clock?: Clock;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const RETRIES = 3;
/** A longer wait is left to the caller, which can save its state first. */
const LONGEST_WAIT = 2 * MINUTE;

const HINTS: Readonly<Record<number, string>> = {
  401: "the token is wrong or has expired",
  403: "use a classic token with the `repo` scope, of an account that has write access",
  404: "check the name, and that the token's account has access",
};

/** GitHub's own answer, for an error that a throttled client threw. */
export const errorResponseOf = (error: unknown): Partial<RequestFailure> =>
  ((error as Error).cause ?? {}) as RequestFailure;

/** `undefined` if GitHub answers with one of these codes. */
export function unlessStatus<T>(statuses: readonly number[], call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (statuses.includes(errorResponseOf(error).status ?? 0)) return undefined;
    throw error;
  });
}

/** How long the headers forbid any request. The reset is on GitHub's clock, which ours may not match. */
function waitIn(headers: Headers, now: number): number | undefined {
  const isSpent = `${headers["x-ratelimit-remaining"]}` === "0";
  const reset = Number(headers["x-ratelimit-reset"]) * SECOND - (Date.parse(`${headers.date}`) || now) + SECOND;
  const waits = [Number(headers["retry-after"]) * SECOND, isSpent ? reset : Number.NaN].filter(Number.isFinite);
  return waits.length > 0 ? Math.max(...waits) : undefined;
}

function isRateLimit({ status, message = "", response }: Partial<RequestFailure>): boolean {
  const asksToWait = waitIn(response?.headers ?? {}, 0) !== undefined;
  return status === 429 || (status === 403 && (asksToWait || /rate limit/i.test(message)));
}

/** Whether GitHub would refuse the same request again, as it does a comment on a locked issue. */
export function isPermanentFailure(error: unknown): boolean {
  const failure = errorResponseOf(error);
  return [403, 422].includes(failure.status ?? 0) && !isRateLimit(failure);
}

/** Its requests must be made one at a time. They throw `ContextsError`. */
export function throttled(client: GitHubClient, { limit, signal, ...rest }: ThrottleOptions): GitHubClient {
  const { clock = { now: Date.now, sleep: (ms) => setTimeout(ms, undefined, { signal }) } satisfies Clock } = rest;
  let nextWrite = 0;

  async function waitForLimit(isWrite: boolean): Promise<void> {
    const wait = Math.max(limit.notBefore ?? 0, isWrite ? nextWrite : 0) - clock.now();
    if (wait > LONGEST_WAIT) {
      const until = new Date(clock.now() + wait).toISOString();
      throw new ContextsError("unreachable", `GitHub's rate limit allows no request until ${until}`, {
        hint: "nothing is lost; the work goes on after that",
      });
    }
    if (wait > 0) await clock.sleep(wait);
    limit.notBefore = undefined;
  }

  async function hook(send: GitHubClient, options: Parameters<GitHubClient["endpoint"]["parse"]>[0]): Promise<unknown> {
    const { method, url } = client.endpoint.parse(options);
    for (let attempt = 0; ; attempt++) {
      await waitForLimit(method !== "GET");
      const deadline = AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(signal ? [signal] : [])]);
      const answer = await send({ ...options, url: options.url as string, request: { signal: deadline } }).catch(
        (failure: RequestFailure) => failure,
      );
      if (method !== "GET") nextWrite = clock.now() + SECOND;
      const isRefused = answer instanceof Error;
      const { status = 500 } = answer;
      const asked = waitIn((isRefused ? answer.response?.headers : answer.headers) ?? {}, clock.now());
      const isLimited = isRefused && isRateLimit(answer);
      const wait = asked ?? (isLimited ? MINUTE * 2 ** attempt : status >= 500 ? SECOND * 2 ** attempt : undefined);
      if (wait !== undefined) limit.notBefore = clock.now() + wait;
      if (!isRefused) return answer;
      signal?.throwIfAborted();
      // A POST that failed on GitHub's side may have been carried out.
      if (attempt < RETRIES && (isLimited || (status >= 500 && method !== "POST"))) continue;
      const said = answer.response ? `${status} ${answer.message.slice(0, 200)}` : answer.message;
      throw new ContextsError("unreachable", `GitHub failed \`${method} ${new URL(url).pathname}\`: ${said}`, {
        hint: (isLimited ? undefined : HINTS[status]) ?? "nothing is lost; it is tried again at the next poll",
        cause: answer,
      });
    }
  }
  return client.defaults({ request: { hook } });
}
