import { z } from "zod";
import { strictObject } from "../core/schema.ts";

const size = z.number().positive();

/** The primitives as JSON, which is also how they are in memory. */
export const primitiveSchemas = [
  strictObject({ type: z.literal("sphere"), radius: size }),
  strictObject({ type: z.literal("capsule"), radius: size, halfHeight: z.number().min(0) }),
  strictObject({ type: z.literal("box"), halfExtents: z.tuple([size, size, size]) }),
  strictObject({ type: z.literal("plane") }),
] as const;
