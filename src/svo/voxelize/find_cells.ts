// Which cells each triangle marks. gpu/find_cells.ts gives the same list.

import { ArrayBuilder } from "../../core/arrays.ts";
import { checkpoint, type Control } from "../../core/control.ts";
import { checkLimit, type Limited } from "../../core/limits.ts";
import { mortonEncode } from "../../math/morton.ts";
import { type KeyedValues, radixSort } from "../../math/radix_sort.ts";
import { CELL_STEP_BITS } from "../grid.ts";
import type { GridMesh } from "./grid_mesh.ts";
import { OverlapTest } from "./overlap.ts";

/** With its share of the faces and the nodes, a fragment takes about this many 32-bit words. */
const WORDS_A_FRAGMENT = 16;
const TRIANGLES_A_TURN = 2 ** 14;
/** A cube of cells this small is tested cell by cell. */
const SMALL_SIDE = 4;

export function checkFragmentCount(holder: Limited, count: number): void {
  const what = `At this svo.levels, the size of the voxels (${WORDS_A_FRAGMENT} for each fragment)`;
  checkLimit(holder, "gridCells", WORDS_A_FRAGMENT * count, what);
}

/** Pairs of a cell's Morton code and a triangle that marks it, sorted by cell and then triangle. */
export async function findCells(
  mesh: GridMesh,
  levels: number,
  thin: boolean,
  control: Control = {},
): Promise<KeyedValues> {
  const total = mesh.sources.length;
  const finder = new CellFinder(mesh, levels, thin);
  for (let done = 0; done < total; done += TRIANGLES_A_TURN) {
    await checkpoint(control, { step: "Voxelizing", done, total });
    finder.addTriangles(done, Math.min(total, done + TRIANGLES_A_TURN), control);
    checkFragmentCount(control, finder.cells.length);
  }
  control.onProgress?.({ step: "Voxelizing", done: total, total });
  const { cells, triangles } = finder;
  const pairs = {
    keys: cells.data.subarray(0, cells.length),
    values: triangles.data.subarray(0, triangles.length),
  };
  radixSort(pairs, 3 * levels);
  return pairs;
}

class CellFinder {
  readonly cells: ArrayBuilder<Uint32Array>;
  readonly triangles: ArrayBuilder<Uint32Array>;
  readonly #mesh: GridMesh;
  readonly #test: OverlapTest;
  readonly #lastCell: number;
  readonly #thin: boolean;
  // The current triangle, and the first and last cell of its bounds.
  #triangle = 0;
  readonly #low = new Int32Array(3);
  readonly #high = new Int32Array(3);

  constructor(mesh: GridMesh, levels: number, thin: boolean) {
    this.cells = new ArrayBuilder(Uint32Array, mesh.corners.length);
    this.triangles = new ArrayBuilder(Uint32Array, mesh.corners.length);
    this.#mesh = mesh;
    this.#test = new OverlapTest(mesh, levels, thin);
    this.#lastCell = (1 << levels) - 1;
    this.#thin = thin;
  }

  addTriangles(begin: number, end: number, limited: Limited): void {
    const low = this.#low, high = this.#high;
    for (let triangle = begin; triangle < end; triangle++) {
      this.#setBounds(triangle);
      const spanX = high[0] - low[0], spanY = high[1] - low[1], spanZ = high[2] - low[2];
      const longest = Math.max(spanX, spanY, spanZ);
      // A triangle that stays in one row of cells passes through all of them.
      const fillsBounds = !this.#thin && spanX + spanY + spanZ === longest;
      if (!fillsBounds) this.#test.setTriangle(triangle);
      if (fillsBounds || longest < SMALL_SIDE) {
        this.#addCells(low[0], low[1], low[2], longest + 1, fillsBounds);
      } else {
        this.#subdivide(low[0], low[1], low[2], 1 << (32 - Math.clz32(longest)));
        checkFragmentCount(limited, this.cells.length);
      }
    }
  }

  #setBounds(triangle: number): void {
    const { vertices, corners } = this.#mesh;
    this.#triangle = triangle;
    for (let axis = 0; axis < 3; axis++) {
      const a = vertices[3 * corners[3 * triangle] + axis];
      const b = vertices[3 * corners[3 * triangle + 1] + axis];
      const c = vertices[3 * corners[3 * triangle + 2] + axis];
      this.#low[axis] = Math.min(Math.min(a, b, c) >> CELL_STEP_BITS, this.#lastCell);
      this.#high[axis] = Math.min(Math.max(a, b, c) >> CELL_STEP_BITS, this.#lastCell);
    }
  }

  /** Halving keeps the work in proportion to the cells that are marked, not to the bounds. */
  #subdivide(x: number, y: number, z: number, side: number): void {
    const high = this.#high;
    if (x > high[0] || y > high[1] || z > high[2] || !this.#test.mayMark(x, y, z, side)) return;
    if (side <= SMALL_SIDE) return this.#addCells(x, y, z, side, false);
    const half = side >> 1;
    for (let slot = 0; slot < 8; slot++) {
      this.#subdivide(
        x + (slot & 1) * half,
        y + ((slot >> 1) & 1) * half,
        z + (slot >> 2) * half,
        half,
      );
    }
  }

  #addCells(lowX: number, lowY: number, lowZ: number, side: number, all: boolean): void {
    const highX = Math.min(lowX + side - 1, this.#high[0]);
    const highY = Math.min(lowY + side - 1, this.#high[1]);
    const highZ = Math.min(lowZ + side - 1, this.#high[2]);
    for (let z = lowZ; z <= highZ; z++) {
      for (let y = lowY; y <= highY; y++) {
        for (let x = lowX; x <= highX; x++) {
          if (!all && !this.#test.marks(x, y, z)) continue;
          this.cells.push(mortonEncode(x, y, z));
          this.triangles.push(this.#triangle);
        }
      }
    }
  }
}
