// Height maps. A file's rows are the field's rows, so down the picture is +x, and right is +z.

import { checkBytes } from "../../core/arrays.ts";
import { InputError } from "../../core/errors.ts";
import { imageTypeOf } from "../../image/header.ts";
import type { HeightArrays } from "./samples.ts";

/** The heights in a file. Those above 32767 make all be stored 32768 lower, as the offset says. */
export interface HeightMap extends HeightArrays {
  /** 0 or 32768. With it, each height is the number in the file. */
  heightOffset: number;
}

/** Reads an 8- or 16-bit PNG, grey or with equal channels. `name` is for error messages. */
export async function readHeightPng(bytes: Uint8Array, name = "Height map"): Promise<HeightMap> {
  checkBytes(bytes, name);
  if (imageTypeOf(bytes) !== "image/png") throw new InputError(`${name}: not a PNG file`);
  const { decodePng, decodePngSamples } = await import("../../image/png.ts");
  const png = decodePngSamples(bytes, name);
  if (png.depth < 8 && !png.palette) {
    throw new InputError(`${name}: has ${png.depth} bits a sample; a height map needs 8 or 16`);
  }
  const { data } = png.palette ? decodePng(bytes, name) : png;
  const channels = data.length / (png.width * png.height);
  const values = new Uint16Array(png.width * png.height).map((_, pixel) => {
    const at = channels * pixel;
    if (channels < 3 || (data[at] === data[at + 1] && data[at] === data[at + 2])) return data[at];
    const place = `row ${Math.floor(pixel / png.width)}, column ${pixel % png.width}`;
    const color = data.subarray(at, at + 3).join(", ");
    throw new InputError(`${name}: a height map must be grey, but ${place} is (${color})`);
  });
  return heightMapOf(values, png.height, png.width);
}

/**
 * Reads a .r16 file: unsigned little-endian 16-bit heights with no header. It is taken to be
 * square unless `size` gives its rows or columns.
 */
export function readHeightR16(
  bytes: Uint8Array,
  size: { rows?: number; columns?: number } = {},
  name = "Height map",
): HeightMap {
  checkBytes(bytes, name);
  const count = bytes.length / 2;
  const rows = size.rows ?? (size.columns ? count / size.columns : Math.sqrt(count));
  const columns = size.columns ?? count / rows;
  if (!Number.isInteger(rows) || !Number.isInteger(columns) || rows * columns !== count) {
    const shape = size.rows ?? size.columns ? `${rows} rows of ${columns} columns` : "a square";
    throw new InputError(
      `${name}: its ${bytes.length} bytes are not ${shape} of 16-bit heights; give its ` +
        `"rows" and "columns"`,
    );
  }
  return heightMapOf(new Uint16Array(new Uint8Array(bytes).buffer), rows, columns);
}

function heightMapOf(values: Uint16Array, rows: number, columns: number): HeightMap {
  const heightOffset = values.some((value) => value > 0x7fff) ? 0x8000 : 0;
  const heights = new Int16Array(values.length).map((_, at) => values[at] - heightOffset);
  return { rows, columns, heights, heightOffset };
}
