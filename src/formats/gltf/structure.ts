// Faults that glTF-Transform would pass over in silence, or report without their place.

import type { GLTF } from "@gltf-transform/core";
import { InputError } from "../../core/errors.ts";

const COMPONENT_BYTES: Record<number, number> = {
  5120: 1,
  5121: 1,
  5122: 2,
  5123: 2,
  5125: 4,
  5126: 4,
};
const COMPONENTS: Record<string, number> = {
  SCALAR: 1,
  VEC2: 2,
  VEC3: 3,
  VEC4: 4,
  MAT2: 4,
  MAT3: 9,
  MAT4: 16,
};

type List = "nodes" | "meshes" | "accessors" | "bufferViews" | "buffers" | "materials" | "scenes";

/** Throws unless references lead somewhere, data lies within its buffer, and nodes form trees. */
export function checkStructure(json: GLTF.IGLTF, path: string): void {
  const fail = (problem: string): never => {
    throw new InputError(`${path}: ${problem}`);
  };
  const refer = (from: string, list: List, index: number | undefined): void => {
    if (index === undefined || json[list]?.[index]) return;
    fail(`${from} refers to ${list}[${index}], of only ${json[list]?.length ?? 0}`);
  };

  json.bufferViews?.forEach(({ buffer, byteOffset = 0, byteLength }, index) => {
    refer(`bufferViews[${index}]`, "buffers", buffer);
    const fits = byteOffset >= 0 && byteOffset + byteLength <= json.buffers![buffer].byteLength;
    if (!fits) fail(`bufferViews[${index}] reaches past the end of its buffer`);
  });
  json.accessors?.forEach((accessor, index) => {
    refer(`accessors[${index}]`, "bufferViews", accessor.bufferView);
    const problem = accessorProblem(accessor, json.bufferViews?.[accessor.bufferView ?? -1]);
    if (problem) fail(`accessors[${index}] ${problem}`);
  });
  json.meshes?.forEach((mesh, index) => {
    for (const { attributes, indices, material } of mesh.primitives) {
      refer(`meshes[${index}]`, "materials", material);
      for (const accessor of [indices, ...Object.values(attributes)]) {
        refer(`meshes[${index}]`, "accessors", accessor);
      }
    }
  });
  json.nodes?.forEach(({ mesh, children = [] }, index) => {
    refer(`nodes[${index}]`, "meshes", mesh);
    for (const child of children) refer(`nodes[${index}]`, "nodes", child);
  });
  json.scenes?.forEach(({ nodes = [] }, index) => {
    for (const node of nodes) refer(`scenes[${index}]`, "nodes", node);
  });
  refer("scene", "scenes", json.scene);

  const problem = hierarchyProblem(json.nodes ?? []);
  if (problem) fail(problem);
}

/** NaN for an unknown type. */
export function elementBytesOf({ componentType, type }: GLTF.IAccessor): number {
  return COMPONENT_BYTES[componentType] * COMPONENTS[type];
}

function accessorProblem(accessor: GLTF.IAccessor, view?: GLTF.IBufferView): string | undefined {
  const { count, byteOffset = 0 } = accessor;
  const elementBytes = elementBytesOf(accessor);
  if (!elementBytes) return "has an unknown type";
  if (!Number.isInteger(count) || count < 0) return `has a count of ${count}`;
  if (!view) return undefined;
  const end = byteOffset + (view.byteStride || elementBytes) * (count - 1) + elementBytes;
  if (byteOffset >= 0 && end <= view.byteLength) return undefined;
  return `claims ${count} elements, which reach past the end of its buffer view`;
}

function hierarchyProblem(nodes: GLTF.INode[]): string | undefined {
  const hasParent = new Uint8Array(nodes.length);
  for (const child of nodes.flatMap((node) => node.children ?? [])) {
    if (hasParent[child]++) return `nodes[${child}] has two parents, or is part of a cycle`;
  }
  // With one parent each, the nodes that no root leads to are those in or under a cycle.
  const reached = new Set([...nodes.keys()].filter((node) => !hasParent[node]));
  for (const node of reached) nodes[node].children?.forEach((child) => reached.add(child));
  const lost = nodes.findIndex((_, node) => !reached.has(node));
  return lost < 0 ? undefined : `nodes[${lost}] is part of a cycle, or hangs from one`;
}
