// The <collision> or <visual> shapes of a URDF link, as one mesh.

import { sequence } from "../../core/arrays.ts";
import { InputError, quoted } from "../../core/errors.ts";
import { boxMesh, capsuleMesh } from "../../geometry/tessellate.ts";
import { composeTransform, IDENTITY, type Mat4, multiplyTransforms } from "../../math/transform.ts";
import { cosDegrees, sinDegrees } from "../../math/trig.ts";
import { scale, vec3At } from "../../math/vec3.ts";
import { mergeMeshes } from "../../mesh/merge.ts";
import { type Mesh, transformMesh, triangleCount } from "../../mesh/mesh.ts";
import type { Model } from "../model.ts";
import type { UrdfElement } from "./element.ts";

/** Loads the mesh file that a URDF names. */
export type MeshLoader = (filename: string) => Promise<Model>;

const CYLINDER_SIDES = 48;
/** Kiln's capsules lie along x, and URDF's along z. */
const X_TO_Z: Mat4 = [0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1];

export async function linkMesh(shapes: UrdfElement[], load: MeshLoader): Promise<Mesh | undefined> {
  const parts: Mesh[] = [];
  for (const shape of shapes) {
    const geometry = shape.requiredChild("geometry"), [solid] = geometry.children();
    if (!solid) throw geometry.error("is empty");
    const origin = composeTransform(shape.origin());
    for (const { mesh, transform } of await piecesOf(solid, load)) {
      const { positions, indices, normals, faceIds } = mesh;
      const bare = { positions, indices, normals, faceIds };
      parts.push(transformMesh(bare, multiplyTransforms(origin, transform)));
    }
  }
  return parts.length > 1 ? { ...mergeMeshes(parts), faceIds: facesOfAll(parts) } : parts[0];
}

/** Each part's face ids, counted on from the last of the part before. */
function facesOfAll(parts: Mesh[]): Uint32Array {
  const faces = new Uint32Array(parts.reduce((sum, part) => sum + triangleCount(part), 0));
  let triangle = 0, firstFace = 0;
  for (const part of parts) {
    const own = part.faceIds ?? sequence(triangleCount(part));
    faces.set(own.map((face) => firstFace + face), triangle);
    triangle += own.length;
    firstFace += own.reduce((count, face) => Math.max(count, face + 1), 0);
  }
  return faces;
}

async function piecesOf(
  solid: UrdfElement,
  load: MeshLoader,
): Promise<{ mesh: Mesh; transform: Mat4 }[]> {
  if (solid.tag !== "mesh") {
    return [{ mesh: primitiveMesh(solid), transform: solid.tag === "capsule" ? X_TO_Z : IDENTITY }];
  }
  const scaling = composeTransform({ scale: solid.vector("scale", "1 1 1") });
  const { instances } = await load(solid.text("filename")).catch((error) => {
    if (error instanceof InputError) error.message += ` (named by ${solid.place})`;
    throw error;
  });
  return instances.map(({ mesh, transform }) => {
    return { mesh, transform: multiplyTransforms(scaling, transform) };
  });
}

function primitiveMesh(solid: UrdfElement): Mesh {
  const sizes = (attribute: string, count = 1) => {
    const values = solid.measures(attribute, count);
    if (values.every((value) => value >= 0)) return values;
    throw solid.error(`${attribute}: must not be negative, but is ${quoted(values.join(" "))}`);
  };
  switch (solid.tag) {
    case "box":
      return boxMesh(scale(vec3At(sizes("size", 3), 0), 0.5));
    case "sphere":
      return capsuleMesh(sizes("radius")[0], 0);
    case "capsule":
      return capsuleMesh(sizes("radius")[0], sizes("length")[0] / 2);
    case "cylinder":
      return cylinderMesh(sizes("radius")[0], sizes("length")[0] / 2);
    default:
      throw solid.error("expected a box, a sphere, a cylinder, a capsule or a mesh");
  }
}

/** About the z axis. Its vertices are the middles of its ends, and then pairs around it. */
function cylinderMesh(radius: number, halfLength: number): Mesh {
  const positions = [0, 0, -halfLength, 0, 0, halfLength], indices: number[] = [];
  for (let side = 0; side < CYLINDER_SIDES; side++) {
    const angle = 360 * side / CYLINDER_SIDES;
    const x = radius * cosDegrees(angle), y = radius * sinDegrees(angle);
    positions.push(x, y, -halfLength, x, y, halfLength);
    const low = 2 + 2 * side, high = low + 1;
    const nextLow = 2 + 2 * ((side + 1) % CYLINDER_SIDES), nextHigh = nextLow + 1;
    indices.push(0, nextLow, low, low, nextLow, nextHigh, low, nextHigh, high, 1, high, nextHigh);
  }
  return { positions: new Float32Array(positions), indices: new Uint32Array(indices) };
}
