/** Where the map puts things. A folder opens only while its nodes stay large enough to read. */
import { hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { TreeBranch, TreeItem } from "./forest.js";

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Tile extends Box {
  readonly entry: TreeItem;
  /** Whether it stands for all that lies below its node too. */
  readonly isClosed: boolean;
}

export interface Tiling {
  readonly tiles: Tile[];
  /** The folders that are open, outer ones first. */
  readonly frames: (Box & { readonly branch: TreeBranch })[];
}

const GAP = 3;
const HEADING = 22;
/** In square pixels, what the parts of an open folder get on average. */
const LEGIBLE = 3000;
const NARROWEST = 84;

interface Part {
  readonly branch: TreeBranch;
  /** The folder's own `NODE.md`. */
  readonly isOwn?: boolean;
  readonly children?: readonly Part[];
}

function divide(folder: TreeBranch, { x, y, width, height }: Box): [Part, Box][] {
  const children = [
    ...(folder.node ? [{ branch: folder, isOwn: true }] : []),
    ...folder.children.map((branch) => ({ branch })),
  ];
  const parts = hierarchy<Part>({ branch: folder, children })
    .sum((part) => (part.children ? 0 : ((part.isOwn ? part.branch.node : part.branch)?.tokens ?? 0)))
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  // Labels run sideways, so tiles are laid out on a narrower map and then stretched.
  const stretch = 1.5;
  const layOut = treemap<Part>()
    .tile(treemapSquarify.ratio(1))
    .size([(width + GAP) / stretch, height + GAP]);
  return layOut(parts)
    .leaves()
    .map(({ data, x0, x1, y0, y1 }) => {
      const [left, top] = [Math.round(x0 * stretch), Math.round(y0)];
      const [across, down] = [Math.round(x1 * stretch) - left - GAP, Math.round(y1) - top - GAP];
      return [data, { x: x + left, y: y + top, width: Math.max(1, across), height: Math.max(1, down) }];
    });
}

export function tile(top: TreeBranch, width: number, height: number): Tiling {
  const tiling: Tiling = { tiles: [], frames: [] };
  function fill(folder: TreeBranch, area: Box): void {
    for (const [{ branch, isOwn }, box] of divide(folder, area)) {
      const isFolder = !isOwn && branch.children.length > 0;
      const inner = {
        x: box.x + GAP + 1,
        y: box.y + HEADING,
        width: box.width - 2 * (GAP + 1),
        height: box.height - HEADING - GAP - 1,
      };
      const isLegible = inner.width * inner.height >= LEGIBLE * (branch.children.length + 1);
      if (isFolder && isLegible && inner.width >= NARROWEST) {
        tiling.frames.push({ ...box, branch });
        fill(branch, inner);
      } else {
        tiling.tiles.push({ ...box, entry: branch as TreeItem, isClosed: isFolder });
      }
    }
  }
  if (width > 0 && height > 0) fill(top, { x: 0, y: 0, width, height });
  return tiling;
}

export function centreOf({ x, y, width, height }: Box): [x: number, y: number] {
  return [x + width / 2, y + height / 2];
}

/** The nearest tile that lies wholly in a direction, preferring one straight ahead. */
export function neighbour(tiles: readonly Tile[], from: Tile, [dx, dy]: readonly [number, number]): Tile | undefined {
  const [fromX, fromY] = centreOf(from);
  const distances = tiles.flatMap((other) => {
    const [x, y] = centreOf(other);
    const gapX = Math.abs(x - fromX) - (from.width + other.width) / 2;
    const gapY = Math.abs(y - fromY) - (from.height + other.height) / 2;
    const [ahead, aside, offCentre] = dx === 0 ? [gapY, gapX, x - fromX] : [gapX, gapY, y - fromY];
    const isThatWay = (x - fromX) * dx + (y - fromY) * dy > 0 && ahead >= 0;
    return isThatWay ? { other, distance: ahead + 10 * Math.max(0, aside) + Math.abs(offCentre) / 20 } : [];
  });
  return distances.sort((a, b) => a.distance - b.distance)[0]?.other;
}
