// What a glTF file would cost to load, read from its JSON alone. Compression, instancing and
// accessors with no data all cost memory that the file's size does not show.

import type { GLTF } from "@gltf-transform/core";
import { checkLimit, type Limited } from "../../core/limits.ts";
import { elementBytesOf } from "./structure.ts";

const TRIANGLES = 4;

interface CompressedView {
  count?: number;
  byteStride?: number;
}

interface Instancing {
  attributes?: Record<string, number>;
}

/** Throws if the file is past a limit. Its structure must already have been checked. */
export function checkSizes(json: GLTF.IGLTF, path: string, limited: Limited): void {
  checkLimit(limited, "triangles", triangleCountOf(json), `${path}: its number of triangles`);
  checkLimit(limited, "instances", instanceCountOf(json), `${path}: its number of instances`);
  checkLimit(limited, "nodeDepth", depthOf(json.nodes ?? []), `${path}: the depth of its nodes`);
  checkLimit(limited, "fileBytes", unpackedBytesOf(json), `${path}: its unpacked size in bytes`);
}

function triangleCountOf({ meshes = [], accessors = [] }: GLTF.IGLTF): number {
  let total = 0;
  for (const { indices, attributes, mode = TRIANGLES } of meshes.flatMap((m) => m.primitives)) {
    const corners = accessors[indices ?? attributes.POSITION]?.count ?? 0;
    if (mode === TRIANGLES) total += Math.floor(corners / 3);
    // Strips and fans. Points and lines, the modes before, are not read.
    if (mode > TRIANGLES) total += Math.max(0, corners - 2);
  }
  return total;
}

function instanceCountOf({ nodes = [], accessors = [] }: GLTF.IGLTF): number {
  let total = 0;
  for (const { mesh, extensions } of nodes) {
    if (mesh === undefined) continue;
    const batch = extensions?.EXT_mesh_gpu_instancing as Instancing | undefined;
    total += accessors[Object.values(batch?.attributes ?? {})[0]]?.count ?? 1;
  }
  return total;
}

function depthOf(nodes: GLTF.INode[]): number {
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  let depth = 0;
  for (let level = [...nodes.keys()].filter((node) => !children.has(node)); level.length; depth++) {
    level = level.flatMap((node) => nodes[node].children ?? []);
  }
  return depth;
}

/** Every accessor becomes an array of its own, and so does every view that meshopt compressed. */
function unpackedBytesOf({ accessors = [], bufferViews = [] }: GLTF.IGLTF): number {
  let total = 0;
  for (const accessor of accessors) total += accessor.count * elementBytesOf(accessor);
  for (const { extensions = {} } of bufferViews) {
    for (const view of Object.values(extensions) as CompressedView[]) {
      total += (view.count ?? 0) * (view.byteStride ?? 0);
    }
  }
  return total;
}
