// PhysX 5.6 in WebAssembly. A thin wrapper of bindings with unusable types.
// deno-lint-ignore-file no-explicit-any

import createModule from "physx-js-webidl";

/** An object of the bindings. */
export type Px = any;

/** The build is for browsers: it wants `window`, refuses `process`, and cannot read its own file. */
async function instantiate(): Promise<Px> {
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
export const px: Px = await instantiate();

const tolerances = new px.PxTolerancesScale();
const foundation = px.CreateFoundation(
  px.PHYSICS_VERSION,
  new px.PxDefaultAllocator(),
  new px.PxDefaultErrorCallback(),
);
px.CreatePhysics(px.PHYSICS_VERSION, foundation, tolerances);

/** What all cooking uses. */
export const cookingParams: Px = new px.PxCookingParams(tolerances);

type Numbers = Float32Array | Uint32Array | Int16Array;
type Point = readonly [number, number, number];

/** Copies an array into PhysX's heap, for good. */
function upload({ buffer, byteOffset, byteLength }: Numbers): number {
  const pointer = px._webidl_malloc(byteLength);
  px.HEAPU8.set(new Uint8Array(buffer, byteOffset, byteLength), pointer);
  return pointer;
}

/** Points a PxBoundedData at a copy of an array's triples. */
function setTriples(target: Px, array: Numbers): void {
  target.data = upload(array);
  target.stride = 3 * array.BYTES_PER_ELEMENT;
  target.count = array.length / 3;
}

/** A PxTriangleMeshDesc, for `px.CreateTriangleMesh(cookingParams, description)`. */
export function describeMesh(
  { positions, indices }: { positions: ArrayLike<number>; indices: ArrayLike<number> },
): Px {
  const description = new px.PxTriangleMeshDesc();
  setTriples(description.points, new Float32Array(positions));
  setTriples(description.triangles, new Uint32Array(indices));
  return description;
}

/** The hull of points as a PxConvexMesh. `flags` are names in PxConvexFlag. */
export function cookHull(points: ArrayLike<number>, vertexLimit = 255, flags: string[] = []): Px {
  const description = new px.PxConvexMeshDesc();
  setTriples(description.points, new Float32Array(points));
  description.flags = new px.PxConvexFlags(
    bitsOf(px.PxConvexFlagEnum, ["eCOMPUTE_CONVEX", ...flags]),
  );
  // The binding has no vertexLimit. It is the 16-bit word after the flags.
  const slot = px.getPointer(description.flags) / 2 + 1;
  if (px.HEAPU16[slot] !== 255) throw new Error("PxConvexMeshDesc has an unexpected layout");
  px.HEAPU16[slot] = vertexLimit;
  return px.CreateConvexMesh(cookingParams, description);
}

/** A PxHeightField. A sample is two numbers: its height, and then its materials and its flag. */
export function cookField(
  { rows, columns, samples }: { rows: number; columns: number; samples: Int16Array },
): Px {
  const description = new px.PxHeightFieldDesc();
  description.nbRows = rows;
  description.nbColumns = columns;
  description.samples.data = upload(samples);
  description.samples.stride = 4;
  return px.CreateHeightField(description);
}

/** x, y and z of each vertex of a PxConvexMesh or a PxTriangleMesh. */
export function verticesOf(mesh: Px): Float32Array {
  const start = px.getPointer(mesh.getVertices());
  return new Float32Array(px.HEAPU8.buffer, start, 3 * mesh.getNbVertices()).slice();
}

type Primitive =
  | { type: "sphere"; radius: number }
  | { type: "capsule"; radius: number; halfHeight: number }
  | { type: "box"; halfExtents: Point }
  | { type: "plane" };

/** The PxGeometry of a shape that needs no cooking. */
export function toPrimitive(geometry: Primitive): Px {
  switch (geometry.type) {
    case "sphere":
      return new px.PxSphereGeometry(geometry.radius);
    case "capsule":
      return new px.PxCapsuleGeometry(geometry.radius, geometry.halfHeight);
    case "box":
      return new px.PxBoxGeometry(...geometry.halfExtents);
    case "plane":
      return new px.PxPlaneGeometry();
  }
}

export function toVector(vector: Point): Px {
  return new px.PxVec3(...vector);
}

export function fromVector({ x, y, z }: Px): [number, number, number] {
  return [x, y, z];
}

/** The rotation must be of unit length. */
export function toTransform(pose: { position?: Point; rotation?: readonly number[] }): Px {
  const { position = [0, 0, 0], rotation = [0, 0, 0, 1] } = pose;
  return new px.PxTransform(toVector(position), new px.PxQuat(...rotation));
}

/** The default PxHitFlags, and those named. */
export function hitFlags(...names: string[]): Px {
  return new px.PxHitFlags(bitsOf(px.PxHitFlagEnum, ["eDEFAULT", ...names]));
}

function bitsOf(flags: Record<string, number>, names: string[]): number {
  return names.reduce((all, name) => all | flags[name], 0);
}
