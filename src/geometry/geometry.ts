import type { Triangles } from "../mesh/mesh.ts";
import type { TriangleMesh } from "./triangle_mesh/triangle_mesh.ts";

/** A ball about the origin. */
export interface SphereGeometry {
  /** Tells the geometries apart. */
  type: "sphere";
  /** Above 0. */
  radius: number;
}

/** All that is within `radius` of the x axis from -`halfHeight` to `halfHeight`. */
export interface CapsuleGeometry {
  /** Tells the geometries apart. */
  type: "capsule";
  /** Above 0. */
  radius: number;
  /** Half the length of its axis, without the caps. */
  halfHeight: number;
}

/** A box about the origin. */
export interface BoxGeometry {
  /** Tells the geometries apart. */
  type: "box";
  /** Half of each side; all above 0. */
  halfExtents: readonly [number, number, number];
}

/** The half-space x ≤ 0, whose surface faces +x. */
export interface PlaneGeometry {
  /** Tells the geometries apart. */
  type: "plane";
}

/** A surface of triangles. Any number of geometries may share one mesh. */
export interface TriangleMeshGeometry<M extends Triangles = TriangleMesh> {
  /** Tells the geometries apart. */
  type: "triangleMesh";
  /** Cooked, for queries. In a scene it is the mesh as it was read. */
  mesh: M;
  /** Queries hit its back faces too, with the normal turned toward them. Default: false. */
  doubleSided?: boolean;
}

/** A geometry that holds all of its own data. */
export type PrimitiveGeometry = SphereGeometry | CapsuleGeometry | BoxGeometry | PlaneGeometry;

/** A shape in its own frame, as a plain value. */
export type Geometry<M extends Triangles = TriangleMesh> =
  | PrimitiveGeometry
  | TriangleMeshGeometry<M>;
