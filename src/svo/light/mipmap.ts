// Anisotropic mipmaps (Crassin et al. 2011, section 7): what each node looks like along each of the
// six axis directions, from what its eight children look like.

import { FACE_LINES, type VoxelFaces } from "../voxelize/faces.ts";

/** Red, green and blue radiance, each already multiplied by the fourth number, the coverage. */
export const CHANNELS = 4;

/** The occupied cells of one size, as one direction sees them. */
export interface CellValues {
  /** Morton codes among the cells of that size, in rising order. */
  cells: Uint32Array;
  /** `CHANNELS` numbers a cell. */
  values: Float32Array;
}

/** The voxels that `direction` sees. `radiance` has three numbers a face. */
export function voxelValues(
  faces: VoxelFaces,
  radiance: Float32Array,
  direction: number,
): CellValues {
  let count = 0;
  for (let face = 0; face < faces.cells.length; face++) {
    if (faces.directions[face] === direction) count++;
  }
  const cells = new Uint32Array(count), values = new Float32Array(CHANNELS * count);
  let last = -1;
  for (let face = 0; face < faces.cells.length; face++) {
    if (faces.directions[face] !== direction) continue;
    // A fixed and a moving object may both have a face in one voxel.
    if (last < 0 || cells[last] !== faces.cells[face]) cells[++last] = faces.cells[face];
    const at = CHANNELS * last;
    const coverage = Math.min(faces.coverages[face] / FACE_LINES, 1 - values[at + 3]);
    for (let k = 0; k < 3; k++) values[at + k] += coverage * radiance[3 * face + k];
    values[at + 3] += coverage;
  }
  return { cells: cells.subarray(0, last + 1), values };
}

/**
 * The level above. Each of a parent's four rows along the direction is composited front to back,
 * and the rows are averaged. Coverages add, up to 1, because two pieces of one surface never hide
 * each other; the usual "over" would open holes in every slanted wall.
 */
export function parentValues(children: CellValues, direction: number): CellValues {
  const count = children.cells.length;
  const cells = new Uint32Array(count), values = new Float32Array(CHANNELS * count);
  const axisBit = 1 << (direction >> 1);
  const rowCoverages = new Float32Array(8);
  let parents = 0;
  for (let begin = 0, end = 0; begin < count; begin = end, parents++) {
    cells[parents] = children.cells[begin] >>> 3;
    while (end < count && children.cells[end] >>> 3 === cells[parents]) end++;
    rowCoverages.fill(0);
    for (let i = begin; i < end; i++) {
      const child = direction & 1 ? begin + end - 1 - i : i;
      const row = children.cells[child] & 7 & ~axisBit;
      const coverage = children.values[CHANNELS * child + 3];
      const seen = Math.min(coverage, 1 - rowCoverages[row]);
      rowCoverages[row] += seen;
      for (let k = 0; k < CHANNELS; k++) {
        values[CHANNELS * parents + k] += children.values[CHANNELS * child + k] * seen / coverage /
          4;
      }
    }
  }
  return { cells: cells.subarray(0, parents), values };
}
