// The builder's working copy of the primitives. It only has to choose splits, so it works on an
// integer grid, where minimum and maximum need no branch. The tree's exact boxes come afterwards.

/** A record is min x, y, z and max x, y, z in grid cells, then the primitive's number. */
export const RECORD = 7;
export const PRIMITIVE = 6;

/** Cells along the grid's longest side: few enough that min + max, a doubled centre, fits 30 bits. */
const GRID_CELLS = 2 ** 28;

/** Lays a grid over the primitives that records `begin` to `end` name, and snaps their boxes to it. */
export function snapToGrid(
  boxes: Float32Array,
  records: Int32Array,
  begin: number,
  end: number,
): void {
  const low = Float64Array.of(Infinity, Infinity, Infinity);
  const high = Float64Array.of(-Infinity, -Infinity, -Infinity);
  for (let i = begin; i < end; i++) {
    const box = 6 * records[RECORD * i + PRIMITIVE];
    for (let axis = 0; axis < 3; axis++) {
      if (boxes[box + axis] < low[axis]) low[axis] = boxes[box + axis];
      if (boxes[box + 3 + axis] > high[axis]) high[axis] = boxes[box + 3 + axis];
    }
  }

  const longestSide = Math.max(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
  const cellsPerUnit = longestSide > 0 ? GRID_CELLS / longestSide : 0;
  for (let i = begin; i < end; i++) {
    const box = 6 * records[RECORD * i + PRIMITIVE];
    for (let axis = 0; axis < 3; axis++) {
      records[RECORD * i + axis] = (boxes[box + axis] - low[axis]) * cellsPerUnit;
      records[RECORD * i + 3 + axis] = (boxes[box + 3 + axis] - low[axis]) * cellsPerUnit;
    }
  }
}

/**
 * Moves the records from `begin` to `end` whose doubled centre is below `plane` on `axis` ahead of
 * the others, and returns where the others start. `places` is room for one number a record.
 *
 * A record's side is a coin toss to the branch predictor, so the sides are first listed without a
 * branch, as in Edelkamp and Weiss, "BlockQuicksort", 2016.
 */
export function partition(
  records: Int32Array,
  begin: number,
  end: number,
  axis: number,
  plane: number,
  places: Int32Array,
): number {
  // Left records are listed from the front of the range, and right ones from its back.
  let middle = begin;
  let back = end - 1;
  for (let at = RECORD * begin; at < RECORD * end; at += RECORD) {
    const isLeft = (records[at + axis] + records[at + 3 + axis] - plane) >>> 31;
    places[middle] = places[back] = at;
    middle += isLeft;
    back -= 1 - isLeft;
  }

  // The last left record trades places with the first right one, until they no longer cross.
  for (let left = middle - 1, right = end - 1; left >= begin && right >= middle; left--, right--) {
    const a = places[left], b = places[right];
    if (a < b) break;
    for (let k = 0; k < RECORD; k++) {
      const kept = records[a + k];
      records[a + k] = records[b + k];
      records[b + k] = kept;
    }
  }
  return middle;
}
