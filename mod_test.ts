import { assertEquals } from "@std/assert";
import manifest from "./deno.json" with { type: "json" };
import * as kiln from "./mod.ts";

// A released name is promised for good: add one on purpose, and never take one away.
const PROMISED = `
  CLUSTER_GROUP_MAX_SIZE CollisionWorld ConeRenderer DEFAULT_LIMITS DEFAULT_MATERIAL DebugBuffer
  FormatError GpuError HOLE_MATERIAL InputError KilnError LOD_NODE_STATUSES LimitError LinkWorld
  LodRenderer NODE_NOT_FOUND NOT_WALKABLE NO_NEIGHBOR NavMesh OCTREE_TRAVERSAL_WGSL SceneQuery
  SceneWorld WorkerError WorkerPool bake bakeNavMeshes buildInstanceBvh buildLod buildMeshBvh
  buildSvo castAllHits castRay castRayAll castRayAny checkGeometry closestPointOn clustersAsMesh
  composeTransform convexHull convexPolygon convexPolygonCount cookConvexMesh cookConvexMeshSafe
  cookConvexPolygons cookHeightField cookTriangleMesh createHits createNavSourceCache
  createRayCaster createScene createSensorRig decodeCollision decodeConvexMesh decodeHeightField
  decodeLod decodeNavMeshes decodeSvo decodeTriangleMesh drawNavSteps encodeConvexMesh
  encodeHeightField encodeLod encodeNavMeshes encodePng encodeSvo encodeTriangleMesh exportDetour
  exportModel findOctreeNode geometriesOverlap geometryContacts geometryPenetration
  geometryTriangles getTriangle hitAt loadModel loadScene lodCut lodFaults lodTree massProperties
  modifyHeightField navMeshSurface octreeOfCells openGpu openLod packRays pagesForView planeFromPose
  poseFromPlane poseFromSegment raycastGeometry readHeightPng readHeightR16 refitMeshBvh
  refitTriangleMesh render saveCells sceneModel selectClusters startNavStreamer supportVertex
  sweepGeometry updateSvo validateConvexPolygons validateTriangleMesh voxelizeScene worldBounds
`.trim().split(/\s+/);

Deno.test("the library exports the promised values, and no other", () => {
  assertEquals(Object.keys(kiln), PROMISED);
});

Deno.test("each system exports only what the whole library does", async () => {
  for (const path of Object.values(manifest.exports).filter((path) => path.startsWith("./src/"))) {
    const strays = Object.entries(await import(path)).filter(([name, value]) =>
      kiln[name] !== value
    );
    assertEquals(strays, [], path);
  }
});
