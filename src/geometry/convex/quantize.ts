// Reduces a point cloud to the centres of its clusters, by k-means (Lloyd, 1982).

import { pointBounds } from "./points.ts";

/** Points are first pooled in a grid of this many cells a side, so that a round's cost is bounded. */
const GRID = 32;
const ROUNDS = 8;
/** A pool is the sums of its points' x, y and z, and then their number. */
const POOL = 4;

/** At most `count` points that stand for the cloud. */
export function quantizePoints(points: Float64Array, count: number): Float64Array {
  if (points.length / 3 <= count) return points;
  const pools = poolInGrid(points);
  const spots = meansOf(pools);
  let centers = spreadOut(spots, count);
  for (let round = 0; round < ROUNDS; round++) {
    const clusters = new Float64Array(POOL * count);
    for (let spot = 0; spot < spots.length / 3; spot++) {
      const cluster = nearestOf(centers, spots, spot);
      for (let k = 0; k < POOL; k++) clusters[POOL * cluster + k] += pools[POOL * spot + k];
    }
    centers = meansOf(withoutEmpty(clusters));
  }
  return centers;
}

function poolInGrid(points: Float64Array): Float64Array {
  const { min, max } = pointBounds(points);
  const pools = new Float64Array(POOL * GRID * GRID * GRID);
  for (let at = 0; at < points.length; at += 3) {
    let cell = 0;
    for (let axis = 0; axis < 3; axis++) {
      const share = (points[at + axis] - min[axis]) / (max[axis] - min[axis] || 1);
      cell = GRID * cell + Math.min(GRID - 1, Math.floor(GRID * share));
    }
    for (let axis = 0; axis < 3; axis++) pools[POOL * cell + axis] += points[at + axis];
    pools[POOL * cell + 3]++;
  }
  return withoutEmpty(pools);
}

function withoutEmpty(pools: Float64Array): Float64Array {
  return pools.filter((_, at) => pools[at - at % POOL + 3] > 0);
}

function meansOf(pools: Float64Array): Float64Array {
  return new Float64Array(3 * pools.length / POOL).map((_, at) => {
    const pool = POOL * Math.floor(at / 3);
    return pools[pool + at % 3] / pools[pool + 3];
  });
}

/** First centres with no randomness: each is the spot farthest from those before (Gonzalez, 1985). */
function spreadOut(spots: Float64Array, count: number): Float64Array {
  const gaps = new Float64Array(spots.length / 3).fill(Infinity);
  const centers = new Float64Array(3 * Math.min(count, gaps.length));
  for (let center = 0, farthest = 0; center < centers.length / 3; center++) {
    centers.set(spots.subarray(3 * farthest, 3 * farthest + 3), 3 * center);
    farthest = 0;
    for (let spot = 0; spot < gaps.length; spot++) {
      gaps[spot] = Math.min(gaps[spot], squaredDistance(centers, center, spots, spot));
      if (gaps[spot] > gaps[farthest]) farthest = spot;
    }
  }
  return centers;
}

function nearestOf(centers: Float64Array, spots: Float64Array, spot: number): number {
  let nearest = 0, nearestSquared = Infinity;
  for (let center = 0; center < centers.length / 3; center++) {
    const squared = squaredDistance(centers, center, spots, spot);
    if (squared >= nearestSquared) continue;
    nearest = center;
    nearestSquared = squared;
  }
  return nearest;
}

function squaredDistance(a: Float64Array, i: number, b: Float64Array, j: number): number {
  const x = a[3 * i] - b[3 * j], y = a[3 * i + 1] - b[3 * j + 1], z = a[3 * i + 2] - b[3 * j + 2];
  return x * x + y * y + z * z;
}
