import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { navigate } from "../location.js";

export interface ListProps<T> {
  readonly label: string;
  readonly items: readonly T[];
  readonly chosen: T | undefined;
  /** The address at which an item is the chosen one. */
  readonly linkOf: (item: T) => string;
  /** In pixels, the same for every row. */
  readonly rowHeight?: number;
  readonly children: (item: T) => ComponentChildren;
}

const PAGE = 10;

/** One tab stop, in which the arrows choose. Only the rows in sight exist, so its length costs nothing. */
export function List<T>({ label, items, chosen, linkOf, rowHeight = 32, children }: ListProps<T>): VNode {
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const [scrolled, setScrolled] = useState(0);
  const at = chosen === undefined ? -1 : items.indexOf(chosen);
  useLayoutEffect(() => {
    const list = box.current;
    if (!list || at < 0) return;
    list.scrollTop = Math.min(at * rowHeight, Math.max(list.scrollTop, (at + 1) * rowHeight - list.clientHeight));
  }, [at, rowHeight]);

  function onKeyDown(event: KeyboardEvent): void {
    const last = items.length - 1;
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + PAGE, PageUp: at - PAGE, Home: 0, End: last };
    const to = ({ ...moves, Enter: at } as Record<string, number>)[event.key];
    const item = to === undefined ? undefined : items[Math.max(0, Math.min(last, to))];
    if (item === undefined) return;
    event.preventDefault();
    navigate(linkOf(item), event.key === "Enter" ? "push" : "replace");
  }

  const first = Math.max(0, Math.min(items.length, Math.floor(scrolled / rowHeight)) - PAGE);
  const rows = items.slice(first, first + Math.ceil(Math.max(screen.height, innerHeight) / rowHeight) + 2 * PAGE);
  return (
    <div
      ref={box}
      class="list"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={at < 0 ? undefined : `${id}-${at}`}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}
    >
      <div style={{ height: `${items.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {rows.map((item, index) => (
          <div
            key={first + index}
            id={`${id}-${first + index}`}
            role="option"
            aria-selected={item === chosen}
            aria-posinset={first + index + 1}
            aria-setsize={items.length}
            style={{ height: `${rowHeight}px` }}
            onClick={() => navigate(linkOf(item))}
          >
            {children(item)}
          </div>
        ))}
      </div>
    </div>
  );
}
