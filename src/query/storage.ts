import { z } from "zod";
import type { Format } from "../container/layout.ts";
import { Container } from "../container/read.ts";
import { type Contents, type NamedArrays, prefixed } from "../container/write.ts";
import { memoize } from "../core/arrays.ts";
import { parseWith } from "../core/schema.ts";
import type { ConvexMesh } from "../geometry/convex/convex_mesh.ts";
import { convexMeshArrays, readConvexMesh } from "../geometry/convex/storage.ts";
import type { Geometry } from "../geometry/geometry.ts";
import type { HeightField } from "../geometry/height_field/height_field.ts";
import {
  heightFieldArrays,
  heightFieldInfo,
  heightFieldInfoSchema,
  readHeightField,
} from "../geometry/height_field/storage.ts";
import {
  convexMeshFields,
  heightFieldFields,
  primitiveSchemas,
  triangleMeshFields,
} from "../geometry/primitive_schemas.ts";
import type { Removed } from "../geometry/triangle_mesh/clean.ts";
import { readTriangleMesh, triangleMeshArrays } from "../geometry/triangle_mesh/storage.ts";
import type { TriangleMesh } from "../geometry/triangle_mesh/triangle_mesh.ts";
import { invertTransform } from "../math/transform.ts";
import { checkCollider, type Collider, type CollisionScene } from "./collision_scene.ts";

/** A scene's colliders, and what cleaning took out of its distinct meshes. */
export interface CookedScene extends CollisionScene {
  /** Summed over the meshes. */
  removed: Removed;
}

export const COLLISION_FORMAT: Format = { kind: "collision", version: 1 };

const count = z.int().min(0);

const storedGeometry = z.discriminatedUnion("type", [
  ...primitiveSchemas,
  z.object({ type: z.literal("triangleMesh"), mesh: count, ...triangleMeshFields }),
  z.object({ type: z.literal("convexMesh"), mesh: count, ...convexMeshFields }),
  z.object({ type: z.literal("heightField"), field: count, ...heightFieldFields }),
]);

const infoSchema = z.object({
  colliders: z.array(z.object({
    object: count,
    part: count.optional(),
    name: z.string(),
    geometry: storedGeometry,
    materials: z.array(z.string()),
    layer: count.max(31),
    dynamic: z.boolean(),
  })),
  fields: z.array(heightFieldInfoSchema).default([]),
  removed: z.object({
    badIndexTriangles: count,
    zeroAreaTriangles: count,
    duplicateTriangles: count,
    weldedVertices: count,
    unusedVertices: count,
  }),
});

/** The distinct cooked data of each kind, in the order in which colliders first use it. */
export function cookedDataOf(
  { colliders }: CollisionScene,
): { meshes: TriangleMesh[]; convexMeshes: ConvexMesh[]; fields: HeightField[] } {
  const distinct = <T>(pick: (geometry: Geometry) => T | false): T[] =>
    [...new Set(colliders.map(({ geometry }) => pick(geometry)))].filter((data): data is T =>
      data !== false
    );
  return {
    meshes: distinct((geometry) => geometry.type === "triangleMesh" && geometry.mesh),
    convexMeshes: distinct((geometry) => geometry.type === "convexMesh" && geometry.mesh),
    fields: distinct((geometry) => geometry.type === "heightField" && geometry.field),
  };
}

export function storeCollision(scene: CookedScene): Pick<Contents, "info" | "arrays"> {
  scene.colliders.forEach(checkCollider);
  // Adding zero turns a minus zero into zero, so that equal transforms have equal bytes.
  const matrices = scene.colliders.flatMap(({ transform }) => transform);
  const arrays: NamedArrays = { transforms: Float64Array.from(matrices, (x) => x + 0) };

  const numbers = new Map<object, number>();
  const storeAll = <T extends object>(kind: string, all: T[], arraysOf: (data: T) => NamedArrays) =>
    all.forEach((data, number) => {
      numbers.set(data, number);
      Object.assign(arrays, prefixed(`${kind}.${number}.`, arraysOf(data)));
    });
  const { meshes, convexMeshes, fields } = cookedDataOf(scene);
  storeAll("mesh", meshes, triangleMeshArrays);
  storeAll("convex", convexMeshes, convexMeshArrays);
  storeAll("field", fields, heightFieldArrays);

  const colliders = scene.colliders.map(({ transform: _, ...collider }) => {
    const { geometry } = collider;
    const stored: Record<string, unknown> = { ...geometry };
    if ("mesh" in geometry) stored.mesh = numbers.get(geometry.mesh);
    if ("field" in geometry) stored.field = numbers.get(geometry.field);
    // The schema puts the members in one order, whatever order they were given in.
    return {
      ...collider,
      geometry: parseWith(storedGeometry, stored, `Object ${collider.object}`),
    };
  });
  const fieldInfo = fields.length > 0 ? fields.map(heightFieldInfo) : undefined;
  return { info: { colliders, fields: fieldInfo, removed: scene.removed }, arrays };
}

export function loadCollision(file: Container): CookedScene {
  const info = file.metadata("info", infoSchema);
  const transforms = file.array("transforms", "F64", 16 * info.colliders.length);
  const meshAt = memoize((number: number) => readTriangleMesh(file, `mesh.${number}.`));
  const convexAt = memoize((number: number) => readConvexMesh(file, `convex.${number}.`));
  const fields = info.fields.map((field, i) => readHeightField(file, `field.${i}.`, field));

  function withData(geometry: z.output<typeof storedGeometry>): Geometry {
    switch (geometry.type) {
      case "triangleMesh":
        return { ...geometry, mesh: meshAt(geometry.mesh) };
      case "convexMesh":
        return { ...geometry, mesh: convexAt(geometry.mesh) };
      case "heightField":
        file.check(geometry.field < fields.length, `height field ${geometry.field} is missing`);
        return { ...geometry, field: fields[geometry.field] };
      default:
        return geometry;
    }
  }

  const colliders = info.colliders.map((collider, index): Collider => {
    const transform = [...transforms.subarray(16 * index, 16 * (index + 1))];
    file.check(invertTransform(transform) !== null, `transform ${index} has no inverse`);
    return { ...collider, geometry: withData(collider.geometry), transform };
  });
  return { colliders, removed: info.removed };
}

/** Opens the bytes of a collision.kiln. The meshes' arrays are views of them. */
export function decodeCollision(bytes: Uint8Array, name = "collision.kiln"): CollisionScene {
  return loadCollision(new Container(bytes, name, COLLISION_FORMAT));
}
