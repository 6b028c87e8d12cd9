import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { refresh, useApi } from "./api.js";
import { visible } from "./hidden.js";
import { linkTo, navigate, useLocation } from "./location.js";
import { Loaded } from "./ui/feedback.js";
import { VIEWS } from "./views.js";

function onShortcut(event: KeyboardEvent): void {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = VIEWS[Number(event.key) - 1];
  const search = event.key === "/" && document.querySelector<HTMLInputElement>("input[type=search]");
  if (view) navigate(linkTo(view.id));
  if (search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
}

export function AppShell(): VNode {
  const { view, params } = useLocation();
  const { repo } = params;
  const about = useApi("about", {});
  const main = useRef<HTMLElement>(null);
  const shown = VIEWS.find(({ id }) => id === (view || about.data?.home)) ?? VIEWS[0];
  // The list of views never changes, so their hooks run in a fixed order.
  const counts = VIEWS.map(({ useWaiting }) => useWaiting?.() ?? 0);
  const waiting = counts.reduce((sum, count) => sum + count, 0);
  const name = about.data?.name;
  useEffect(() => {
    document.title = visible(`${waiting > 0 ? `(${waiting}) ` : ""}${shown.title} · ${repo ?? name ?? "contexts"}`);
  }, [waiting, shown, repo, name]);
  useLayoutEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  return (
    <>
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <header class="app-header">
        <div class="breadcrumb">
          <a href="#/">
            <img src="/assets/icon.svg" alt="" width="18" height="18" />
            <span class="clip">{name ?? "contexts"}</span>
          </a>
          {repo !== undefined && <span class="clip repo">{repo}</span>}
        </div>
        <nav aria-label="Views">
          {VIEWS.map(({ id, title }, index) => (
            <a key={id} href={linkTo(id)} aria-current={id === shown.id && "page"} aria-keyshortcuts={`${index + 1}`}>
              {title}
              {counts[index] ? <span class="count">{counts[index]}</span> : null}
            </a>
          ))}
        </nav>
        <button type="button" class="button quiet" onClick={refresh}>
          Refresh
        </button>
      </header>
      <main ref={main} tabIndex={-1} aria-label={shown.title}>
        <Loaded answer={about}>{(known) => <shown.Component key={repo} params={params} about={known} />}</Loaded>
      </main>
    </>
  );
}
