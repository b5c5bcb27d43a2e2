// The geometries of a scene file that are cooked as it loads: convex meshes and height fields.

import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { strictObject } from "../core/schema.ts";
import { extensionOf } from "../formats/files.ts";
import type { Model } from "../formats/model.ts";
import type { ConvexMesh } from "../geometry/convex/convex_mesh.ts";
import { convexOptionFields } from "../geometry/convex/options.ts";
import { cookHeightField, heightFieldOptionFields } from "../geometry/height_field/cook.ts";
import { type HeightMap, readHeightPng, readHeightR16 } from "../geometry/height_field/files.ts";
import type { HeightField } from "../geometry/height_field/height_field.ts";
import { convexMeshFields, heightFieldFields } from "../geometry/primitive_schemas.ts";
import { scaleTransform } from "../geometry/scale.ts";
import { transformPoint } from "../math/transform.ts";
import { vec3At } from "../math/vec3.ts";
import type { ObjectDescription } from "./scene.ts";

/** The files that a scene names, by the paths that it names them with. Each is read once. */
export interface SceneFiles {
  model(reference: string): Promise<Model>;
  bytes(reference: string): Promise<Uint8Array>;
}

export const convexMeshEntry = strictObject({
  type: z.literal("convexMesh"),
  file: z.string().min(1).optional(),
  points: z.array(z.number()).optional(),
  safe: z.boolean().default(false),
  ...convexOptionFields,
  ...convexMeshFields,
}).refine(({ file, points }) => !file !== !points, 'give either "file" or "points"');

const perSample = z.union([z.int(), z.array(z.int())]).optional();

export const heightFieldEntry = strictObject({
  type: z.literal("heightField"),
  file: z.string().min(1).optional(),
  heights: z.array(z.int()).optional(),
  rows: z.int().min(2).optional(),
  columns: z.int().min(2).optional(),
  materials0: perSample,
  materials1: perSample,
  tessellationFlags: perSample,
  ...heightFieldOptionFields,
  ...heightFieldFields,
}).refine(
  ({ file, heights, rows, columns }) => file ? !heights : heights && rows && columns,
  'give either "file", or "heights" with "rows" and "columns"',
);

type ConvexEntry = z.output<typeof convexMeshEntry>;
type FieldEntry = z.output<typeof heightFieldEntry>;

export async function loadConvexMesh(
  entry: ConvexEntry,
  files: SceneFiles,
  where: string,
): Promise<ObjectDescription> {
  const { scale, scaleRotation, tightBounds, maxMargin, ...recipe } = entry;
  const mesh = await cookedOnce(files, recipe, async (): Promise<ConvexMesh> => {
    const { type: _, file, points, safe, ...options } = recipe;
    const cloud = file ? verticesOf(await files.model(file)) : new Float64Array(points!);
    const { cookConvexMesh, cookConvexMeshSafe } = await import("../geometry/convex/cook.ts");
    if (safe) return cookConvexMeshSafe(cloud, options).mesh;
    const result = cookConvexMesh(cloud, options);
    if (result.mesh) return result.mesh;
    throw new InputError(`${where}: ${result.reason}; "safe": true would give them a thickness`);
  });
  return {
    geometry: { type: "convexMesh", mesh, tightBounds, maxMargin },
    transform: scaleTransform({ scale, scaleRotation }),
  };
}

export async function loadHeightField(
  entry: FieldEntry,
  files: SceneFiles,
  where: string,
): Promise<ObjectDescription> {
  const { rowScale, columnScale, heightScale, doubleSided, ...recipe } = entry;
  const field = await cookedOnce(files, recipe, async (): Promise<HeightField> => {
    const { materials0, materials1, tessellationFlags } = recipe;
    const { thickness, convexEdgeThreshold, noBoundaryEdges } = recipe;
    return cookHeightField(
      { ...await heightsOf(entry, files, where), materials0, materials1, tessellationFlags },
      { thickness, convexEdgeThreshold, noBoundaryEdges },
    );
  });
  return {
    geometry: { type: "heightField", field, rowScale, columnScale, heightScale, doubleSided },
  };
}

const cookedByScene = new WeakMap<SceneFiles, Map<string, Promise<unknown>>>();

/** Entries of one scene with the same recipe share what it makes. */
function cookedOnce<T>(files: SceneFiles, recipe: object, cook: () => Promise<T>): Promise<T> {
  if (!cookedByScene.has(files)) cookedByScene.set(files, new Map());
  const cooked = cookedByScene.get(files)!, key = JSON.stringify(recipe);
  if (!cooked.has(key)) cooked.set(key, cook());
  return cooked.get(key) as Promise<T>;
}

/** Every vertex of every instance, whether or not a triangle uses it. */
function verticesOf({ instances }: Model): Float64Array {
  const total = instances.reduce((sum, { mesh }) => sum + mesh.positions.length, 0);
  const points = new Float64Array(total);
  let at = 0;
  for (const { mesh: { positions }, transform } of instances) {
    for (let vertex = 0; vertex < positions.length / 3; vertex++, at += 3) {
      points.set(transformPoint(transform, vec3At(positions, vertex)), at);
    }
  }
  return points;
}

async function heightsOf(entry: FieldEntry, files: SceneFiles, where: string): Promise<HeightMap> {
  const { file, heights, rows, columns } = entry;
  if (!file) return { rows: rows!, columns: columns!, heights: heights!, heightOffset: 0 };
  const extension = extensionOf(file);
  if (extension === "r16") return readHeightR16(await files.bytes(file), { rows, columns }, file);
  if (extension !== "png") {
    throw new InputError(`${where}: ${file} is not a height map that Kiln reads (.png, .r16)`);
  }
  const map = await readHeightPng(await files.bytes(file), file);
  if ((rows ?? map.rows) === map.rows && (columns ?? map.columns) === map.columns) return map;
  throw new InputError(`${where}: ${file} has ${map.rows} rows of ${map.columns} columns`);
}
