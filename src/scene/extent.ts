// Where objects reach to, without a pass over the vertices of every instance.

import { memoize } from "../core/arrays.ts";
import { InputError, quoted } from "../core/errors.ts";
import { geometryBounds } from "../geometry/bounds.ts";
import type { Geometry } from "../geometry/geometry.ts";
import { dataTransform } from "../geometry/scale.ts";
import { type Bounds, EMPTY_BOUNDS, transformBounds, union } from "../math/bounds.ts";
import type { Mat4 } from "../math/transform.ts";
import { checkTriangles, meshBounds, type Triangles } from "../mesh/mesh.ts";

interface Placed {
  geometry: Geometry<Triangles>;
  transform: Mat4;
}

/** Beyond this, the square of a coordinate does not fit a 32-bit float. */
const FARTHEST = 1e18;

/** Makes a function that boxes an object, perhaps loosely. It reads each mesh once. */
function looseBoxer(): (object: Placed) => Bounds {
  const ownBounds = memoize((mesh: Triangles) => meshBounds(mesh));
  return ({ geometry, transform }) =>
    geometry.type === "triangleMesh"
      ? transformBounds(dataTransform(geometry, transform), ownBounds(geometry.mesh))
      : geometryBounds(geometry, transform) ?? EMPTY_BOUNDS;
}

/** The smallest box around all but the planes. */
export function finiteBounds(objects: readonly Placed[]): Bounds {
  const looseBoundsOf = looseBoxer();
  let bounds = EMPTY_BOUNDS;
  for (const object of objects) {
    const { min, max } = looseBoundsOf(object);
    const isInside = min.every((low, axis) =>
      low >= bounds.min[axis] && max[axis] <= bounds.max[axis]
    );
    if (!isInside) bounds = union(bounds, geometryBounds(object.geometry, object.transform)!);
  }
  return bounds;
}

/** Throws unless every mesh is sound, and every object is where the stages can compute with it. */
export function checkObjects(objects: readonly (Placed & { id: number; name: string })[]): void {
  const looseBoundsOf = looseBoxer();
  const soundMeshes = new Set<Triangles>();
  for (const object of objects) {
    const { id, name, geometry, transform } = object;
    const what = `Object ${id}${name && ` (${quoted(name)})`}`;
    if (geometry.type === "triangleMesh" && !soundMeshes.has(geometry.mesh)) {
      checkTriangles(geometry.mesh, what);
      soundMeshes.add(geometry.mesh);
    }
    const box = looseBoundsOf(object);
    const numbers = box === EMPTY_BOUNDS ? transform : [...transform, ...box.min, ...box.max];
    const wild = numbers.find((value) => !(Math.abs(value) <= FARTHEST));
    if (wild !== undefined) {
      throw new InputError(
        `${what}: its size or place has ${wild}, and must be within ±${FARTHEST.toExponential()}`,
      );
    }
  }
}
