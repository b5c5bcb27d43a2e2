import { imageTypeOf } from "../../image/header.ts";
import {
  isMirrored,
  normalTransform,
  transformDirection,
  transformPoint,
} from "../../math/transform.ts";
import { normalize, vec3At } from "../../math/vec3.ts";
import { linearToSrgb } from "../../image/color.ts";
import { triangleCount, vertexCount } from "../../mesh/mesh.ts";
import {
  DEFAULT_MATERIAL,
  type EncodedImage,
  type Material,
  type Texture,
} from "../../view/material.ts";
import { materialOf, type Model, type ModelInstance } from "../model.ts";
import { formatFloat, LineWriter } from "../line_writer.ts";

/**
 * A model as an OBJ file in world space, with an MTL and textures if it has materials. Returns the
 * bytes by file name; all belong in one folder.
 */
export function writeObj(model: Model, fileName: string): Map<string, Uint8Array> {
  const stem = asWord(fileName.replace(/\.obj$/i, ""));
  const materials = [...new Set(model.instances.flatMap((instance) => instance.materials))];
  const hasMaterials = materials.some((material) => material !== DEFAULT_MATERIAL);
  const names = new Map(hasMaterials ? materials.map((m, i) => [m, `${asWord(m.name)}_${i}`]) : []);
  const files = hasMaterials ? writeLibrary(names, stem) : new Map<string, Uint8Array>();

  const out = new LineWriter();
  if (hasMaterials) out.line(`mtllib ${stem}.mtl`);
  const next = { position: 1, uv: 1, normal: 1 };
  model.instances.forEach((instance, index) => {
    const { mesh } = instance;
    out.line(`o ${asWord(instance.name) || `object_${index}`}`);
    writeVertices(out, instance);
    writeFaces(out, instance, next, names);
    next.position += vertexCount(mesh);
    if (mesh.uvs) next.uv += vertexCount(mesh);
    if (mesh.normals) next.normal += vertexCount(mesh);
  });
  return files.set(fileName, out.finish());
}

function writeVertices(out: LineWriter, { mesh, transform }: ModelInstance): void {
  const { positions, colors, uvs, normals } = mesh;
  const forNormals = normalTransform(transform);
  for (let vertex = 0; vertex < vertexCount(mesh); vertex++) {
    const position = transformPoint(transform, vec3At(positions, vertex)).map(formatFloat).join(
      " ",
    );
    out.line(
      `v ${position}${colors ? ` ${floats(vec3At(colors, vertex).map(linearToSrgb))}` : ""}`,
    );
    if (uvs) out.line(`vt ${floats([uvs[2 * vertex], 1 - uvs[2 * vertex + 1]])}`);
    if (normals) {
      out.line(`vn ${floats(normalize(transformDirection(forNormals, vec3At(normals, vertex))))}`);
    }
  }
}

function writeFaces(
  out: LineWriter,
  instance: ModelInstance,
  first: { position: number; uv: number; normal: number },
  materialNames: Map<Material, string>,
): void {
  const { mesh, transform } = instance;
  const cornerOrder = isMirrored(transform) ? [0, 2, 1] : [0, 1, 2];
  const corner = (vertex: number): string => {
    const uv = mesh.uvs ? first.uv + vertex : "";
    if (mesh.normals) return `${first.position + vertex}/${uv}/${first.normal + vertex}`;
    return mesh.uvs ? `${first.position + vertex}/${uv}` : `${first.position + vertex}`;
  };
  const groups = new Map(mesh.groups?.map((group) => [group.firstTriangle, group.name]));

  let current: string | undefined;
  for (let triangle = 0; triangle < triangleCount(mesh); triangle++) {
    if (groups.has(triangle)) out.line(`g ${asWord(groups.get(triangle)!)}`);
    const material = materialNames.get(materialOf(instance, triangle));
    if (material !== current) out.line(`usemtl ${current = material}`);
    out.line(`f ${cornerOrder.map((k) => corner(mesh.indices[3 * triangle + k])).join(" ")}`);
  }
}

function writeLibrary(names: Map<Material, string>, stem: string): Map<string, Uint8Array> {
  const files = new Map<string, Uint8Array>();
  const imageNames = new Map<EncodedImage, string>();
  const mapArguments = ({ image, scale = [1, 1], offset = [0, 0], wrap }: Texture): string => {
    const extension = imageTypeOf(image.bytes) === "image/png" ? "png" : "jpg";
    if (!imageNames.has(image)) imageNames.set(image, `${stem}_${imageNames.size}.${extension}`);
    files.set(imageNames.get(image)!, image.bytes);
    const placement = `-s ${floats(scale)} -o ${floats([offset[0], 1 - scale[1] - offset[1]])}`;
    return `${wrap?.[0] === "clamp" ? "-clamp on " : ""}${placement} ${imageNames.get(image)}`;
  };

  const out = new LineWriter();
  for (const [material, name] of names) {
    out.line(`newmtl ${name}`);
    out.line(`Kd ${floats(material.baseColor)}`);
    out.line(`Ke ${floats(material.emission)}`);
    out.line(`Pr ${floats([material.roughness])}`);
    out.line(`Pm ${floats([material.metallic])}`);
    if (material.baseColorTexture) out.line(`map_Kd ${mapArguments(material.baseColorTexture)}`);
    if (material.emissionTexture) out.line(`map_Ke ${mapArguments(material.emissionTexture)}`);
  }
  return files.set(`${stem}.mtl`, out.finish());
}

function floats(values: readonly number[]): string {
  return values.map((value) => formatFloat(Math.fround(value))).join(" ");
}

/** A name that cannot end its statement, continue it or start a comment. */
function asWord(name: string): string {
  return name.replace(/[\s\p{Cc}#\\]+/gu, "_");
}
