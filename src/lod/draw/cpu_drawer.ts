// A frame in plain TypeScript, with the two-pass occlusion culling of Haar and Aaltonen,
// "GPU-Driven Rendering Pipelines", SIGGRAPH 2015.

import { trianglesIn } from "../lod.ts";
import type { Placement, Sight } from "../select/sight.ts";
import { traverse } from "../select/traverse.ts";
import type { Drawer, FrameSettings, LodFrame, Resident } from "./frame.ts";
import { DepthPyramid } from "./pyramid.ts";
import { Raster } from "./raster.ts";

export class CpuDrawer implements Drawer {
  readonly description = "plain TypeScript";
  readonly #resident: Resident;
  #lastFrame?: { pyramid: DepthPyramid; placements: Placement[] };

  constructor(resident: Resident) {
    this.#resident = resident;
  }

  draw(sight: Sight, { occlusion, sample }: FrameSettings): Promise<LodFrame> {
    const { lod, errors } = this.#resident, { view, placements } = sight, { box } = lod.clusters;
    const { objects, clusters, counts } = traverse(lod, sight, errors);
    const raster = new Raster(this.#resident, sight, sample);
    const drawn = {
      culledByOcclusion: 0,
      clustersDrawn: 0,
      clustersDrawnLate: 0,
      trianglesDrawn: 0,
    };
    const draw = (i: number): void => {
      raster.drawCluster(objects[i], clusters[i]);
      drawn.clustersDrawn++;
      drawn.trianglesDrawn += trianglesIn(lod, clusters[i]);
    };

    // 1. Draw what would have shown in the last frame. A wrong guess only costs time.
    const last = occlusion ? this.#lastFrame : undefined;
    const deferred: number[] = [];
    for (let i = 0; i < clusters.length; i++) {
      if (last?.pyramid.hides(last.placements[objects[i]], box, clusters[i])) deferred.push(i);
      else draw(i);
    }

    // 2. Test the rest against what this frame has drawn, which is no guess.
    if (deferred.length > 0) {
      const pyramid = new DepthPyramid(raster.depths, view);
      const late = deferred.filter((i) => !pyramid.hides(placements[objects[i]], box, clusters[i]));
      late.forEach(draw);
      drawn.clustersDrawnLate = late.length;
      drawn.culledByOcclusion = deferred.length - late.length;
    }

    if (occlusion) this.#lastFrame = { pyramid: new DepthPyramid(raster.depths, view), placements };
    return Promise.resolve({ visibility: raster.visibility, counts: { ...counts, ...drawn } });
  }

  [Symbol.dispose](): void {
    this.#lastFrame = undefined;
  }
}
