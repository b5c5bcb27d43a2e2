// PhysX 5 in WebAssembly, for benchmarks and tests. A thin wrapper of bindings with unusable types.
// deno-lint-ignore-file no-explicit-any

import createModule from "physx-js-webidl";
import { bytesOf, type TypedArray } from "../../src/core/arrays.ts";
import type { Triangles } from "../../src/mesh/mesh.ts";

/** The build is for browsers: it wants `window`, refuses `process`, and cannot read its own file. */
async function instantiate(): Promise<any> {
  const wasmBinary = await Deno.readFile(
    new URL(import.meta.resolve("physx-js-webidl/physx-js-webidl.wasm")),
  );
  const scope = globalThis as any;
  const process = Object.getOwnPropertyDescriptor(scope, "process")!;
  delete scope.process;
  scope.window = scope;
  try {
    return await (createModule as any)({ wasmBinary });
  } finally {
    delete scope.window;
    Object.defineProperty(scope, "process", process);
  }
}

/** The module. Its static functions are on each class's prototype. */
export const px: any = await instantiate();

const tolerances = new px.PxTolerancesScale();
const foundation = px.CreateFoundation(
  px.PHYSICS_VERSION,
  new px.PxDefaultAllocator(),
  new px.PxDefaultErrorCallback(),
);
px.CreatePhysics(px.PHYSICS_VERSION, foundation, tolerances);

/** The default cooking parameters. */
export const cookingParams: any = new px.PxCookingParams(tolerances);

/** Copies an array into PhysX's heap, for good, and points a PxBoundedData at its triples. */
export function setTriples(target: any, array: TypedArray): void {
  const pointer = px._webidl_malloc(array.byteLength);
  px.HEAPU8.set(bytesOf(array), pointer);
  target.data = pointer;
  target.stride = 3 * array.BYTES_PER_ELEMENT;
  target.count = array.length / 3;
}

/** A PxTriangleMeshDesc, for `px.CreateTriangleMesh(cookingParams, description)`. */
export function describeMesh({ positions, indices }: Triangles): any {
  const description = new px.PxTriangleMeshDesc();
  setTriples(description.points, positions);
  setTriples(description.triangles, new Uint32Array(indices));
  return description;
}
