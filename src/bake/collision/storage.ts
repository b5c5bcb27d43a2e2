import { z } from "zod";
import type { Format } from "../../container/layout.ts";
import { Container } from "../../container/read.ts";
import { type Contents, prefixed } from "../../container/write.ts";
import { memoize } from "../../core/arrays.ts";
import { primitiveSchemas } from "../../geometry/primitive_schemas.ts";
import { readTriangleMesh, triangleMeshArrays } from "../../geometry/triangle_mesh/storage.ts";
import type { TriangleMesh } from "../../geometry/triangle_mesh/triangle_mesh.ts";
import { invertTransform } from "../../math/transform.ts";
import type { Collider, CollisionScene } from "../../query/collision_scene.ts";
import type { CookedScene } from "./cook_scene.ts";

export const COLLISION_FORMAT: Format = { kind: "collision", version: 1 };

const count = z.int().min(0);

const infoSchema = z.object({
  colliders: z.array(z.object({
    object: count,
    part: count.optional(),
    name: z.string(),
    geometry: z.discriminatedUnion("type", [
      ...primitiveSchemas,
      z.object({ type: z.literal("triangleMesh"), mesh: count, doubleSided: z.boolean() }),
    ]),
    materials: z.array(z.string()),
    layer: count.max(31),
    dynamic: z.boolean(),
  })),
  removed: z.object({
    badIndexTriangles: count,
    zeroAreaTriangles: count,
    duplicateTriangles: count,
    weldedVertices: count,
    unusedVertices: count,
  }),
});

/** The distinct meshes, in the order in which colliders first use them. */
export function meshesOf({ colliders }: CollisionScene): TriangleMesh[] {
  return [
    ...new Set(
      colliders.flatMap(({ geometry }) => geometry.type === "triangleMesh" ? [geometry.mesh] : []),
    ),
  ];
}

export function storeCollision(scene: CookedScene): Pick<Contents, "info" | "arrays"> {
  const numbers = new Map(meshesOf(scene).map((mesh, number) => [mesh, number]));
  const colliders = scene.colliders.map(({ transform: _, ...collider }) => {
    const { geometry } = collider;
    if (geometry.type !== "triangleMesh") return collider;
    const stored = {
      type: geometry.type,
      mesh: numbers.get(geometry.mesh),
      doubleSided: geometry.doubleSided ?? false,
    };
    return { ...collider, geometry: stored };
  });

  // Adding zero turns a minus zero into zero, so that equal transforms have equal bytes.
  const arrays = {
    transforms: Float64Array.from(
      scene.colliders.flatMap(({ transform }) => transform),
      (x) => x + 0,
    ),
  };
  for (const [mesh, number] of numbers) {
    Object.assign(arrays, prefixed(`mesh.${number}.`, triangleMeshArrays(mesh)));
  }
  return { info: { colliders, removed: scene.removed }, arrays };
}

export function loadCollision(file: Container): CookedScene {
  const info = file.metadata("info", infoSchema);
  const transforms = file.array("transforms", "F64", 16 * info.colliders.length);
  const meshAt = memoize((number: number) => readTriangleMesh(file, `mesh.${number}.`));
  const colliders = info.colliders.map(({ geometry, ...collider }, index): Collider => {
    const transform = [...transforms.subarray(16 * index, 16 * (index + 1))];
    file.check(invertTransform(transform) !== null, `transform ${index} has no inverse`);
    const loaded = geometry.type === "triangleMesh"
      ? { ...geometry, mesh: meshAt(geometry.mesh) }
      : geometry;
    return { ...collider, geometry: loaded, transform };
  });
  return { colliders, removed: info.removed };
}

/** Opens the bytes of a collision.kiln. The meshes' arrays are views of them. */
export function decodeCollision(bytes: Uint8Array, name = "collision.kiln"): CollisionScene {
  return loadCollision(new Container(bytes, name, COLLISION_FORMAT));
}
