import { z } from "zod";
import { strictObject } from "../../core/schema.ts";
import { levelsSchema } from "../../svo/options.ts";
import { filmSettings } from "./film.ts";

/** The settings of mode "gi". docs/svo.md describes each. */
export const giSettings = strictObject({
  levels: levelsSchema.optional(),
  bounces: z.int().min(0).max(8).default(2),
  color: z.boolean().default(true),
  direct: z.boolean().default(true),
  diffuse: z.boolean().default(true),
  specular: z.boolean().default(true),
  ambient: z.number().min(0).default(0),
  occlusionReach: z.number().positive().default(0.25),
  shadows: z.enum(["rays", "cones"]).default("rays"),
  shadowAperture: z.number().min(0).max(45).default(8),
  emitters: z.enum(["sampled", "voxels"]).default("sampled"),
  cones: z.int().min(4).max(1024).default(64),
  step: z.number().min(0.25).max(1).default(1),
  spacing: z.int().min(1).max(64).optional(),
  samples: z.int().min(1).max(256).default(4),
  lightSamples: z.int().min(1).max(4096).default(8),
  smoothing: z.int().min(0).max(16).default(2),
  ...filmSettings,
});

export type GiSettings = z.output<typeof giSettings>;
