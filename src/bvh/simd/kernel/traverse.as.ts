// One ray through a tree with four children a node, all four boxes tested at once:
// Dammertz, Hanika and Keller, "Shallow Bounding Volume Hierarchies", 2008.

import {
  BLOCK_BYTES,
  INSTANCE_DOUBLE_SIDED,
  INSTANCE_MASK,
  INSTANCE_MATRIX,
  INSTANCE_NUMBER,
  LINK_COUNT_MASK,
  MATRIX_ROW_BYTES,
  NODE_AXIS_BYTES,
  NODE_LINKS,
  ROW_BYTES,
  TREE_MAX,
  TREE_MIN,
  TREE_ROOT,
} from "../layout.ts";
import { Best, NOTHING, Start } from "./hit.as.ts";
import { component, hitBlock, shearRay } from "./triangles.as.ts";

/** What the whole batch asks for. */
export class Query {
  static bothSides: bool = false;
  static mask: u32 = 0;
  static stopsAtFirstHit: bool = false;
}

/** 16 float32 roundings, for the reason given in ../../sheared_ray.ts. */
const SLACK_PER_REACH: f32 = 16.0 / 16777216.0;

// A stack entry is a link, then the distance at which the ray enters it.
const ENTRY_DISTANCE = 4;
const ENTRY_BYTES = 8;

/** Searches the top level. `stack` is free memory. */
export function searchWorld(tree: usize, origin: v128, direction: v128, stack: usize): void {
  const root = load<u32>(tree, TREE_ROOT);
  if (root & LINK_COUNT_MASK) searchInstance(root & ~LINK_COUNT_MASK, origin, direction, stack);
  else if (root != 0) searchTree(tree, true, origin, direction, stack);
}

function searchInstance(instance: usize, origin: v128, direction: v128, stack: usize): void {
  if ((load<u32>(instance, INSTANCE_MASK) & Query.mask) == 0) return;
  const matrix = instance + INSTANCE_MATRIX;
  searchTree(instance, false, transform(matrix, origin, 1), transform(matrix, direction, 0), stack);
}

/** Either level: the leaves are instances in the top one, and triangle blocks below. */
function searchTree(tree: usize, isTop: bool, origin: v128, direction: v128, stack: usize): void {
  const mainAxis = dominantAxis(direction);
  if (!isTop) shearRay(origin, direction, mainAxis);

  const inverse = f32x4.div(f32x4.splat(1), direction);
  const slack = SLACK_PER_REACH * component(reachOf(tree, origin, inverse), mainAxis);
  const originX = f32x4.splat(f32x4.extract_lane(origin, 0));
  const originY = f32x4.splat(f32x4.extract_lane(origin, 1));
  const originZ = f32x4.splat(f32x4.extract_lane(origin, 2));
  const inverseX = f32x4.splat(f32x4.extract_lane(inverse, 0));
  const inverseY = f32x4.splat(f32x4.extract_lane(inverse, 1));
  const inverseZ = f32x4.splat(f32x4.extract_lane(inverse, 2));

  // Along an axis on which it runs backward, the ray meets a box's max plane first.
  const backward = i32x4.bitmask(direction);
  const nearX: usize = (backward & 1) * ROW_BYTES;
  const nearY: usize = ((backward >> 1) & 1) * ROW_BYTES + NODE_AXIS_BYTES;
  const nearZ: usize = ((backward >> 2) & 1) * ROW_BYTES + 2 * NODE_AXIS_BYTES;

  let top = stack;
  let link: usize = load<u32>(tree, TREE_ROOT);
  while (true) {
    if ((link & LINK_COUNT_MASK) == 0) {
      // pmax and pmin pass over a NaN in second place, which a ray lying in a plane gives.
      let entries = f32x4.splat(Start.distance);
      entries = f32x4.pmax(entries, toPlanes(link + nearX, originX, inverseX));
      entries = f32x4.pmax(entries, toPlanes(link + nearY, originY, inverseY));
      entries = f32x4.pmax(entries, toPlanes(link + nearZ, originZ, inverseZ));
      let exits = f32x4.splat(Best.distance);
      exits = f32x4.pmin(exits, toPlanes(link + (nearX ^ ROW_BYTES), originX, inverseX));
      exits = f32x4.pmin(exits, toPlanes(link + (nearY ^ ROW_BYTES), originY, inverseY));
      exits = f32x4.pmin(exits, toPlanes(link + (nearZ ^ ROW_BYTES), originZ, inverseZ));
      const lanes = i32x4.bitmask(f32x4.le(entries, f32x4.add(exits, f32x4.splat(slack))));

      // Most often just one child is entered, and the stack is not needed.
      if (popcnt(lanes) == 1) {
        link = load<u32>(link + 4 * ctz(lanes), NODE_LINKS);
        continue;
      }
      top = pushNearestLast(top, link, lanes, entries);
    } else {
      if (isTop) searchInstance(link & ~LINK_COUNT_MASK, origin, direction, top);
      else searchLeaf(link, tree);
      if (Query.stopsAtFirstHit && Best.instance != NOTHING) return;
    }

    // Take the nearest waiting child that does not begin behind the best hit.
    do {
      if (top == stack) return;
      top -= ENTRY_BYTES;
    } while (load<f32>(top, ENTRY_DISTANCE) > Best.distance + slack);
    link = load<u32>(top);
  }
}

