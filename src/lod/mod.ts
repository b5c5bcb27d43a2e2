/**
 * Cluster LOD in the manner of Nanite: a hierarchy of small clusters in which any cut is a whole
 * surface, a BVH that finds a view's cut, and a renderer that draws it.
 *
 * ```ts
 * import { loadScene, sceneModel } from "@kiln/kiln";
 * import { buildLod, lodCut, selectClusters } from "@kiln/kiln/lod";
 *
 * const scene = await loadScene("courtyard", { readFile: Deno.readFile });
 * const lod = await buildLod(sceneModel(scene));
 * const coarse = lodCut(lod, 0.05);
 * const seen = selectClusters(lod, {
 *   camera: { position: [0, 5, 30], target: [0, 0, 0] },
 *   size: [640, 360],
 * });
 * console.log(coarse.instances.length, seen.triangles);
 * ```
 *
 * @module
 */

export { buildLod } from "./build/build.ts";
export { lodTree } from "./bvh/flatten.ts";
export { LOD_NODE_STATUSES, type LodBvh, type LodNode, type LodNodeStatus } from "./bvh/node.ts";
export { lodFaults } from "./check/validate.ts";
export type { LodCounts, LodFrame, VisibilityBuffer } from "./draw/frame.ts";
export { LodRenderer, type LodRendererOptions } from "./draw/renderer.ts";
export {
  CLUSTER_GROUP_MAX_SIZE,
  type ClusterLod,
  type GridSteps,
  type LodClusters,
  type LodGroups,
  type LodMesh,
  type LodObject,
  type LodPages,
} from "./lod.ts";
export type { LodOptions } from "./options.ts";
export { clustersAsMesh, lodCut } from "./select/cut.ts";
export type { LodView } from "./select/sight.ts";
export {
  type LodSelection,
  pagesForView,
  type PlacedClusters,
  selectClusters,
  type SelectionCounts,
} from "./select/traverse.ts";
export type { LodSphere } from "./spheres.ts";
export { decodeLod, encodeLod } from "./storage/file.ts";
export { type LodStream, openLod, type ReadRange } from "./storage/stream.ts";
