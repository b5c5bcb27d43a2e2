import type { JsonObject } from "../core/json.ts";
import { modelTriangleCount } from "../formats/model.ts";
import { boundsSummary } from "../math/bounds.ts";
import { vertexCount } from "../mesh/mesh.ts";
import { finiteBounds, type Scene, sceneModel } from "./scene.ts";

/** What a scene holds. Triangles are counted for every instance, before any cleaning. */
export function summarizeScene(scene: Scene): JsonObject {
  const model = sceneModel(scene);
  const meshes = [...new Set(model.instances.map(({ mesh }) => mesh))];
  const materials = [...new Set(model.instances.flatMap(({ materials }) => materials))];
  const images = materials.flatMap((m) => [m.baseColorTexture?.image, m.emissionTexture?.image]);
  return {
    triangles: modelTriangleCount(model),
    ...boundsSummary(finiteBounds(scene.objects)),
    instances: model.instances.length,
    meshes: meshes.length,
    vertices: meshes.reduce((sum, mesh) => sum + vertexCount(mesh), 0),
    groups: meshes.reduce((sum, mesh) => sum + (mesh.groups?.length ?? 0), 0),
    materials: materials.length,
    textures: new Set(images.filter(Boolean)).size,
    lights: scene.lights.length,
    cameras: scene.cameras.length,
  };
}
