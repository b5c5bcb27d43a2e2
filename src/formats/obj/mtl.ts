// Wavefront MTL, with the Ke, Pr and Pm that most exporters add to it.

import type { Control } from "../../core/control.ts";
import { quoted } from "../../core/errors.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { Scanner } from "../scanner.ts";
import { toUtf8 } from "../text.ts";

/** A map_ statement. */
export interface MtlMap {
  path: string;
  scale: [number, number];
  offset: [number, number];
  clamp: boolean;
}

/** What a library says about one material. */
export interface MtlEntry {
  diffuse?: Vec3;
  specular?: Vec3;
  emission?: Vec3;
  shininess?: number;
  roughness?: number;
  metallic?: number;
  diffuseMap?: MtlMap;
  emissionMap?: MtlMap;
}

/** Statements of the format and of its common extensions that Kiln has no use for. */
const HARMLESS = new Set(
  (
    "ka kt km tf tr d ni illum sharpness ps pc pcr pl aniso anisor bump disp decal refl norm " +
    "map_ka map_ks map_kt map_kn map_ns map_d map_tr map_tf map_aat map_bump map_disp map_refl " +
    "map_opacity map_normal map_ao map_pr map_pm map_ps map_rma map_orm"
  ).split(" "),
);

export function parseMtl(
  bytes: Uint8Array,
  name: string,
  { onWarning }: Control = {},
): Map<string, MtlEntry> {
  const scanner = new Scanner(toUtf8(bytes), name, "wavefront");
  const entries = new Map<string, MtlEntry>();
  let entry: MtlEntry = {};
  let firstUnknown: string | undefined;
  for (; scanner.nextStatement(); scanner.skipLine()) {
    const keyword = scanner.keyword();
    if (keyword === "newmtl") entries.set(scanner.rest(), entry = {});
    else if (keyword === "kd") entry.diffuse = readColor(scanner);
    else if (keyword === "ks") entry.specular = readColor(scanner);
    else if (keyword === "ke") entry.emission = readColor(scanner);
    else if (keyword === "ns") entry.shininess = scanner.number("a shininess") || 0;
    else if (keyword === "pr") entry.roughness = scanner.finite("a roughness");
    else if (keyword === "pm") entry.metallic = scanner.finite("a metalness");
    else if (keyword === "map_kd") entry.diffuseMap = readMap(scanner.rest());
    else if (keyword === "map_ke") entry.emissionMap = readMap(scanner.rest());
    else if (!HARMLESS.has(keyword)) {
      firstUnknown ??= `${scanner.place}: unknown statement ${quoted(keyword)}`;
    }
  }
  if (firstUnknown) onWarning?.(firstUnknown);
  return entries;
}

/** One number is a grey. The "spectral" and "xyz" forms are left to the default. */
function readColor(scanner: Scanner): Vec3 | undefined {
  if (scanner.hasWord() && (scanner.isAt("s") || scanner.isAt("x"))) return undefined;
  const channel = (what: string) => Math.max(0, scanner.finite(what));
  const red = channel("red");
  return scanner.hasWord() ? [red, channel("green"), channel("blue")] : [red, red, red];
}

/** An option and its arguments: up to three numbers, or one word. */
const MAP_OPTION = /^-([a-z]+)((?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3}|\s+\S+)\s+/i;

/** Options come first, and all that follows them is the path, spaces included. */
function readMap(statement: string): MtlMap | undefined {
  const map: MtlMap = { path: statement, scale: [1, 1], offset: [0, 0], clamp: false };
  for (let match; (match = map.path.match(MAP_OPTION));) {
    const option = match[1].toLowerCase();
    const [first, second] = match[2].trim().split(/\s+/);
    if (option === "s") map.scale = [Number(first) || 1, Number(second) || 1];
    if (option === "o") map.offset = [Number(first) || 0, Number(second) || 0];
    if (option === "clamp") map.clamp = first.toLowerCase() === "on";
    map.path = map.path.slice(match[0].length);
  }
  map.path = unquoted(map.path);
  return map.path === "" ? undefined : map;
}

export function unquoted(path: string): string {
  return path.replace(/^"(.*)"$/, "$1");
}
