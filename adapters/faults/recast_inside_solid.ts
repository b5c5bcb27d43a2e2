// Recast takes triangles, so a solid is hollow to it, and the floor inside a tall box is walkable.
// It fails the case nav-solids. https://github.com/recastnavigation/recastnavigation/issues/340
//
//   deno run adapters/faults/recast_inside_solid.ts

import { init, NavMeshQuery } from "recast-navigation";
import { generateSoloNavMesh } from "recast-navigation/generators";

const floor = [[-8, 0, -8], [-8, 0, 8], [8, 0, 8], [8, 0, -8]];
const box = [0, 4].flatMap((y) => [[-3, y, -3], [-3, y, 3], [3, y, 3], [3, y, -3]]);
const quads = [
  [0, 1, 2, 3],
  [7, 6, 5, 4],
  [8, 9, 10, 11],
  [4, 5, 9, 8],
  [5, 6, 10, 9],
  [6, 7, 11, 10],
  [7, 4, 8, 11],
];

await init();
const { navMesh } = generateSoloNavMesh(
  [...floor, ...box].flat(),
  quads.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]),
  { cs: 0.2, ch: 0.1, walkableHeight: 18, walkableClimb: 5, walkableRadius: 2 },
);
const { nearestRef, nearestPoint } = new NavMeshQuery(navMesh!)
  .findNearestPoly({ x: 0, y: 0, z: 0 }, { halfExtents: { x: 1, y: 1, z: 1 } });
console.log("Expected: nothing walkable inside the box");
console.log("Found:", nearestRef ? nearestPoint : "nothing");
