import { z } from "zod";
import { type BuildHint, MAX_LEAF_SIZE } from "../../bvh/build.ts";
import { type Schema, strictObject } from "../../core/schema.ts";

/** How a triangle mesh is cooked. */
export interface TriangleMeshOptions {
  /**
   * Join equal vertices, drop unused ones, drop bad, duplicate and zero-area triangles, and look
   * for large ones. Without it the vertices keep their order. Default: true.
   */
  clean?: boolean;
  /** While cleaning, also join vertices that are at most this far apart. Default: 0. */
  weldTolerance?: number;
  /** Keep the table from cooked triangles to the input's, which hits report by. Default: true. */
  remapTable?: boolean;
  /** Record each triangle's neighbours. Default: false. */
  adjacency?: boolean;
  /** Work out which edges can make contacts. Without it, all can. Default: true. */
  activeEdges?: boolean;
  /** The size of a typical object. An edge 500 times as long draws a warning. Default: 1. */
  toleranceLength?: number;
  /** What the tree's build favours. Default: "fastQuery". */
  hint?: BuildHint;
  /** The most triangles in a leaf, from 1 to 32. Default: 4. */
  trianglesPerLeaf?: number;
}

export const triangleMeshOptionsSchema: Schema<Required<TriangleMeshOptions>> = strictObject({
  clean: z.boolean().default(true),
  weldTolerance: z.number().min(0).default(0),
  remapTable: z.boolean().default(true),
  adjacency: z.boolean().default(false),
  activeEdges: z.boolean().default(true),
  toleranceLength: z.number().positive().default(1),
  hint: z.enum(["fastQuery", "fastBuild"]).default("fastQuery"),
  trianglesPerLeaf: z.int().min(1).max(MAX_LEAF_SIZE).default(4),
}).refine(({ clean, weldTolerance }) => clean || weldTolerance === 0, {
  path: ["weldTolerance"],
  message: "must be 0 when clean is false, since welding is a part of cleaning",
});
