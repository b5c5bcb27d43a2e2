// Detour picks its corridor by the midpoints of edges, so on an empty tiled floor a path bends at
// the corners of tiles. It fails the case nav-straight.
// https://github.com/recastnavigation/recastnavigation/issues/239
//
//   deno run adapters/faults/recast_needless_corner.ts

import { init, NavMeshQuery } from "recast-navigation";
import { generateTiledNavMesh } from "recast-navigation/generators";

await init();
const { navMesh } = generateTiledNavMesh(
  [-20, 0, -20, -20, 0, 20, 20, 0, 20, 20, 0, -20],
  [0, 1, 2, 0, 2, 3],
  { cs: 0.2, ch: 0.1, walkableHeight: 18, walkableClimb: 5, walkableRadius: 2, tileSize: 32 },
);
const { path } = new NavMeshQuery(navMesh!)
  .computePath({ x: -15, y: 0, z: -12 }, { x: 15, y: 0, z: 4 });
console.log("Expected: two points, since nothing is in the way");
console.log("Found:", path);
