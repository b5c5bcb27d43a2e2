// Mesh files by their extension. Each reader and writer loads only when a file needs it.

import { InputError } from "../core/errors.ts";
import { checkLimit } from "../core/limits.ts";
import { type Mesh, triangleCount } from "../mesh/mesh.ts";
import { baseNameOf, extensionOf, type LoadOptions, readBytes } from "./files.ts";
import { type Model, modelOf } from "./model.ts";

type Reader = (bytes: Uint8Array, path: string, options: LoadOptions) => Promise<Model>;

const readGltf: Reader = async (...file) => (await import("./gltf/read.ts")).readGltf(...file);

const READERS = new Map<string, Reader>([
  ["obj", async (...file) => (await import("./obj/read.ts")).readObj(...file)],
  ["ply", async (...file) => (await import("./ply/read.ts")).readPly(...file)],
  ["stl", async (bytes, path) => modelOf((await import("./stl.ts")).parseStl(bytes, path))],
  ["gltf", readGltf],
  ["glb", readGltf],
]);

/** Reads an OBJ, PLY, STL, glTF or GLB file, gzipped or not, and the files that it names. */
export async function loadModel(path: string, options: LoadOptions): Promise<Model> {
  const reader = READERS.get(extensionOf(path));
  if (!reader) {
    const known = [...READERS.keys()].map((extension) => `.${extension}`).join(", ");
    throw new InputError(`${path}: not a kind of mesh file that Kiln reads (${known})`);
  }
  const model = await reader(await readBytes(path, options), path, options);
  // A glTF is checked before it is read. In the other formats each triangle takes bytes of the file.
  const meshes = [...new Set(model.instances.map(({ mesh }) => mesh))];
  const triangles = meshes.reduce((sum, mesh) => sum + triangleCount(mesh), 0);
  checkLimit(options, "triangles", triangles, `${path}: its number of triangles`);
  for (const mesh of meshes) clearBrokenAttributes(mesh, path, options);
  return model;
}

/** Exporters write NaN for the normals and uvs of degenerate faces, which is no reason to give up. */
function clearBrokenAttributes(mesh: Mesh, path: string, { onWarning }: LoadOptions): void {
  for (const name of ["normals", "uvs", "colors"] as const) {
    const values = mesh[name];
    if (!values || values.every(Number.isFinite)) continue;
    mesh[name] = values.map((value) => Number.isFinite(value) ? value : 0);
    onWarning?.(`${path}: some of its ${name} are not finite; going on with zeros for those`);
  }
}

/**
 * A model as OBJ or GLB, by the extension of `fileName`. Returns bytes by file name, since an OBJ
 * with materials is several files, which belong in one folder.
 */
export async function exportModel(
  model: Model,
  fileName: string,
): Promise<Map<string, Uint8Array>> {
  const name = baseNameOf(fileName);
  if (/\.obj$/i.test(name)) return (await import("./obj/write.ts")).writeObj(model, name);
  if (!/\.glb$/i.test(name)) throw new InputError(`${fileName}: Kiln exports to .obj and .glb`);
  return new Map([[name, await (await import("./gltf/write.ts")).writeGlb(model)]]);
}
