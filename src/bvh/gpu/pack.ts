// Lays both levels out as one array of vec4u for shaders/bvh/trace.wgsl. Links are indices into it,
// and the top level's root is at 0.
//
//   node      min xyz, first | max xyz, count
//   triangle  vertex xyz, face | vertex xyz | vertex xyz
//   instance  root, number, mask, double-sided | three columns to the mesh's axes | position | its remainder

import { columnOf } from "../../math/transform.ts";
import { scale as scaled } from "../../math/vec3.ts";
import { triangleCount } from "../../mesh/mesh.ts";
import { type Bvh, nodeCount } from "../bvh.ts";
import type { InstanceBvh } from "../instance_bvh.ts";
import { faceOf, type MeshBvh, unitScaleOf } from "../mesh_bvh.ts";

const NODE_SIZE = 2;
const TRIANGLE_SIZE = 3;
const INSTANCE_SIZE = 6;

/** One buffer, seen as both types. */
interface Words {
  u32: Uint32Array;
  f32: Float32Array;
}

export function packWorldForGpu({ bvh, order, instances }: InstanceBvh): Uint32Array {
  const firstInstance = NODE_SIZE * nodeCount(bvh);
  let size = firstInstance + INSTANCE_SIZE * order.length;
  const roots = new Map<MeshBvh, number>();
  for (const { mesh } of instances) {
    if (roots.has(mesh)) continue;
    roots.set(mesh, size);
    size += NODE_SIZE * nodeCount(mesh.bvh) + TRIANGLE_SIZE * triangleCount(mesh);
  }

  const u32 = new Uint32Array(4 * size);
  const words = { u32, f32: new Float32Array(u32.buffer) };
  writeNodes(words, 0, bvh, 1, INSTANCE_SIZE);
  for (const [mesh, root] of roots) {
    writeNodes(words, root, mesh.bvh, unitScaleOf(mesh), TRIANGLE_SIZE);
    writeTriangles(words, root + NODE_SIZE * nodeCount(mesh.bvh), mesh);
  }

  order.forEach((number, place) => {
    const { mesh, transform, inverse, mask, doubleSided } = instances[number];
    const at = firstInstance + INSTANCE_SIZE * place;
    const position = columnOf(transform, 3);
    const vectors = [
      ...[0, 1, 2].map((column) => scaled(columnOf(inverse, column), unitScaleOf(mesh))),
      position,
      position.map((x) => x - Math.fround(x)),
    ];
    u32.set([roots.get(mesh)!, number, mask, Number(doubleSided)], 4 * at);
    vectors.forEach((vector, i) => words.f32.set(vector, 4 * (at + 1 + i)));
  });
  return u32;
}

/** The tree's primitives, of `primitiveSize` each, follow its nodes. */
function writeNodes(
  { u32, f32 }: Words,
  root: number,
  bvh: Bvh,
  scale: number,
  primitiveSize: number,
): void {
  const { bounds, links } = bvh;
  const primitives = root + NODE_SIZE * nodeCount(bvh);
  for (let node = 0; node < nodeCount(bvh); node++) {
    const at = 4 * (root + NODE_SIZE * node);
    const first = links[2 * node], count = links[2 * node + 1];
    for (let axis = 0; axis < 3; axis++) {
      f32[at + axis] = bounds[6 * node + axis] * scale;
      f32[at + 4 + axis] = bounds[6 * node + 3 + axis] * scale;
    }
    u32[at + 3] = count === 0 ? root + NODE_SIZE * first : primitives + primitiveSize * first;
    u32[at + 7] = count;
  }
}

function writeTriangles({ u32, f32 }: Words, start: number, mesh: MeshBvh): void {
  const { positions, indices } = mesh;
  const scale = unitScaleOf(mesh);
  for (let corner = 0; corner < indices.length; corner++) {
    const at = 4 * (start + corner);
    for (let axis = 0; axis < 3; axis++) {
      f32[at + axis] = positions[3 * indices[corner] + axis] * scale;
    }
    if (corner % 3 === 0) u32[at + 3] = faceOf(mesh, corner / 3);
  }
}
