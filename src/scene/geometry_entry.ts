// The "geometry" of an object in a scene file: what it may say, and how it is loaded.

import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { quatSchema, strictObject } from "../core/schema.ts";
import { type Model, modelOf } from "../formats/model.ts";
import { primitiveSchemas } from "../geometry/primitive_schemas.ts";
import { composeTransform, type Mat4, multiplyTransforms, type Quat } from "../math/transform.ts";
import type { Vec3 } from "../math/vec3.ts";
import { checkTriangles } from "../mesh/mesh.ts";
import { type Camera, transformCamera } from "../view/camera.ts";
import { type Light, transformLight } from "../view/light.ts";
import type { ObjectDescription } from "./scene.ts";

const factor = z.number().refine((x) => x !== 0, "must not be 0");

const triangleMeshEntry = strictObject({
  type: z.literal("triangleMesh"),
  file: z.string().min(1).optional(),
  positions: z.array(z.number()).optional(),
  indices: z.array(z.uint32()).optional(),
  scale: z.tuple([factor, factor, factor]).default([1, 1, 1]),
  scaleRotation: quatSchema.default([0, 0, 0, 1]),
  doubleSided: z.boolean().default(false),
}).refine(
  ({ file, positions, indices }) => file ? !positions && !indices : positions && indices,
  'give either "file", or "positions" and "indices"',
);

export const geometryEntrySchema = z.discriminatedUnion("type", [
  ...primitiveSchemas,
  triangleMeshEntry,
]);

export type GeometryEntry = z.output<typeof geometryEntrySchema>;

/** The files that a scene names, by the paths that it names them with. Each is read once. */
export interface SceneFiles {
  model(reference: string): Promise<Model>;
  bytes(reference: string): Promise<Uint8Array>;
}

/** What an entry brings, in its object's frame. A file may bring several parts, lights and cameras. */
export interface LoadedGeometry {
  parts: ObjectDescription[];
  lights?: Light[];
  cameras?: Camera[];
}

/** `where` names the entry in errors. */
export async function loadGeometry(
  entry: GeometryEntry,
  files: SceneFiles,
  where: string,
): Promise<LoadedGeometry> {
  if (entry.type !== "triangleMesh") return { parts: [{ geometry: entry }] };

  const model = entry.file ? await files.model(entry.file) : inlineModel(entry, where);
  const scaling = scaleTransform(entry.scale, entry.scaleRotation);
  return {
    parts: model.instances.map(({ name, mesh, materials, transform }) => ({
      name,
      geometry: { type: "triangleMesh", mesh, doubleSided: entry.doubleSided },
      materials,
      transform: multiplyTransforms(scaling, transform),
    })),
    lights: model.lights.map((light) => transformLight(scaling, light)),
    cameras: model.cameras.map((camera) => transformCamera(scaling, camera)),
  };
}

function inlineModel(entry: { positions?: number[]; indices?: number[] }, where: string): Model {
  if (!entry.positions || !entry.indices) throw new InputError(`${where}: has no triangles`);
  const mesh = {
    positions: new Float32Array(entry.positions),
    indices: new Uint32Array(entry.indices),
  };
  checkTriangles(mesh, where);
  return modelOf(mesh);
}

/** PhysX's mesh scale: rotate, scale along the axes, and rotate back. */
function scaleTransform(scale: Vec3, [x, y, z, w]: Quat): Mat4 {
  const scaleAndTurnBack = composeTransform({ rotation: [-x, -y, -z, w], scale });
  return multiplyTransforms(scaleAndTurnBack, composeTransform({ rotation: [x, y, z, w] }));
}
