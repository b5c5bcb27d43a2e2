import { InputError } from "../core/errors.ts";
import type { Triangles } from "../mesh/mesh.ts";
import { checkNonZero, checkNotNegative, checkPositive, checkVector, refuse } from "./checks.ts";
import type { Geometry, MeshScale } from "./geometry.ts";
import { LARGEST_SCALE, SMALLEST_SCALE } from "./primitive_schemas.ts";

/** Throws an `InputError`, with the parameter's name and value, unless the geometry is valid. */
export function checkGeometry(geometry: Geometry<Triangles>, where = "Geometry"): void {
  try {
    checkParameters(geometry);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

function checkParameters(geometry: Geometry<Triangles>): void {
  switch (geometry?.type) {
    case "sphere":
      return checkPositive(geometry.radius, "radius");
    case "capsule":
      checkPositive(geometry.radius, "radius");
      return checkNotNegative(geometry.halfHeight, "halfHeight");
    case "box":
      checkVector(geometry.halfExtents, 3, "halfExtents");
      return geometry.halfExtents.forEach((half, i) => checkPositive(half, `halfExtents[${i}]`));
    case "plane":
      return;
    case "convexMesh":
      if (!geometry.mesh?.planes) refuse("mesh", "a cooked convex mesh", geometry.mesh);
      if (geometry.maxMargin !== undefined) checkNotNegative(geometry.maxMargin, "maxMargin");
      return checkScale(geometry, false);
    case "triangleMesh":
      if (!geometry.mesh?.positions) refuse("mesh", "a triangle mesh", geometry.mesh);
      return checkScale(geometry, true);
    case "heightField":
      if (!geometry.field?.pyramid) refuse("field", "a cooked height field", geometry.field);
      checkPositive(geometry.rowScale, "rowScale");
      checkPositive(geometry.columnScale, "columnScale");
      return checkPositive(geometry.heightScale, "heightScale");
    default:
      refuse("type", "a kind of geometry", (geometry as { type?: unknown } | undefined)?.type);
  }
}

function checkScale({ scale, scaleRotation }: MeshScale, mayMirror: boolean): void {
  if (scaleRotation) checkNonZero(scaleRotation, 4, "scaleRotation");
  if (!scale) return;
  checkVector(scale, 3, "scale");
  const sizes = mayMirror ? scale.map(Math.abs) : scale;
  if (sizes.every((size) => size >= SMALLEST_SCALE && size <= LARGEST_SCALE)) return;
  refuse("scale", `${mayMirror ? "sizes" : "positive factors"} from 1e-6 to 1e6`, scale);
}
