import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { visible } from "../../hidden.js";
import { linkWith, navigate } from "../../location.js";
import { counted, formatCompact } from "../../ui/format.js";
import {
  branchesTo,
  type Forest,
  ownerStyle,
  ownersLabel,
  sharesOf,
  softLinksOf,
  type TreeBranch,
  type TreeItem,
} from "./forest.js";
import { type Box, centreOf, neighbour, type Tile, tile } from "./tiling.js";

interface MapProps {
  readonly forest: Forest;
  /** The folder that fills the map. */
  readonly top: TreeBranch;
  readonly chosen: TreeItem | undefined;
  /** The nodes that pass the filters, if any is set. */
  readonly matches: readonly TreeItem[] | undefined;
}

const ARROWS: Readonly<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function positionStyle({ x, y, width, height }: Box): Record<string, string> {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

function Link({ from, to, kind }: { from: Box; to: Box; kind: "to" | "from" }): VNode {
  const [[x1, y1], [x2, y2]] = [centreOf(from), centreOf(to)];
  const bend = [(x1 + x2) / 2 + (y2 - y1) / 6, (y1 + y2) / 2 - (x2 - x1) / 6];
  return (
    <g class={kind}>
      <path d={`M${x1},${y1} Q${bend.join()} ${x2},${y2}`} />
      <circle cx={x2} cy={y2} r="3.5" />
    </g>
  );
}

function Label({ entry, isClosed, width, height }: Tile): VNode | null {
  if (width < 44 || height < 20) return null;
  const { title, node, tokens, nodes, children } = entry;
  const size = isClosed ? `${counted(nodes, "node")} · ${formatCompact(tokens)}` : formatCompact(node.tokens);
  return (
    <>
      <b>{!isClosed && children.length > 0 ? "NODE.md" : title}</b>
      {height >= 38 && <span>{ownersLabel(node)}</span>}
      {height >= 56 && <span class="size">{size}</span>}
    </>
  );
}

function OwnerShares({ forest, branch }: { forest: Forest; branch: TreeBranch }): VNode {
  return (
    <div class="mix">
      {sharesOf(branch).map(({ owner, tokens }) => (
        <div key={owner} style={{ flexGrow: tokens, ...ownerStyle(forest, [owner]) }} />
      ))}
    </div>
  );
}

export function TreeMap({ forest, top, chosen, matches }: MapProps): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const measure = (): void => setSize([element.clientWidth, element.clientHeight]);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  const { tiles, frames } = useMemo(() => tile(top, width, height), [top, width, height]);
  const byBranch = new Map<TreeBranch, Tile>(tiles.map((one) => [one.entry, one]));
  /** A node's own tile, or that of the closed folder around it. */
  const tileOf = (branch: TreeBranch | undefined): Tile | undefined =>
    branch && (byBranch.get(branch) ?? tileOf(branch.parent));
  const current = tileOf(chosen);
  const matchingTiles = matches && new Set(matches.map(tileOf));
  const links = chosen && softLinksOf(forest, chosen);
  const linkedTiles = (kind: "to" | "from"): Tile[] =>
    [...new Set(links?.[kind].flatMap((item) => tileOf(item) ?? []))].filter((one) => one !== current);

  function onKeyDown(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    const next = arrow && (current ? neighbour(tiles, current, arrow) : tiles[0]);
    if (arrow) event.preventDefault();
    if (next) navigate(linkWith({ node: next.entry.id, in: top.id }), "replace");
    const deeper = branchesTo(current?.entry).find(({ parent, children }) => parent === top && children.length > 0);
    if (event.key === "Enter" && deeper) navigate(linkWith({ in: deeper.id }));
    if (event.key === "Escape" && top.parent) navigate(linkWith({ in: top.parent.id }));
  }

  return (
    <div
      ref={box}
      class="map"
      role="listbox"
      tabIndex={0}
      aria-label="Map of nodes. Arrows move, Enter zooms in, Escape zooms out."
      aria-activedescendant={current && `tile-${tiles.indexOf(current)}`}
      onKeyDown={onKeyDown}
    >
      {frames.map((frame) => (
        <div
          key={frame.branch.id}
          class="frame"
          style={positionStyle(frame)}
          aria-hidden
          onClick={() => navigate(linkWith({ in: frame.branch.id, node: frame.branch.id }))}
        >
          <span class="clip">{frame.branch.title}</span>
          <span class="muted">{formatCompact(frame.branch.tokens)}</span>
        </div>
      ))}
      {tiles.map((one, index) => {
        const { entry, isClosed } = one;
        const { id, title, node } = entry;
        const name = visible(
          `${title}, ${ownersLabel(node)}, ${counted(isClosed ? entry.tokens : node.tokens, "token")}`,
        );
        return (
          <div
            key={id}
            id={`tile-${index}`}
            role="option"
            class={`tile ${isClosed ? "closed" : ""} ${matchingTiles && !matchingTiles.has(one) ? "dim" : ""}`}
            style={{ ...positionStyle(one), ...ownerStyle(forest, node.owners) }}
            title={name}
            aria-selected={one === current}
            onClick={() => navigate(linkWith({ node: id, in: isClosed ? id : top.id }))}
          >
            <Label {...one} />
            {isClosed && <OwnerShares forest={forest} branch={entry} />}
          </div>
        );
      })}
      <svg aria-hidden>
        {current &&
          (["to", "from"] as const).flatMap((kind) =>
            linkedTiles(kind).map((to) => <Link key={kind + to.entry.id} from={current} to={to} kind={kind} />),
          )}
      </svg>
    </div>
  );
}
