import { type Accessor, MathUtils, Primitive, type PrimitiveTarget } from "@gltf-transform/core";
import { sequence } from "../../core/arrays.ts";
import { InputError } from "../../core/errors.ts";
import { type Mat4, transformDirection, transformPoint } from "../../math/transform.ts";
import { addScaled, type Vec3 } from "../../math/vec3.ts";
import { checkTriangles, mapVectors, type Mesh } from "../../mesh/mesh.ts";

/** How a node deforms its mesh. Kiln keeps the pose that the file was saved in. */
export interface Pose {
  /** The weight of each morph target. */
  weights: number[];
  /** For a skinned mesh, each joint's transform from the mesh to the world. */
  joints?: Mat4[];
}

export function hasTriangles(primitive: Primitive): boolean {
  return primitive.getMode() >= Primitive.Mode.TRIANGLES;
}

/** One primitive. Points and lines give their vertices and no triangle. `where` is for errors. */
export function readPrimitive(
  primitive: Primitive,
  pose: Pose,
  uvSet: number,
  where: string,
): Mesh {
  const vertices = primitive.getAttribute("POSITION")?.getCount() ?? 0;
  const attribute = (owner: Primitive | PrimitiveTarget, semantic: string, width: number) => {
    const accessor = owner.getAttribute(semantic);
    if (!accessor) return undefined;
    if (accessor.getCount() !== vertices || accessor.getElementSize() < width) {
      throw new InputError(
        `${where}: ${semantic} does not have ${width} numbers for each of ${vertices} vertices`,
      );
    }
    return floatsOf(accessor, width);
  };
  const posed = (semantic: string, transform: (m: Mat4, vector: Vec3) => Vec3) => {
    const vectors = attribute(primitive, semantic, 3);
    if (!vectors) return undefined;
    primitive.listTargets().forEach((target, index) => {
      const weight = pose.weights[index];
      if (weight) {
        attribute(target, semantic, 3)?.forEach((delta, i) => vectors[i] += weight * delta);
      }
    });
    const { joints } = pose;
    const jointNumbers = joints && attribute(primitive, "JOINTS_0", 4);
    const weights = joints && attribute(primitive, "WEIGHTS_0", 4);
    if (!jointNumbers || !weights) return vectors;
    return mapVectors(vectors, (vector, vertex) => {
      let blend: Vec3 = [0, 0, 0];
      for (let at = 4 * vertex; at < 4 * vertex + 4; at++) {
        if (weights[at] > 0) {
          blend = addScaled(blend, transform(joints[jointNumbers[at]], vector), weights[at]);
        }
      }
      return blend;
    });
  };

  const mesh: Mesh = {
    positions: posed("POSITION", transformPoint) ?? new Float32Array(),
    indices: vertices > 0 ? triangleList(primitive, vertices) : new Uint32Array(),
    normals: posed("NORMAL", transformDirection),
    uvs: attribute(primitive, `TEXCOORD_${uvSet}`, 2),
    colors: attribute(primitive, "COLOR_0", 3),
  };
  checkTriangles(mesh, where);
  return mesh;
}

/** The first `width` components of each element, with normalized integers scaled to floats. */
function floatsOf(accessor: Accessor, width: number): Float32Array {
  const stored = accessor.getArray()!, size = accessor.getElementSize();
  const type = accessor.getComponentType(), isNormalized = accessor.getNormalized();
  const floats = new Float32Array(width * accessor.getCount());
  for (let from = 0, to = 0; to < floats.length; from += size, to += width) {
    for (let k = 0; k < width; k++) {
      floats[to + k] = isNormalized
        ? MathUtils.decodeNormalizedInt(stored[from + k], type)
        : stored[from + k];
    }
  }
  return floats;
}

/** Strips and fans unrolled, in the order that section 3.7.2.1 of the glTF specification gives. */
function triangleList(primitive: Primitive, vertices: number): Uint32Array {
  if (!hasTriangles(primitive)) return new Uint32Array();
  const stored = primitive.getIndices()?.getArray();
  const order = stored ? new Uint32Array(stored) : sequence(vertices);
  if (primitive.getMode() === Primitive.Mode.TRIANGLES) return order;

  const isStrip = primitive.getMode() === Primitive.Mode.TRIANGLE_STRIP;
  const indices = new Uint32Array(3 * Math.max(0, order.length - 2));
  for (let i = 0; i < order.length - 2; i++) {
    const odd = i % 2;
    indices[3 * i] = isStrip ? order[i] : order[i + 1];
    indices[3 * i + 1] = isStrip ? order[i + 1 + odd] : order[i + 2];
    indices[3 * i + 2] = isStrip ? order[i + 2 - odd] : order[0];
  }
  return indices;
}
