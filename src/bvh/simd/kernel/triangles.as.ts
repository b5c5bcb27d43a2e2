// One ray against four triangles at once. The test is that of ../../sheared_ray.ts, in float32.

import { BLOCK_FACES, BLOCK_VERTEX_BYTES, ROW_BYTES } from "../layout.ts";
import { Best, improves } from "./hit.as.ts";

// The axes, renamed so that the ray runs mostly along z, as offsets of a vertex's rows.
let rowX: usize = 0;
let rowY: usize = 0;
let rowZ: usize = 0;
// The ray in those axes, the same in all four lanes.
let originX = f32x4.splat(0);
let originY = f32x4.splat(0);
let originZ = f32x4.splat(0);
let shearX = f32x4.splat(0);
let shearY = f32x4.splat(0);
let directionZ: f32 = 0;

/** Lane `axis` of a vector, for an axis that is not known at compile time. */
export function component(vector: v128, axis: i32): f32 {
  const laneBytes = i32x4.splat(0x03020100 + 0x04040404 * axis);
  return f32x4.extract_lane(i8x16.swizzle(vector, laneBytes), 0);
}

/** Readies the test for a ray that runs mostly along axis `z`. */
export function shearRay(origin: v128, direction: v128, z: i32): void {
  directionZ = component(direction, z);
  // Looking down the negative axis would mirror the picture, so x and y trade places there.
  const x = (z + (directionZ < 0 ? 2 : 1)) % 3;
  const y = 3 - z - x;
  rowX = x * ROW_BYTES;
  rowY = y * ROW_BYTES;
  rowZ = z * ROW_BYTES;
  originX = f32x4.splat(component(origin, x));
  originY = f32x4.splat(component(origin, y));
  originZ = f32x4.splat(component(origin, z));
  shearX = f32x4.splat(component(direction, x) / directionZ);
  shearY = f32x4.splat(component(direction, y) / directionZ);
}

/** Tests the four triangles of a block, and keeps any hit that improves on the best. */
export function hitBlock(block: usize, instance: i32, bothSides: bool): void {
  const a = block;
  const b = a + BLOCK_VERTEX_BYTES;
  const c = b + BLOCK_VERTEX_BYTES;

  // Move the origin to zero and shear the ray onto the z axis.
  const az = f32x4.sub(v128.load(a + rowZ), originZ);
  const bz = f32x4.sub(v128.load(b + rowZ), originZ);
  const cz = f32x4.sub(v128.load(c + rowZ), originZ);
  const ax = sheared(a + rowX, originX, shearX, az);
  const ay = sheared(a + rowY, originY, shearY, az);
  const bx = sheared(b + rowX, originX, shearX, bz);
  const by = sheared(b + rowY, originY, shearY, bz);
  const cx = sheared(c + rowX, originX, shearX, cz);
  const cy = sheared(c + rowY, originY, shearY, cz);

  // Each vertex weighs as much as the area between the ray and the opposite edge.
  let weightA = edgeAreas(bx, by, cx, cy);
  let weightB = edgeAreas(cx, cy, ax, ay);
  let weightC = edgeAreas(ax, ay, bx, by);
  if (!lanesWithOneSign(weightA, weightB, weightC)) return;

  // Rounding can make an area zero but cannot give it the wrong sign, so only zeros are redone.
  const zero = f32x4.splat(0);
  const smallest = f32x4.pmin(
    f32x4.pmin(f32x4.abs(weightA), f32x4.abs(weightB)),
    f32x4.abs(weightC),
  );
  if (v128.any_true(f32x4.eq(smallest, zero))) {
    weightA = exactEdgeAreas(bx, by, cx, cy);
    weightB = exactEdgeAreas(cx, cy, ax, ay);
    weightC = exactEdgeAreas(ax, ay, bx, by);
  }

  const total = f32x4.add(f32x4.add(weightA, weightB), weightC);
  const fronts = i32x4.bitmask(f32x4.gt(total, zero));
  const backs = bothSides ? i32x4.bitmask(f32x4.lt(total, zero)) : 0;
  const us = f32x4.abs(f32x4.div(weightB, total));
  const vs = f32x4.abs(f32x4.div(weightC, total));
  const towardB = f32x4.mul(us, f32x4.sub(bz, az));
  const towardC = f32x4.mul(vs, f32x4.sub(cz, az));
  const depths = f32x4.add(f32x4.add(az, towardB), towardC);

  let lanes = lanesWithOneSign(weightA, weightB, weightC) & (fronts | backs);
  for (; lanes != 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const distance = component(depths, lane) / directionZ;
    const face = load<i32>(block + 4 * lane, BLOCK_FACES);
    if (!improves(distance, instance, face)) continue;
    Best.distance = distance;
    Best.instance = instance;
    Best.face = face;
    Best.u = component(us, lane);
    Best.v = component(vs, lane);
    Best.backFace = ((backs >> lane) & 1) != 0;
  }
}

function sheared(row: usize, origin: v128, shear: v128, z: v128): v128 {
  return f32x4.sub(f32x4.sub(v128.load(row), origin), f32x4.mul(shear, z));
}

/** Twice the area between (0, 0) and each edge from p to q, positive if clockwise. */
function edgeAreas(px: v128, py: v128, qx: v128, qy: v128): v128 {
  return f32x4.sub(f32x4.mul(qx, py), f32x4.mul(qy, px));
}

/** The same in float64, where the products are exact, two lanes at a time. */
function exactEdgeAreas(px: v128, py: v128, qx: v128, qy: v128): v128 {
  const low = exactLowAreas(px, py, qx, qy);
  const high = exactLowAreas(highHalf(px), highHalf(py), highHalf(qx), highHalf(qy));
  return f32x4.shuffle(low, high, 0, 1, 4, 5);
}

function exactLowAreas(px: v128, py: v128, qx: v128, qy: v128): v128 {
  const forward = f64x2.mul(f64x2.promote_low_f32x4(qx), f64x2.promote_low_f32x4(py));
  const backward = f64x2.mul(f64x2.promote_low_f32x4(qy), f64x2.promote_low_f32x4(px));
  return f32x4.demote_f64x2_zero(f64x2.sub(forward, backward));
}

function highHalf(lanes: v128): v128 {
  return f32x4.shuffle(lanes, lanes, 2, 3, 2, 3);
}

/** A bit for each lane in which no two of the weights have opposite signs. */
function lanesWithOneSign(a: v128, b: v128, c: v128): i32 {
  const zero = f32x4.splat(0);
  const noneNegative = f32x4.ge(f32x4.pmin(f32x4.pmin(a, b), c), zero);
  const nonePositive = f32x4.le(f32x4.pmax(f32x4.pmax(a, b), c), zero);
  return i32x4.bitmask(v128.or(noneNegative, nonePositive));
}
