// glTF 2.0 and GLB: the scene graph, flattened into instances.

import type {
  Camera as GltfCamera,
  Document,
  Mesh as GltfMesh,
  Node,
  Skin,
} from "@gltf-transform/core";
import type { InstancedMesh, Light as GltfLight } from "@gltf-transform/extensions";
import { memoize } from "../../core/arrays.ts";
import { InputError, KilnError, messageOf, quoted } from "../../core/errors.ts";
import {
  composeTransform,
  IDENTITY,
  type Mat4,
  multiplyTransforms,
  type Quat,
} from "../../math/transform.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { mergeMeshes } from "../../mesh/merge.ts";
import { triangleCount } from "../../mesh/mesh.ts";
import { type Camera, transformCamera } from "../../view/camera.ts";
import { type Light, transformLight } from "../../view/light.ts";
import { DEFAULT_MATERIAL } from "../../view/material.ts";
import type { LoadOptions } from "../files.ts";
import type { Model, ModelInstance } from "../model.ts";
import { openGltf } from "./document.ts";
import { materialReader } from "./materials.ts";
import { type Pose, readPrimitive } from "./primitives.ts";

const DEGREES_PER_RADIAN = 180 / Math.PI;
/** Cameras and lights look down their node's negative z axis. */
const AHEAD: Vec3 = [0, 0, -1];

/** The default scene of a glTF or GLB file, or else its first. */
export async function readGltf(
  bytes: Uint8Array,
  path: string,
  options: LoadOptions,
): Promise<Model> {
  try {
    return flatten(await openGltf(bytes, path, options), path, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof KilnError) throw error;
    // glTF-Transform and the decoders throw whatever they run into.
    throw new InputError(`${path}: not a valid glTF: ${messageOf(error)}`);
  }
}

function flatten(document: Document, path: string, options: LoadOptions): Model {
  const worldOf = placeNodes(document);
  const materialOf = materialReader(path, options);
  const readMesh = (source: GltfMesh, pose: Pose): Pick<ModelInstance, "mesh" | "materials"> => {
    const used = source.listPrimitives().map((primitive) => materialOf(primitive.getMaterial()));
    const materials = [...new Set(used.map(({ material }) => material))];
    const parts = source.listPrimitives().map((primitive, index) => {
      const where = `${path}: mesh ${quoted(source.getName())}, primitive ${index}`;
      const part = readPrimitive(primitive, pose, used[index].uvSet, where);
      if (materials.length === 1) return part;
      const material = materials.indexOf(used[index].material);
      return { ...part, materialIndices: new Uint16Array(triangleCount(part)).fill(material) };
    });
    return {
      mesh: mergeMeshes(parts),
      materials: materials.length > 0 ? materials : [DEFAULT_MATERIAL],
    };
  };
  const sharedMesh = memoize((source: GltfMesh) =>
    readMesh(source, { weights: source.getWeights() })
  );

  const model: Model = { instances: [], cameras: [], lights: [] };
  for (const [node, world] of worldOf) {
    const source = node.getMesh(), skin = node.getSkin(), camera = node.getCamera();
    const light = node.getExtension<GltfLight>("KHR_lights_punctual");
    if (camera) model.cameras.push(transformCamera(world, toCamera(camera)));
    if (light) model.lights.push(transformLight(world, toLight(light)));
    if (!source) continue;

    const hasOwnWeights = node.getWeights().length > 0;
    const weights = hasOwnWeights ? node.getWeights() : source.getWeights();
    const joints = skin ? jointTransforms(skin, worldOf) : undefined;
    const shape = skin || hasOwnWeights
      ? readMesh(source, { weights, joints })
      : sharedMesh(source);
    // A skinned mesh is placed by its joints, and not by its node.
    for (const transform of skin ? [IDENTITY] : instanceTransforms(node, world)) {
      if (!transform.every(Number.isFinite)) {
        throw new InputError(
          `${path}: node ${quoted(node.getName())} has a transform that is not finite`,
        );
      }
      model.instances.push({ name: node.getName() || source.getName(), ...shape, transform });
    }
  }
  return model;
}

/** The world transform of each node of the scene, depth first. A deep chain needs no recursion. */
function placeNodes(document: Document): Map<Node, Mat4> {
  const root = document.getRoot();
  const scene = root.getDefaultScene() ?? root.listScenes()[0];
  const roots = scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode());
  const worldOf = new Map<Node, Mat4>();
  const waiting = roots.toReversed().map((node) => ({ node, parent: IDENTITY }));
  for (let next; (next = waiting.pop());) {
    const { node, parent } = next;
    const local = (node.getExtras().matrix as Mat4 | undefined) ?? composeTransform({
      position: node.getTranslation(),
      rotation: node.getRotation(),
      scale: node.getScale(),
    });
    const world = multiplyTransforms(parent, local);
    worldOf.set(node, world);
    for (const child of node.listChildren().reverse()) waiting.push({ node: child, parent: world });
  }
  return worldOf;
}

/** One transform, or one for each instance of EXT_mesh_gpu_instancing. */
function instanceTransforms(node: Node, world: Mat4): Mat4[] {
  const batch = node.getExtension<InstancedMesh>("EXT_mesh_gpu_instancing");
  const count = batch?.listAttributes()[0]?.getCount();
  if (!batch || count === undefined) return [world];
  return Array.from({ length: count }, (_, index) => {
    const element = (semantic: string): unknown =>
      batch.getAttribute(semantic)?.getElement(index, []);
    const local = composeTransform({
      position: element("TRANSLATION") as Vec3 | undefined,
      rotation: element("ROTATION") as Quat | undefined,
      scale: element("SCALE") as Vec3 | undefined,
    });
    return multiplyTransforms(world, local);
  });
}

function jointTransforms(skin: Skin, worldOf: Map<Node, Mat4>): Mat4[] {
  return skin.listJoints().map((joint, index) => {
    const toJoint = skin.getInverseBindMatrices()?.getElement(index, []) ?? IDENTITY;
    return multiplyTransforms(worldOf.get(joint) ?? joint.getWorldMatrix(), toJoint);
  });
}

function toCamera(source: GltfCamera): Camera {
  const lens = source.getType() === "perspective"
    ? {
      fieldOfView: source.getYFov() * DEGREES_PER_RADIAN,
      aspect: source.getAspectRatio() ?? undefined,
    }
    : {
      orthographicHeight: 2 * Math.abs(source.getYMag()),
      aspect: Math.abs(source.getXMag() / source.getYMag()),
    };
  return {
    name: source.getName(),
    position: [0, 0, 0],
    target: AHEAD,
    near: source.getZNear(),
    ...lens,
  };
}

function toLight(source: GltfLight): Light {
  const shared = { color: source.getColor(), intensity: source.getIntensity() };
  if (source.getType() === "directional") {
    return { type: "directional", direction: AHEAD, ...shared };
  }
  if (source.getType() === "point") return { type: "point", position: [0, 0, 0], ...shared };
  return {
    type: "spot",
    position: [0, 0, 0],
    direction: AHEAD,
    innerAngle: source.getInnerConeAngle() * DEGREES_PER_RADIAN,
    outerAngle: source.getOuterConeAngle() * DEGREES_PER_RADIAN,
    ...shared,
  };
}
