// Scene files: JSON that places geometries and mesh files. docs/scenes.md describes them.

import { z } from "zod";
import { memoize } from "../core/arrays.ts";
import { InputError } from "../core/errors.ts";
import { checkLimit } from "../core/limits.ts";
import {
  boundsSchema,
  colorSchema,
  parseWith,
  quatSchema,
  strictObject,
  vec3Schema,
} from "../core/schema.ts";
import { type LoadOptions, readBytes, readImage, resolveReference } from "../formats/files.ts";
import { loadModel } from "../formats/mesh_files.ts";
import { decodeText, parseJson } from "../formats/text.ts";
import { composeTransform, IDENTITY, multiplyTransforms } from "../math/transform.ts";
import { cameraSchema, transformCamera } from "../view/camera.ts";
import { lightSchema, transformLight } from "../view/light.ts";
import { DEFAULT_MATERIAL, type EncodedImage, type Material } from "../view/material.ts";
import { geometryEntrySchema, loadGeometry, type SceneFiles } from "./geometry_entry.ts";
import { loadRobots, robotEntry } from "./robot_entry.ts";
import { robotObjects } from "./robot_objects.ts";
import { createScene, type ObjectDescription, type Scene } from "./scene.ts";

const share = z.number().min(0).max(1);

const materialEntry = strictObject({
  name: z.string().optional(),
  baseColor: colorSchema.optional(),
  baseColorTexture: z.string().min(1).optional(),
  emission: colorSchema.optional(),
  roughness: share.optional(),
  metallic: share.optional(),
  doubleSided: z.boolean().optional(),
  unlit: z.boolean().optional(),
});

const objectEntry = strictObject({
  name: z.string().optional(),
  geometry: geometryEntrySchema,
  position: vec3Schema.optional(),
  rotation: quatSchema.optional(),
  material: materialEntry.optional(),
  dynamic: z.boolean().default(false),
  layer: z.int().min(0).max(31).default(0),
  navArea: z.int().min(0).max(63).optional(),
  chunk: z.string().min(1).optional(),
}).refine(
  ({ geometry, dynamic }) => !(dynamic && geometry.type === "plane"),
  "a plane cannot be dynamic",
);

export const sceneFileSchema = strictObject({
  $schema: z.string().optional(),
  version: z.literal(1, "this Kiln reads scene files of version 1").optional(),
  up: z.enum(["y", "z"]).default("y"),
  objects: z.array(objectEntry),
  robots: z.array(robotEntry).optional(),
  sensors: z.array(z.unknown()).optional(),
  lights: z.array(lightSchema).default([]),
  cameras: z.array(cameraSchema).default([]),
  bake: z.looseObject({ bounds: boundsSchema.optional() }).default({}),
});

export async function loadSceneFile(path: string, options: LoadOptions): Promise<Scene> {
  const json = parseJson(decodeText(await readBytes(path, options)), path);
  const { objects, robots: robotEntries, sensors, lights, cameras, up, bake: { bounds, ...bake } } =
    parseWith(
      sceneFileSchema,
      json,
      path,
    );
  const files: SceneFiles = {
    model: memoize((reference: string) => loadModel(resolveReference(path, reference), options)),
    bytes: memoize((reference: string) => readBytes(resolveReference(path, reference), options)),
  };
  const imageAt = memoize((reference: string) => readImage(path, reference, options));

  const descriptions: ObjectDescription[] = [];
  for (const [id, entry] of objects.entries()) {
    const { geometry, position, rotation, material, name, ...tags } = entry;
    const where = `${path}: objects[${id}].geometry`;
    const loaded = await loadGeometry(geometry, files, where).catch((error) => {
      const isUnplaced = error instanceof InputError && !error.message.startsWith(path);
      if (isUnplaced) error.message += ` (named by ${where})`;
      throw error;
    });
    const count = descriptions.length + loaded.parts.length;
    checkLimit(options, "instances", count, `${path}: the number of instances by objects[${id}]`);
    const pose = composeTransform({ position, rotation });
    const materials = material && [await loadMaterial(material, imageAt)];
    loaded.parts.forEach((part, index) =>
      descriptions.push({
        ...part,
        ...tags,
        id,
        part: loaded.parts.length > 1 ? index : undefined,
        name: name ?? part.name,
        pose: part.transform && { position, rotation },
        transform: multiplyTransforms(pose, part.transform ?? IDENTITY),
        materials: materials ?? part.materials,
      })
    );
    for (const light of loaded.lights ?? []) lights.push(transformLight(pose, light));
    for (const camera of loaded.cameras ?? []) cameras.push(transformCamera(pose, camera));
  }
  const robots = robotEntries &&
    await loadRobots(robotEntries, { path, up, firstObject: objects.length }, options);
  return createScene([...descriptions, ...robots?.flatMap(robotObjects) ?? []], {
    lights,
    cameras,
    up,
    bounds,
    bake,
    ...robots && { robots },
    ...sensors && { sensors },
  });
}

async function loadMaterial(
  { baseColorTexture: reference, ...entry }: z.output<typeof materialEntry>,
  imageAt: (reference: string) => Promise<EncodedImage | undefined>,
): Promise<Material> {
  const image = reference === undefined ? undefined : await imageAt(reference);
  const textured = image && { baseColor: [1, 1, 1], baseColorTexture: { image } } as const;
  return { ...DEFAULT_MATERIAL, name: "", ...textured, ...entry };
}
