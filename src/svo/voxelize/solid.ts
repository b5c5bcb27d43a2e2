// The cells whose centres are inside closed objects, by counting crossings along each column of z.

import { ArrayBuilder } from "../../core/arrays.ts";
import type { Limited } from "../../core/limits.ts";
import type { ModelInstance } from "../../formats/model.ts";
import type { Bounds } from "../../math/bounds.ts";
import { mortonEncode } from "../../math/morton.ts";
import { isMirrored } from "../../math/transform.ts";
import { type Vec3, vec3At } from "../../math/vec3.ts";
import { CELL_STEPS, type VoxelGrid } from "../grid.ts";
import { checkFragmentCount } from "./find_cells.ts";
import { verticesInSteps } from "./grid_mesh.ts";

/** Where a column passes through a triangle. */
interface Crossing {
  column: number;
  z: number;
  /** 1 on the way in, and -1 on the way out. */
  turn: number;
}

/** Morton codes, in no order and perhaps repeated. A column that never comes out fills nothing. */
export function interiorCells(
  instances: readonly ModelInstance[],
  grid: VoxelGrid,
  limits: Bounds,
  limited: Limited,
): Uint32Array {
  const side = 1 << grid.levels;
  const runs: { column: number; first: number; last: number }[] = [];
  let count = 0;
  for (const instance of instances) {
    const crossings = crossingsOf(instance, grid, limits)
      .sort((a, b) => a.column - b.column || a.z - b.z || b.turn - a.turn);
    let depth = 0, entry = 0;
    crossings.forEach(({ column, z, turn }, i) => {
      if (column !== crossings[i - 1]?.column) depth = 0;
      if (depth === 0 && turn < 0) return;
      if (depth === 0) entry = z;
      depth += turn;
      if (depth > 0) return;
      const [first, last] = centersBetween(entry, z, limits, 2);
      runs.push({ column, first, last });
      checkFragmentCount(limited, count += Math.max(0, last - first + 1));
    });
  }

  const cells = new ArrayBuilder(Uint32Array, count);
  for (const { column, first, last } of runs) {
    for (let z = first; z <= last; z++) {
      cells.push(mortonEncode(column % side, column >> grid.levels, z));
    }
  }
  return cells.data;
}

function crossingsOf(instance: ModelInstance, grid: VoxelGrid, limits: Bounds): Crossing[] {
  const vertices = verticesInSteps(instance, grid).map((steps) => Math.floor(steps + 0.5));
  const { indices } = instance.mesh;
  const handedness = isMirrored(instance.transform) ? -1 : 1;
  const crossings: Crossing[] = [];
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => vec3At(vertices, indices[at + corner]));
    const [[firstX, lastX], [firstY, lastY]] = [0, 1].map((axis) =>
      centersBetween(
        Math.min(a[axis], b[axis], c[axis]),
        Math.max(a[axis], b[axis], c[axis]),
        limits,
        axis,
      )
    );
    for (let y = firstY; y <= lastY; y++) {
      for (let x = firstX; x <= lastX; x++) {
        const px = (x + 0.5) * CELL_STEPS, py = (y + 0.5) * CELL_STEPS;
        const facing = sideOf(a, b, px, py);
        if (facing === 0 || sideOf(b, c, px, py) !== facing || sideOf(c, a, px, py) !== facing) {
          continue;
        }
        const wa = areaWith(b, c, px, py), wb = areaWith(c, a, px, py), wc = areaWith(a, b, px, py);
        const z = (wa * a[2] + wb * b[2] + wc * c[2]) / (wa + wb + wc);
        crossings.push({ column: x + (y << grid.levels), z, turn: -facing * handedness });
      }
    }
  }
  return crossings;
}

/** The first and last cell whose centre is between two coordinates, and within the limits. */
function centersBetween(low: number, high: number, limits: Bounds, axis: number): [number, number] {
  return [
    Math.ceil(Math.max(low, limits.min[axis]) / CELL_STEPS - 0.5),
    Math.floor(Math.min(high, limits.max[axis]) / CELL_STEPS - 0.5),
  ];
}

function areaWith(from: Vec3, to: Vec3, x: number, y: number): number {
  return (from[0] - x) * (to[1] - y) - (from[1] - y) * (to[0] - x);
}

/** A point on the edge is nudged along x, then y, so that just one of two triangles has it. */
function sideOf(from: Vec3, to: Vec3, x: number, y: number): number {
  return Math.sign(areaWith(from, to, x, y) || from[1] - to[1] || to[0] - from[0]);
}
