/** The page's state is kept in the hash, as `#/view?name=value`, so that back, forward and reload keep it. */

import { useLayoutEffect, useState } from "preact/hooks";
import type { About } from "../about.js";

export type Params = Readonly<Record<string, string | undefined>>;

export interface PageLocation {
  readonly view: string;
  readonly params: Params;
}

export interface ViewProps {
  readonly params: Params;
  readonly about: About;
}

export function currentLocation(): PageLocation {
  const [, view = "", query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function toQuery(params: Params): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given).toString().replaceAll("%2F", "/")}` : "";
}

/** The address of a view, in the repo that is open. */
export function linkTo(view: string, params: Params = {}): string {
  return `#/${view}${toQuery({ repo: currentLocation().params.repo, ...params })}`;
}

/** The present address with some parameters changed. */
export function linkWith(changes: Params): string {
  const { view, params } = currentLocation();
  return linkTo(view, { ...params, ...changes });
}

/** `replace` is for steps too small to go back to, such as a key press. */
export function navigate(link: string, how: "push" | "replace" = "push"): void {
  history[`${how}State`](null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useLocation(): PageLocation {
  const [current, setCurrent] = useState(currentLocation);
  useLayoutEffect(() => {
    const update = (): void => setCurrent(currentLocation());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return current;
}
