import type { Geometry } from "../geometry/geometry.ts";
import type { Mat4 } from "../math/transform.ts";

/** A cooked geometry, placed in the world. */
export interface Collider {
  /** The number of its object in the scene. */
  object: number;
  /** Which instance of the object's file it is, where the file has several. */
  part?: number;
  /** The object's name, or empty. */
  name: string;
  /** Its shape. */
  geometry: Geometry;
  /** From the geometry to the world. */
  transform: Mat4;
  /** The names of the materials that a mesh's material indices refer to. */
  materials: string[];
  /** From 0 to 31. */
  layer: number;
  /** Whether it may move. */
  dynamic: boolean;
}

/** What collision.kiln holds. */
export interface CollisionScene {
  /** In order of object, and then of part. */
  colliders: Collider[];
}
