// The cooked geometry as a scene again, for pictures and for export.

import type { MeshBvh } from "../../bvh/mesh_bvh.ts";
import { memoize } from "../../core/arrays.ts";
import { expandedBvh } from "../../geometry/triangle_mesh/compact_bvh.ts";
import type { TriangleMesh } from "../../geometry/triangle_mesh/triangle_mesh.ts";
import type { Runtime } from "../../gpu/runtime.ts";
import { idColor } from "../../image/color.ts";
import type { Mesh } from "../../mesh/mesh.ts";
import type { CollisionScene } from "../../query/collision_scene.ts";
import { render, sizeWithin } from "../../render/render.ts";
import { createScene, type Scene } from "../../scene/scene.ts";
import { DEFAULT_MATERIAL } from "../../view/material.ts";
import type { Picture } from "../stage.ts";

/** The colliders as a scene with no materials, and the cooked tree of each of its meshes. */
export function collisionAsScene(
  { colliders }: CollisionScene,
): { scene: Scene; trees: Map<Mesh, MeshBvh> } {
  const trees = new Map<Mesh, MeshBvh>();
  const plainMesh = memoize(({ positions, indices, bvh }: TriangleMesh): Mesh => {
    const mesh = { positions, indices: new Uint32Array(indices) };
    trees.set(mesh, { ...mesh, bvh: expandedBvh(bvh) });
    return mesh;
  });
  const objects = colliders.map(({ name, geometry, transform }) => ({
    name,
    transform,
    geometry: geometry.type === "triangleMesh"
      ? { ...geometry, mesh: plainMesh(geometry.mesh) }
      : geometry,
  }));
  return { scene: createScene(objects), trees };
}

export async function drawCollision(
  collision: CollisionScene,
  source: Scene,
  side: number,
  runtime: Runtime,
): Promise<Picture[]> {
  const { scene: bare, trees } = collisionAsScene(collision);
  const objects = bare.objects.map((object, index) => {
    const doubleSided = source.objects[index].materials.some((material) => material.doubleSided);
    return {
      ...object,
      materials: [{ ...DEFAULT_MATERIAL, baseColor: idColor(index), doubleSided }],
    };
  });
  const scene = { ...source, objects, lights: [] };
  const size = sizeWithin(side, source.cameras[0]?.aspect);
  const colliders = await render(scene, { size }, runtime, { trees });
  const cost = await render(scene, { size, mode: "bvh-cost" }, runtime, { trees });
  return [
    {
      name: "colliders",
      caption: "The cooked geometry, with a colour for each collider",
      image: colliders.image,
    },
    {
      name: "cost",
      caption:
        `Nodes visited and triangles tested for each ray; pale yellow is ${cost.counts.maxCost}`,
      image: cost.image,
    },
  ];
}
