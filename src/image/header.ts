// What the first bytes of an image file say, with nothing decoded.

/** The image formats that Kiln decodes, by their media types. */
export type ImageType = "image/png" | "image/jpeg";

/** What the bytes are, whatever their file is called. */
export function imageTypeOf(bytes: Uint8Array): ImageType | undefined {
  if (bytes[0] === 0x89 && bytes[1] === 0x50) return "image/png";
  if (bytes[0] === 0xff && bytes[1] === 0xd8) return "image/jpeg";
  return undefined;
}

/** The pixels that a PNG or JPEG file claims to have, or 0 if it does not say. */
export function claimedPixels(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const type = imageTypeOf(bytes);
  if (type === "image/jpeg") return jpegPixels(view);
  const hasPngHeader = type && String.fromCharCode(...bytes.subarray(12, 16)) === "IHDR";
  return hasPngHeader && bytes.length >= 24 ? view.getUint32(16) * view.getUint32(20) : 0;
}

/** Each segment is 0xff, a marker and a length. The start of a frame then has its size. */
function jpegPixels(view: DataView): number {
  const BASELINE_FRAME = 0xffc0, PROGRESSIVE_FRAME = 0xffc2;
  for (let at = 2; at + 9 <= view.byteLength; at += 2 + view.getUint16(at + 2)) {
    const marker = view.getUint16(at);
    if (marker >= BASELINE_FRAME && marker <= PROGRESSIVE_FRAME) {
      return view.getUint16(at + 5) * view.getUint16(at + 7);
    }
  }
  return 0;
}
