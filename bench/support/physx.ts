// PhysX 5 in WebAssembly, for benchmarks and tests. A thin wrapper of bindings with unusable types.
// deno-lint-ignore-file no-explicit-any

import createModule from "physx-js-webidl";
import { bytesOf, memoize, type TypedArray } from "../../src/core/arrays.ts";
import type { ConvexMesh } from "../../src/geometry/convex/convex_mesh.ts";
import type { Geometry, MeshScale } from "../../src/geometry/geometry.ts";
import type { HeightField } from "../../src/geometry/height_field/height_field.ts";
import type { Pose } from "../../src/geometry/pose.ts";
import { NO_ROTATION } from "../../src/math/transform.ts";
import type { Vec3 } from "../../src/math/vec3.ts";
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

/** Copies an array into PhysX's heap, for good. */
function upload(array: TypedArray): number {
  const pointer = px._webidl_malloc(array.byteLength);
  px.HEAPU8.set(bytesOf(array), pointer);
  return pointer;
}

/** Points a PxBoundedData at a copy of an array's triples. */
export function setTriples(target: any, array: TypedArray): void {
  target.data = upload(array);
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

/** The hull of points as a PxConvexMesh. */
export function cookHull(points: Float32Array, vertexLimit = 255): any {
  const description = new px.PxConvexMeshDesc();
  setTriples(description.points, points);
  description.flags = new px.PxConvexFlags(px.PxConvexFlagEnum.eCOMPUTE_CONVEX);
  // The binding has no vertexLimit. It is the 16-bit word after the flags.
  const slot = px.getPointer(description.flags) / 2 + 1;
  if (px.HEAPU16[slot] !== 255) throw new Error("PxConvexMeshDesc has an unexpected layout");
  px.HEAPU16[slot] = vertexLimit;
  return px.CreateConvexMesh(cookingParams, description);
}

/** x, y and z of each vertex of a PxConvexMesh. */
export function hullVertices(mesh: any): Float32Array {
  const start = px.getPointer(mesh.getVertices());
  return new Float32Array(px.HEAPU8.buffer, start, 3 * mesh.getNbVertices()).slice();
}

export function toVector(vector: Vec3): any {
  return new px.PxVec3(...vector);
}

export function fromVector({ x, y, z }: any): Vec3 {
  return [x, y, z];
}

/** The rotation must be of unit length. */
export function toTransform({ position = [0, 0, 0], rotation = NO_ROTATION }: Pose): any {
  return new px.PxTransform(toVector(position), new px.PxQuat(...rotation));
}

/** The default PxHitFlags, and those named. */
export function hitFlags(...names: string[]): any {
  const flags = px.PxHitFlagEnum;
  return new px.PxHitFlags(names.reduce((all, name) => all | flags[name], flags.eDEFAULT));
}

/** The same geometry as a PxGeometry. PhysX cooks it anew, from vertices or samples. */
export function toGeometry(geometry: Geometry): any {
  switch (geometry.type) {
    case "sphere":
      return new px.PxSphereGeometry(geometry.radius);
    case "capsule":
      return new px.PxCapsuleGeometry(geometry.radius, geometry.halfHeight);
    case "box":
      return new px.PxBoxGeometry(...geometry.halfExtents);
    case "plane":
      return new px.PxPlaneGeometry();
    case "convexMesh":
      return new px.PxConvexMeshGeometry(hullOf(geometry.mesh), toMeshScale(geometry));
    case "triangleMesh":
      return new px.PxTriangleMeshGeometry(
        meshOf(geometry.mesh),
        toMeshScale(geometry),
        meshFlags(geometry),
      );
    case "heightField": {
      const { field, heightScale, rowScale, columnScale } = geometry;
      const scales = [heightScale, rowScale, columnScale];
      return new px.PxHeightFieldGeometry(fieldOf(field), meshFlags(geometry), ...scales);
    }
  }
}

const hullOf = memoize((mesh: ConvexMesh) => cookHull(new Float32Array(mesh.vertices)));
const meshOf = memoize((mesh: Triangles) =>
  px.CreateTriangleMesh(cookingParams, describeMesh(mesh))
);
const fieldOf = memoize(({ rows, columns, samples }: HeightField) => {
  const description = new px.PxHeightFieldDesc();
  description.nbRows = rows;
  description.nbColumns = columns;
  description.samples.data = upload(samples);
  description.samples.stride = 4;
  return px.CreateHeightField(description);
});

function toMeshScale({ scale = [1, 1, 1], scaleRotation = NO_ROTATION }: MeshScale): any {
  return new px.PxMeshScale(toVector(scale), new px.PxQuat(...scaleRotation));
}

function meshFlags({ doubleSided }: { doubleSided?: boolean }): any {
  return new px.PxMeshGeometryFlags(doubleSided ? px.PxMeshGeometryFlagEnum.eDOUBLE_SIDED : 0);
}
