/**
 * Collision geometry: cooking, and queries on what was cooked.
 *
 * @module
 */

export type {
  BoxGeometry,
  CapsuleGeometry,
  Geometry,
  PlaneGeometry,
  PrimitiveGeometry,
  SphereGeometry,
  TriangleMeshGeometry,
} from "../geometry/geometry.ts";
export type { Strided } from "../geometry/strided.ts";
export { geometryTriangles, type Surroundings } from "../geometry/tessellate.ts";
export type { Removed } from "../geometry/triangle_mesh/clean.ts";
export {
  type CookedTriangleMesh,
  cookTriangleMesh,
  validateTriangleMesh,
} from "../geometry/triangle_mesh/cook.ts";
export type { TriangleMeshInput } from "../geometry/triangle_mesh/input.ts";
export type { TriangleMeshOptions } from "../geometry/triangle_mesh/options.ts";
export { decodeTriangleMesh, encodeTriangleMesh } from "../geometry/triangle_mesh/storage.ts";
export { NO_NEIGHBOR, type TriangleMesh } from "../geometry/triangle_mesh/triangle_mesh.ts";
export type { Collider, CollisionScene } from "./collision_scene.ts";
export { type RaycastHit, type RaycastQuery, SceneQuery } from "./scene_query.ts";
