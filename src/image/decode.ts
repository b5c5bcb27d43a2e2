import { InputError, messageOf } from "../core/errors.ts";
import type { Image } from "./image.ts";

/** The image formats that Kiln decodes, by their media types. */
export type ImageType = "image/png" | "image/jpeg";

/** What the bytes are, whatever their file is called. */
export function imageTypeOf(bytes: Uint8Array): ImageType | undefined {
  if (bytes[0] === 0x89 && bytes[1] === 0x50) return "image/png";
  if (bytes[0] === 0xff && bytes[1] === 0xd8) return "image/jpeg";
  return undefined;
}

/** A PNG or JPEG file as pixels. `name` is for error messages. Each decoder loads on first use. */
export async function decodeImage(bytes: Uint8Array, name: string): Promise<Image> {
  const type = imageTypeOf(bytes);
  if (!type) throw new InputError(`${name}: not a PNG or JPEG image`);
  if (type === "image/png") return (await import("./png.ts")).decodePng(bytes, name);

  const jpeg = await import("jpeg-js");
  try {
    const { width, height, data } = jpeg.decode(bytes, {
      useTArray: true,
      maxMemoryUsageInMB: 4096,
    });
    return { width, height, data };
  } catch (error) {
    throw new InputError(`${name}: cannot decode this JPEG: ${messageOf(error)}`);
  }
}
