import { InputError } from "../../core/errors.ts";
import { buildLod } from "../../lod/build/build.ts";
import { lodFaults } from "../../lod/check/validate.ts";
import type { ClusterLod } from "../../lod/lod.ts";
import { type LodOptions, lodOptionsSchema } from "../../lod/options.ts";
import { lodCut } from "../../lod/select/cut.ts";
import { loadLod, LOD_FORMAT, storeLod } from "../../lod/storage/file.ts";
import { summarizeLod } from "../../lod/summary.ts";
import { paintClusters, paintLevels } from "../../render/lod/modes.ts";
import { createFrame, sizeWithin } from "../../render/render.ts";
import { sceneModel } from "../../scene/scene.ts";
import type { Stage } from "../stage.ts";

export const lodStage: Stage<LodOptions, ClusterLod> = {
  format: LOD_FORMAT,
  title: "Cluster LOD",
  options: lodOptionsSchema,
  bake: (scene, options, runtime) => buildLod(sceneModel(scene), options, runtime),
  store: storeLod,
  load: loadLod,
  validate: lodFaults,
  summarize: summarizeLod,

  async pictures(lod, scene, side, runtime) {
    const frame = createFrame(scene, { size: sizeWithin(side, scene.cameras[0]?.aspect) });
    const settings = { pixelError: 1, bothSides: false, occlusion: false };
    const clusters = await paintClusters(lod, frame, settings, runtime);
    const levels = await paintLevels(lod, frame, settings, runtime);
    const triangles = clusters.counts.trianglesDrawn!.toLocaleString("en-US");
    return [
      {
        name: "clusters",
        caption: `The clusters at one pixel of error; triangles drawn: ${triangles}`,
        image: clusters.image,
      },
      {
        name: "levels",
        caption: "Their levels, from pale yellow at full detail to purple at the root",
        image: levels.image,
      },
    ];
  },

  export(lod, { error = 0, format }) {
    if (format !== undefined) {
      throw new InputError("A LOD cut is exported as .obj or .glb, and takes no --format");
    }
    return lodCut(lod, error);
  },
};
