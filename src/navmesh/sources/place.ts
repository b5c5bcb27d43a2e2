// A batch of triangles into a source: moved to the world, turned the right way up, and boxed.

import { type Bounds, boundsAt } from "../../math/bounds.ts";
import { isMirrored, type Mat4 } from "../../math/transform.ts";
import { greatest, least, turn } from "../plan.ts";
import type { Batch } from "./batches.ts";
import { type NavSource, RUN_HEADER, RUN_TRIANGLES } from "./source.ts";

export interface Placing {
  /** To the world, with y up. */
  transform: Mat4;
  /** By material index. The first stands for any that is missing. */
  doubleSided: readonly boolean[];
  /** No coordinate in plan, and no height, may be this far from zero. */
  reach: number;
  heightReach: number;
}

/** Fills the source with the triangles that are finite and in reach, and counts them. */
export function placeBatch(
  { mesh, first, count }: Batch,
  placing: Placing,
  source: NavSource,
): void {
  const { block } = source, { doubleSided } = placing;
  const m = new Float64Array(placing.transform), mirrored = isMirrored(placing.transform);
  let at = source.offset;
  for (let triangle = first; triangle < first + count; triangle++) {
    const start = source.triangles % RUN_TRIANGLES === 0 ? at + RUN_HEADER : at;
    let isValid = true;
    for (let corner = 0; corner < 3 && isValid; corner++) {
      const vertex = mesh.indices[3 * triangle + corner];
      isValid = placeVertex(mesh.positions, vertex, m, block, start + 3 * corner, placing);
    }
    if (!isValid) continue;

    const hasTwoSides = doubleSided[mesh.materialIndices?.[triangle] ?? 0] ?? doubleSided[0];
    if (hasTwoSides ? facesDown(block, start) : mirrored) turnOver(block, start);
    at = start + 9;
    source.triangles++;
  }
}

function placeVertex(
  positions: Float32Array,
  vertex: number,
  m: Float64Array,
  block: Float32Array,
  at: number,
  { reach, heightReach }: Placing,
): boolean {
  if (3 * vertex + 2 >= positions.length) return false;
  const x = positions[3 * vertex], y = positions[3 * vertex + 1], z = positions[3 * vertex + 2];
  const worldX = block[at] = m[0] * x + m[4] * y + m[8] * z + m[12];
  const worldY = block[at + 1] = m[1] * x + m[5] * y + m[9] * z + m[13];
  const worldZ = block[at + 2] = m[2] * x + m[6] * y + m[10] * z + m[14];
  return Math.abs(worldX) < reach && Math.abs(worldY) < heightReach && Math.abs(worldZ) < reach;
}

function facesDown(block: Float32Array, at: number): boolean {
  const ax = block[at], az = block[at + 2];
  return turn(ax, az, block[at + 3], block[at + 5], block[at + 6], block[at + 8]) < 0;
}

function turnOver(block: Float32Array, at: number): void {
  for (let second = at + 3; second < at + 6; second++) {
    const kept = block[second];
    block[second] = block[second + 3];
    block[second + 3] = kept;
  }
}

/** Where a source lies. */
export interface Footprint {
  /** Ranges of tiles: least x and z, then greatest x and z. */
  ranges: number[];
  bounds: Bounds;
}

/** Writes the box of each run, and finds the tiles whose borders, `margin` wide, it reaches. */
export function boxRuns(source: NavSource, tileWidth: number, margin: number): Footprint {
  const ranges: number[] = [];
  const whole = new Float32Array(6).fill(Infinity, 0, 3).fill(-Infinity, 3);
  let run = source.offset;
  for (let left = source.triangles; left > 0; left -= RUN_TRIANGLES) {
    const end = run + RUN_HEADER + 9 * Math.min(left, RUN_TRIANGLES);
    boxRun(source.block, run, end, whole);
    addTileRanges(source.block, run, end, 1 / tileWidth, margin, ranges);
    run = end;
  }
  return { ranges, bounds: boundsAt(whole, 0) };
}

function boxRun(block: Float32Array, run: number, end: number, whole: Float32Array): void {
  for (let axis = 0; axis < 3; axis++) {
    let min = Infinity, max = -Infinity;
    for (let at = run + RUN_HEADER + axis; at < end; at += 3) {
      if (block[at] < min) min = block[at];
      if (block[at] > max) max = block[at];
    }
    whole[axis] = Math.min(whole[axis], min);
    whole[3 + axis] = Math.max(whole[3 + axis], max);
    if (axis === 1) continue;
    block[run + (axis >> 1)] = min;
    block[run + 2 + (axis >> 1)] = max;
  }
}

/** Neighbouring triangles mostly reach the same tiles, so a range within the last is left out. */
function addTileRanges(
  block: Float32Array,
  run: number,
  end: number,
  tilesPerUnit: number,
  margin: number,
  ranges: number[],
): void {
  for (let at = run + RUN_HEADER; at < end; at += 9) {
    const x0 = Math.floor((least(block, at) - margin) * tilesPerUnit) | 0;
    const z0 = Math.floor((least(block, at + 2) - margin) * tilesPerUnit) | 0;
    const x1 = Math.floor((greatest(block, at) + margin) * tilesPerUnit) | 0;
    const z1 = Math.floor((greatest(block, at + 2) + margin) * tilesPerUnit) | 0;
    const last = ranges.length - 4;
    const isRepeat = last >= 0 && x0 >= ranges[last] && z0 >= ranges[last + 1] &&
      x1 <= ranges[last + 2] && z1 <= ranges[last + 3];
    if (!isRepeat) ranges.push(x0, z0, x1, z1);
  }
}
