// The SIMD ray kernel, in AssemblyScript. `deno task kernel` builds ../kernel.wasm from it.
// It owns no memory: the caller lays out everything as ../layout.ts says.

import {
  HIT_BACK_FACES,
  HIT_DISTANCES,
  HIT_FACES,
  HIT_INSTANCES,
  HIT_US,
  HIT_VS,
  RAY_BYTES,
  STACK,
} from "../layout.ts";
import { best, NOTHING, start } from "./hit.as.ts";
import { query, searchWorld } from "./traverse.as.ts";

// MODE_CODES in ../../rays.ts.
const MODE_ANY = 1;
const MODE_NEXT = 2;

/** Casts the first `count` rays of a workspace at the top-level tree, and stores their hits there. */
export function cast(tree: usize, workspace: usize, count: i32, mode: i32, bothSides: bool, mask: u32): void {
  query.bothSides = bothSides;
  query.mask = mask;
  query.stopsAtFirstHit = mode == MODE_ANY;

  for (let ray = 0; ray < count; ray++) {
    const origin = v128.load(workspace + ray * RAY_BYTES);
    const direction = v128.load(workspace + ray * RAY_BYTES, 16);
    const hit = workspace + 4 * ray;

    const goesOn = mode == MODE_NEXT;
    start.distance = goesOn ? load<f32>(hit, HIT_DISTANCES) : f32x4.extract_lane(origin, 3);
    start.instance = goesOn ? load<i32>(hit, HIT_INSTANCES) : -1;
    start.face = load<i32>(hit, HIT_FACES);
    best.distance = f32x4.extract_lane(direction, 3);
    best.instance = best.face = NOTHING;
    best.u = best.v = 0;
    best.backFace = false;

    if (canHit(origin, direction)) searchWorld(tree, origin, direction, workspace + STACK);

    // Adding zero turns a minus zero into zero.
    store<f32>(hit, best.instance == NOTHING ? Infinity : best.distance + 0, HIT_DISTANCES);
    store<u32>(hit, best.instance, HIT_INSTANCES);
    store<u32>(hit, best.face, HIT_FACES);
    store<f32>(hit, best.u, HIT_US);
    store<f32>(hit, best.v, HIT_VS);
    store<bool>(workspace + ray, best.backFace, HIT_BACK_FACES);
  }
}

/** Whether the ray is finite, has a direction, and has some length left to search. */
function canHit(origin: v128, direction: v128): bool {
  const XYZ = 0b111;
  const sizes = f32x4.add(f32x4.abs(origin), f32x4.abs(direction));
  const finite = i32x4.bitmask(f32x4.lt(sizes, f32x4.splat(Infinity)));
  const moving = i32x4.bitmask(f32x4.ne(direction, f32x4.splat(0)));
  const hasLength = start.distance <= best.distance && start.distance < Infinity;
  return (finite & XYZ) == XYZ && (moving & XYZ) != 0 && hasLength;
}