function searchLeaf(link: usize, instance: usize): void {
  const number = load<i32>(instance, INSTANCE_NUMBER);
  const bothSides = Query.bothSides || load<bool>(instance, INSTANCE_DOUBLE_SIDED);
  let block = link & ~LINK_COUNT_MASK;
  for (let left = link & LINK_COUNT_MASK; left > 0; left--) {
    hitBlock(block, number, bothSides);
    block += BLOCK_BYTES;
  }
}

/** Pushes a node's entered children by insertion sort, and returns the new top of the stack. */
function pushNearestLast(bottom: usize, node: usize, lanes: i32, entries: v128): usize {
  let top = bottom;
  for (; lanes != 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const distance = component(entries, lane);
    let place = top;
    while (place > bottom && load<f32>(place - ENTRY_BYTES, ENTRY_DISTANCE) < distance) {
      store<u64>(place, load<u64>(place - ENTRY_BYTES));
      place -= ENTRY_BYTES;
    }
    store<u32>(place, load<u32>(node + 4 * lane, NODE_LINKS));
    store<f32>(place, distance, ENTRY_DISTANCE);
    top += ENTRY_BYTES;
  }
  return top;
}

/** The distances along the ray to a row of four parallel planes. */
function toPlanes(row: usize, origin: v128, inverse: v128): v128 {
  return f32x4.mul(f32x4.sub(v128.load(row), origin), inverse);
}

/** For each axis, the distance along the ray to the farther plane of the tree's box. */
function reachOf(tree: usize, origin: v128, inverse: v128): v128 {
  const toMin = f32x4.abs(toPlanes(tree + TREE_MIN, origin, inverse));
  const toMax = f32x4.abs(toPlanes(tree + TREE_MAX, origin, inverse));
  return f32x4.pmax(toMin, toMax);
}

function dominantAxis(direction: v128): i32 {
  const sizes = f32x4.abs(direction);
  const x = f32x4.extract_lane(sizes, 0);
  const y = f32x4.extract_lane(sizes, 1);
  const z = f32x4.extract_lane(sizes, 2);
  if (x >= y && x >= z) return 0;
  return y >= z ? 1 : 2;
}

/** In float64, so that an instance far from the origin loses nothing. `w` is 1 for a point. */
function transform(matrix: usize, vector: v128, w: f64): v128 {
  const x = dotRow(matrix, vector, w);
  const y = dotRow(matrix + MATRIX_ROW_BYTES, vector, w);
  const z = dotRow(matrix + 2 * MATRIX_ROW_BYTES, vector, w);
  return f32x4(x, y, z, 1);
}

function dotRow(row: usize, vector: v128, w: f64): f32 {
  const x = load<f64>(row, 0) * f32x4.extract_lane(vector, 0);
  const y = load<f64>(row, 8) * f32x4.extract_lane(vector, 1);
  const z = load<f64>(row, 16) * f32x4.extract_lane(vector, 2);
  return <f32> (x + y + z + load<f64>(row, 24) * w);
}
