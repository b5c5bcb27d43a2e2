// Joins two tiles wherever the ground on both sides of their seam is within a step, cell by cell.

import { CORNER_X, CORNER_Z } from "../grid.ts";
import { MAX_CORNERS, type NavTile, SEAM_STRIDE } from "../tile.ts";
import type { LiveTile } from "./polygon.ts";

/** A stretch of a seam, in cells, that leads from one polygon into another. */
interface Crossing {
  from: number;
  to: number;
  start: number;
  end: number;
}

/** Gives the polygons of `tile` their portals into the tile on one side. `climb` is in cells. */
export function joinSeam(tile: LiveTile, other: LiveTile, side: number, climb: number): void {
  const { data, settings: { tileSize, cellSize } } = tile;
  const runsAlongX = (side & 1) === 1;
  for (const { from, to, start, end } of crossingsOf(data, other.data, side, climb)) {
    const polygon = tile.polygons[from];
    const edge = edgeOnSide(data, from, polygon.cornerCount, side, tileSize);
    if (edge < 0) continue;
    const ends: number[] = [];
    // Counter-clockwise, the edges on the +x and -z sides run toward lower coordinates.
    for (const cells of side < 2 ? [end, start] : [start, end]) {
      const x = runsAlongX ? (data.x * tileSize + cells) * cellSize : polygon.points[3 * edge];
      const z = runsAlongX ? polygon.points[3 * edge + 2] : (data.z * tileSize + cells) * cellSize;
      ends.push(x, polygon.heightAt(x, z), z);
    }
    polygon.portals.push({ to: other.polygons[to], edge, ends, area: 0 });
  }
}

function crossingsOf(own: NavTile, other: NavTile, side: number, climb: number): Crossing[] {
  const ours = own.seams, theirs = other.seams, pieces: Crossing[] = [];
  for (let a = 0; a < ours.length; a += SEAM_STRIDE) {
    if (ours[a] !== side) continue;
    for (let b = 0; b < theirs.length; b += SEAM_STRIDE) {
      if (theirs[b] !== (side ^ 2) || Math.abs(ours[a + 3] - theirs[b + 3]) > climb) continue;
      const start = Math.max(ours[a + 1], theirs[b + 1]),
        end = Math.min(ours[a + 2], theirs[b + 2]);
      if (start < end) pieces.push({ from: ours[a + 4], to: theirs[b + 4], start, end });
    }
  }

  const joined: Crossing[] = [];
  for (const piece of pieces.sort((a, b) => a.from - b.from || a.to - b.to || a.start - b.start)) {
    const last = joined.at(-1);
    const goesOn = last?.from === piece.from && last.to === piece.to && last.end === piece.start;
    if (goesOn) last.end = piece.end;
    else joined.push(piece);
  }
  return joined;
}

/** The edge of a polygon that lies on one side of its tile, or -1. */
export function edgeOnSide(
  { corners, vertices }: NavTile,
  polygon: number,
  cornerCount: number,
  side: number,
  tileSize: number,
): number {
  const axis = side & 1 ? 2 : 0, line = (side & 1 ? CORNER_Z : CORNER_X)[side] * tileSize;
  const isOnLine = (corner: number) =>
    vertices[3 * corners[MAX_CORNERS * polygon + corner % cornerCount] + axis] === line;
  for (let edge = 0; edge < cornerCount; edge++) {
    if (isOnLine(edge) && isOnLine(edge + 1)) return edge;
  }
  return -1;
}
