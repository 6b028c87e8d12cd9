import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Envelope } from "../../../schema/generated/output.js";
import type { About } from "../about.js";
import type { ApiRoute } from "../route.js";
import type { ROUTES } from "../routes.js";
import { currentLocation, type Params, toQuery } from "./location.js";
import { storedToken } from "./token.js";

type Api = typeof ROUTES & { about: ApiRoute<"GET", Record<string, never>, About> };
type Named<Method> = { [Name in keyof Api]: Api[Name]["method"] extends Method ? Name : never }[keyof Api];
type Input<Name extends keyof Api> = Parameters<Api[Name]["run"]>[0];
export type ApiResult<Name extends keyof Api> = Awaited<ReturnType<Api[Name]["run"]>>;

export type ApiFailure = NonNullable<Envelope["error"]>;

/** Neither key is there while the answer is on its way. */
export interface ApiResponse<T> {
  readonly data?: T;
  readonly error?: ApiFailure;
}

const UNREACHABLE: ApiFailure = {
  code: "unreachable",
  message: "the dashboard is not running",
  hint: "start it with `contexts dashboard`, and open the address that it prints",
};

const REFRESH = "refresh";

function addressOf(name: string, query: Params = {}): string {
  return `/api/${name}${toQuery({ repo: currentLocation().params.repo, ...query })}`;
}

async function request<T>(address: string, init: RequestInit): Promise<ApiResponse<T>> {
  try {
    const response = await fetch(address, { ...init, headers: { Authorization: `Bearer ${storedToken()}` } });
    const body = await response.json();
    return response.ok ? { data: body } : { error: body.error };
  } catch {
    return { error: UNREACHABLE };
  }
}

/** Makes every `useApi` on the page fetch again. */
export function refresh(): void {
  dispatchEvent(new Event(REFRESH));
}

export async function post<Name extends Named<"POST">>(
  name: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<ApiResponse<ApiResult<Name>>> {
  const answer = await request<ApiResult<Name>>(addressOf(name), {
    method: "POST",
    body: JSON.stringify(input),
    signal,
  });
  refresh();
  return answer;
}

/**
 * Reads a route: now, on `refresh`, and `everyMs` after each answer. The last answer stays until the next is in.
 * Without an input it asks nothing.
 */
export function useApi<Name extends Named<"GET">>(
  name: Name,
  input: Input<Name> | undefined,
  everyMs?: number,
): ApiResponse<ApiResult<Name>> {
  const address = input && addressOf(name, input);
  const [last, setLast] = useState<{ address: string; answer: ApiResponse<ApiResult<Name>> }>();
  const [round, setRound] = useState(0);
  const again = (): void => setRound((count) => count + 1);
  useEffect(() => {
    addEventListener(REFRESH, again);
    return () => removeEventListener(REFRESH, again);
  }, []);
  useLayoutEffect(() => {
    if (!address) return undefined;
    const controller = new AbortController();
    let timer: number | undefined;
    void request<ApiResult<Name>>(address, { signal: controller.signal }).then((answer) => {
      if (controller.signal.aborted) return;
      setLast({ address, answer });
      if (everyMs !== undefined) timer = window.setTimeout(again, everyMs);
    });
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [address, round, everyMs]);
  return last && last.address === address ? last.answer : {};
}
