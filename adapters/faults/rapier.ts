// Where Rapier 0.21.0 fails a golden case, each as a few lines with none of Kiln's code.
//
//   deno run adapters/faults/rapier.ts

import rapier from "@dimforge/rapier3d-compat";
import { report } from "./report.ts";

await rapier.init();
const world = new rapier.World({ x: 0, y: 0, z: 0 });

function castDown(description: rapier.ColliderDesc, x: number, z: number) {
  const ray = new rapier.Ray({ x, y: 9, z }, { x: 0, y: -1, z: 0 });
  return world.createCollider(description).castRayAndGetNormal(ray, 99, true);
}

{
  // https://github.com/dimforge/rapier/issues/165
  const heights = new Float32Array(16).map((_, at) => at >> 2);
  const slope = rapier.ColliderDesc.heightfield(3, 3, heights, { x: 3, y: 1, z: 3 });
  report("query-raycast-height-field", "distance of a vertical ray at a sample", {
    right: 7,
    found: castDown(slope, 0.5, 0.5)?.timeOfImpact,
  });
}

{
  // The id is 0 on every front and 1 on every back, and nothing else in a hit names a triangle.
  const positions = new Float32Array([0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1]);
  const square = rapier.ColliderDesc.trimesh(positions, new Uint32Array([0, 1, 2, 2, 1, 3]));
  report("query-raycast, query-raycast-mesh", "featureId of a ray at triangle 1", {
    right: 1,
    found: castDown(square, 0.75, 0.75)?.featureId,
  });
}
