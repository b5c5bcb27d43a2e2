// Voxelizing with three.js's box test, over each triangle's bounds.

import { Box3, Triangle } from "three";
import type { Triangles, VoxelGrid } from "../../mod.ts";

/** 1 for each marked cell, x fastest. Boxes are closed, and vertices are not rounded. */
export function voxelizeWithThree(
  { positions, indices }: Triangles,
  { levels, origin, cellSize }: VoxelGrid,
): Uint8Array {
  const side = 2 ** levels, marked = new Uint8Array(side ** 3);
  const inCells = new Float32Array(positions.length);
  for (let at = 0; at < positions.length; at++) {
    inCells[at] = (positions[at] - origin[at % 3]) / cellSize;
  }

  const triangle = new Triangle(), bounds = new Box3(), box = new Box3();
  const corners = [triangle.a, triangle.b, triangle.c], { min, max } = bounds;
  for (let at = 0; at < indices.length; at += 3) {
    for (let i = 0; i < 3; i++) corners[i].fromArray(inCells, 3 * indices[at + i]);
    bounds.setFromPoints(corners);
    min.floor().clampScalar(0, side - 1);
    max.floor().clampScalar(0, side - 1);
    for (let z = min.z; z <= max.z; z++) {
      for (let y = min.y; y <= max.y; y++) {
        for (let x = min.x; x <= max.x; x++) {
          box.min.set(x, y, z);
          box.max.set(x + 1, y + 1, z + 1);
          if (box.intersectsTriangle(triangle)) marked[x + side * (y + side * z)] = 1;
        }
      }
    }
  }
  return marked;
}
