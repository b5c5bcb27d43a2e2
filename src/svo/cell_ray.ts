// Rays through a sorted list of cells, with no tree: the two codes on either side of a missing one
// say how large the empty cube around it is.

import { mortonEncode } from "../math/morton.ts";

/** The first place in a sorted list whose value is not below `value`. */
export function lowerBound(sorted: Uint32Array, value: number): number {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Finds the first cell that a ray enters. Its fields hold the last hit. */
export class CellRay {
  /** The cell's place in the list. */
  index = 0;
  /** The axis that the face it was entered by is normal to. */
  axis = 0;
  /** Along the ray, in cells. */
  distance = 0;
  /** Where it was entered, from 0 to 1 on each of the cell's axes. */
  readonly within = new Float64Array(3);

  readonly #cells: Uint32Array;
  readonly #levels: number;
  readonly #cell = new Int32Array(3);

  /** `cells` are Morton codes in a grid of 2 ** `levels` a side, in rising order. */
  constructor(cells: Uint32Array, levels: number) {
    this.#cells = cells;
    this.#levels = levels;
  }

  /** `origin` is in cells. A cell that the ray starts in is not a hit. */
  cast(origin: Float64Array, direction: Float64Array): boolean {
    const cell = this.#cell;
    if (!this.#enterGrid(origin, direction)) return false;
    while ((cell[0] | cell[1] | cell[2]) >>> this.#levels === 0) {
      const code = mortonEncode(cell[0], cell[1], cell[2]);
      const index = this.index = lowerBound(this.#cells, code);
      const isOccupied = this.#cells[index] === code;
      if (isOccupied && this.distance > 0) {
        for (let k = 0; k < 3; k++) {
          this.within[k] = origin[k] + this.distance * direction[k] - cell[k];
        }
        return true;
      }
      const shift = isOccupied
        ? 0
        : Math.min(this.#gapShift(code, index - 1), this.#gapShift(code, index));
      this.#leaveCube(1 << shift, origin, direction);
    }
    return false;
  }

  #enterGrid(origin: Float64Array, direction: Float64Array): boolean {
    const side = 1 << this.#levels;
    let exit = Infinity;
    this.distance = 0;
    for (let axis = 0; axis < 3; axis++) {
      const rate = direction[axis] || 1e-30;
      const toLow = -origin[axis] / rate, toHigh = (side - origin[axis]) / rate;
      exit = Math.min(exit, Math.max(toLow, toHigh));
      if (Math.min(toLow, toHigh) <= this.distance) continue;
      this.distance = Math.min(toLow, toHigh);
      this.axis = axis;
    }
    for (let k = 0; k < 3; k++) {
      this.#cell[k] = Math.max(0, Math.min(side - 1, origin[k] + this.distance * direction[k]));
    }
    return this.distance < exit;
  }

  /** The largest cube around `code` that does not hold the list's cell `index` has a side of 1 << this. */
  #gapShift(code: number, index: number): number {
    if (index < 0 || index >= this.#cells.length) return this.#levels;
    return Math.floor((31 - Math.clz32(code ^ this.#cells[index])) / 3);
  }

  /** Moves to the first cell past the aligned cube that holds the current one. */
  #leaveCube(side: number, origin: Float64Array, direction: Float64Array): void {
    const cell = this.#cell;
    let nearest = Infinity;
    for (let axis = 0; axis < 3; axis++) {
      const wall = (cell[axis] & -side) + (direction[axis] > 0 ? side : 0);
      const distance = (wall - origin[axis]) / direction[axis];
      if (direction[axis] === 0 || distance >= nearest) continue;
      nearest = distance;
      this.axis = axis;
    }
    this.distance = nearest;
    for (let k = 0; k < 3; k++) {
      const low = cell[k] & -side, reached = Math.floor(origin[k] + nearest * direction[k]);
      // No coordinate may step back, or rounding could hold a ray at a corner for ever.
      if (k === this.axis) cell[k] = direction[k] > 0 ? low + side : low - 1;
      else if (direction[k] > 0) cell[k] = Math.max(cell[k], Math.min(low + side - 1, reached));
      else cell[k] = Math.min(cell[k], Math.max(low, reached));
    }
  }
}
