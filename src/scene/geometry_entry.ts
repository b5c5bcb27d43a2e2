// The "geometry" of an object in a scene file: what it may say, and how it is loaded.

import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { strictObject } from "../core/schema.ts";
import { type Model, modelOf } from "../formats/model.ts";
import { primitiveSchemas, triangleMeshFields } from "../geometry/primitive_schemas.ts";
import { scaleTransform } from "../geometry/scale.ts";
import { multiplyTransforms } from "../math/transform.ts";
import { checkTriangles } from "../mesh/mesh.ts";
import { type Camera, transformCamera } from "../view/camera.ts";
import { type Light, transformLight } from "../view/light.ts";
import {
  convexMeshEntry,
  heightFieldEntry,
  loadConvexMesh,
  loadHeightField,
  type SceneFiles,
} from "./cooked_entries.ts";
import type { ObjectDescription } from "./scene.ts";

const triangleMeshEntry = strictObject({
  type: z.literal("triangleMesh"),
  file: z.string().min(1).optional(),
  positions: z.array(z.number()).optional(),
  indices: z.array(z.uint32()).optional(),
  ...triangleMeshFields,
}).refine(
  ({ file, positions, indices }) => file ? !positions && !indices : positions && indices,
  'give either "file", or "positions" and "indices"',
);

export const geometryEntrySchema = z.discriminatedUnion("type", [
  ...primitiveSchemas,
  triangleMeshEntry,
  convexMeshEntry,
  heightFieldEntry,
]);

export type GeometryEntry = z.output<typeof geometryEntrySchema>;

export type { SceneFiles };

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
  if (entry.type === "convexMesh") return { parts: [await loadConvexMesh(entry, files, where)] };
  if (entry.type === "heightField") return { parts: [await loadHeightField(entry, files, where)] };
  if (entry.type !== "triangleMesh") return { parts: [{ geometry: entry }] };

  const model = entry.file ? await files.model(entry.file) : inlineModel(entry, where);
  const scaling = scaleTransform(entry);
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
