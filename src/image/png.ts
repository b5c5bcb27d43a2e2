import { convertIndexedToRgb, decode, type DecodedPng, encode } from "fast-png";
import { InputError, messageOf } from "../core/errors.ts";
import { createImage, type Image } from "./image.ts";

/** A PNG file of the image: RGB if it is opaque, else RGBA. The same pixels give the same bytes. */
export function encodePng({ width, height, data }: Image): Uint8Array {
  const rgb = new Uint8Array(3 * width * height);
  for (let from = 0, to = 0; from < data.length; from += 4, to += 3) {
    if (data[from + 3] !== 255) return encode({ width, height, data, channels: 4 });
    for (let k = 0; k < 3; k++) rgb[to + k] = data[from + k];
  }
  return encode({ width, height, data: rgb, channels: 3 });
}

/** A PNG's samples as the file has them, 16-bit ones too. `name` is for the error message. */
export function decodePngSamples(bytes: Uint8Array, name: string): DecodedPng {
  try {
    return decode(bytes);
  } catch (error) {
    throw new InputError(`${name}: cannot decode this PNG: ${messageOf(error)}`);
  }
}

/** Any PNG as 8-bit RGBA. */
export function decodePng(bytes: Uint8Array, name: string): Image {
  const png = decodePngSamples(bytes, name);
  const { width, height } = png;
  const samples = png.palette && png.channels === 1
    ? convertIndexedToRgb(png)
    : eightBitSamples(png);
  const channels = samples.length / (width * height);
  const hasColor = channels >= 3, hasAlpha = channels % 2 === 0;

  const image = createImage(width, height);
  for (let from = 0, to = 0; from < samples.length; from += channels, to += 4) {
    for (let k = 0; k < 3; k++) image.data[to + k] = samples[hasColor ? from + k : from];
    if (hasAlpha) image.data[to + 3] = samples[from + channels - 1];
  }
  return image;
}

function eightBitSamples({ width, height, depth, data }: DecodedPng): ArrayLike<number> {
  if (depth === 8) return data;
  if (depth === 16) return data.map((sample) => Math.round(sample / 257));

  // Grey of 1, 2 or 4 bits is packed from the high bit down, and each row starts a new byte.
  const rowBytes = Math.ceil(width * depth / 8), brightest = 2 ** depth - 1;
  return new Uint8Array(width * height).map((_, pixel) => {
    const bit = (pixel % width) * depth;
    const byte = data[Math.floor(pixel / width) * rowBytes + (bit >> 3)];
    return ((byte >> (8 - depth - bit % 8)) & brightest) * 255 / brightest;
  });
}
