import { type Bounds, transformBounds } from "../math/bounds.ts";
import type { Mat4 } from "../math/transform.ts";
import { add, length, scale, subtract, type Vec3 } from "../math/vec3.ts";
import { meshBounds, type Triangles } from "../mesh/mesh.ts";
import type { Geometry } from "./geometry.ts";

/** The smallest box in the world around a geometry, or undefined for a plane, which has none. */
export function geometryBounds(geometry: Geometry<Triangles>, m: Mat4): Bounds | undefined {
  switch (geometry.type) {
    case "sphere":
      return roundedBounds(geometry.radius, 0, m);
    case "capsule":
      return roundedBounds(geometry.radius, geometry.halfHeight, m);
    case "box":
      return transformBounds(m, {
        min: scale(geometry.halfExtents, -1),
        max: geometry.halfExtents,
      });
    case "plane":
      return undefined;
    case "triangleMesh":
      return meshBounds(geometry.mesh, m);
  }
}

function roundedBounds(radius: number, halfHeight: number, m: Mat4): Bounds {
  const reachAlong = (row: number) =>
    halfHeight * Math.abs(m[row]) + radius * length([m[row], m[4 + row], m[8 + row]]);
  const center: Vec3 = [m[12], m[13], m[14]];
  const reach: Vec3 = [reachAlong(0), reachAlong(1), reachAlong(2)];
  return { min: subtract(center, reach), max: add(center, reach) };
}
