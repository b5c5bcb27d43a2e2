import type { RenderMode } from "./mode.ts";

/** The render modes by name. Each loads when it is asked for. */
export const RENDER_MODES = new Map<string, () => Promise<RenderMode>>([
  ["shaded", async () => (await import("./shaded.ts")).shadedMode],
  ["normal", async () => (await import("./inspection.ts")).normalMode],
  ["depth", async () => (await import("./inspection.ts")).depthMode],
  ["bvh-cost", async () => (await import("./inspection.ts")).bvhCostMode],
  ["lod", async () => (await import("./lod/modes.ts")).lodMode],
  ["clusters", async () => (await import("./lod/modes.ts")).clustersMode],
  ["groups", async () => (await import("./lod/modes.ts")).groupsMode],
  ["levels", async () => (await import("./lod/modes.ts")).levelsMode],
  ["gi", async () => (await import("./gi/mode.ts")).giMode],
  ["pathtrace", async () => (await import("./pathtrace.ts")).pathtraceMode],
  ["svo-fragments", async () => (await import("./svo_views/fragments.ts")).fragmentsMode],
  ["svo-nodes", async () => (await import("./svo_views/nodes.ts")).nodesMode],
  ["svo-bricks", async () => (await import("./svo_views/bricks.ts")).bricksMode],
]);
