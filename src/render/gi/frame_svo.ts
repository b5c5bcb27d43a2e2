import { InputError } from "../../core/errors.ts";
import { parseWith } from "../../core/schema.ts";
import type { Runtime } from "../../gpu/runtime.ts";
import { gridAround } from "../../svo/grid.ts";
import { type SvoOptions, svoOptionsSchema } from "../../svo/options.ts";
import { decodeSvo } from "../../svo/storage.ts";
import { buildSvo, type Svo } from "../../svo/svo.ts";
import type { Frame } from "../mode.ts";

/** The scene's own options for the stage, with `levels` on top if it is given. */
function svoOptionsOf({ scene }: Frame, levels: number | undefined): SvoOptions {
  const options = parseWith(svoOptionsSchema, scene.bake.svo ?? {}, "bake.svo");
  return { ...options, levels: levels ?? options.levels };
}

/** The baked octree if the frame has one, or else a new one. */
export async function frameSvo(
  frame: Frame,
  levels: number | undefined,
  runtime: Runtime,
): Promise<Svo> {
  const file = await frame.baked?.("svo");
  if (!file) return await buildSvo(frame.scene, svoOptionsOf(frame, levels), runtime);

  const svo = decodeSvo(file.bytes, file.name);
  if (levels !== undefined && levels !== svo.grid.levels) {
    runtime.onWarning?.(
      `${file.name} has ${svo.grid.levels} levels, and those are used instead of ${levels}`,
    );
  }
  const { origin, cellSize } = gridAround(frame.bounds, svo.grid.levels);
  const shifts = origin.map((x, axis) => Math.abs(x - svo.grid.origin[axis]));
  if (
    Math.max(...shifts, Math.abs(cellSize - svo.grid.cellSize) * 2 ** svo.grid.levels) > cellSize
  ) {
    throw new InputError(`${file.name}: was baked from a scene with other bounds; bake it again`);
  }
  return svo;
}
