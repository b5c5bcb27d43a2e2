// What the TypeScript and the WGSL renderer both take and give.

import type { ClusterLod } from "../lod.ts";
import type { Sight } from "../select/sight.ts";
import type { SelectionCounts } from "../select/traverse.ts";
import { usableErrors } from "../storage/pages.ts";
import { decodeSurfaces, type Surfaces } from "../storage/surfaces.ts";

/** The triangle that each pixel sees, row by row from the top. The lowest numbers win a tie. */
export interface VisibilityBuffer {
  /** In pixels. */
  width: number;
  /** In pixels. */
  height: number;
  /** An index into `lod.objects`, or -1 where nothing is seen. */
  objects: Int32Array;
  /** A row of `lod.clusters`. */
  clusters: Uint32Array;
  /** The triangle's number within its cluster. */
  triangles: Uint8Array;
}

/** What drawing a frame did. */
export interface LodCounts extends SelectionCounts {
  /** Selected clusters that were hidden behind others. */
  culledByOcclusion: number;
  /** Clusters that were rasterized, in either pass. */
  clustersDrawn: number;
  /** Those of them that the last frame had hidden, which the second pass drew. */
  clustersDrawnLate: number;
  /** The triangles of all that were rasterized. */
  trianglesDrawn: number;
}

/** One drawn frame. */
export interface LodFrame {
  /** What each pixel sees. */
  visibility: VisibilityBuffer;
  /** What it took. */
  counts: LodCounts;
}

export interface FrameSettings {
  occlusion: boolean;
  /** Where in each pixel to look, from its top left corner. */
  sample: readonly [number, number];
}

export const PIXEL_CENTER = [0.5, 0.5] as const;

/** Draws frames one after another. Each frame's depths are the first guess at the next one's. */
export interface Drawer extends Disposable {
  readonly description: string;
  draw(sight: Sight, settings: FrameSettings): Promise<LodFrame>;
}

/** A LOD with the pages that it had at one moment, ready to draw. */
export interface Resident {
  lod: ClusterLod;
  errors: Float32Array;
  surfaces: Surfaces;
}

export function residentOf(lod: ClusterLod): Resident {
  return { lod, errors: usableErrors(lod), surfaces: decodeSurfaces(lod) };
}

export function createVisibility(width: number, height: number): VisibilityBuffer {
  const pixels = width * height;
  return {
    width,
    height,
    objects: new Int32Array(pixels).fill(-1),
    clusters: new Uint32Array(pixels),
    triangles: new Uint8Array(pixels),
  };
}
