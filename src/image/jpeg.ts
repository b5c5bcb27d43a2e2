// MozJPEG, in WebAssembly, is four times as fast as jpeg-js. What it complains of goes to jpeg-js,
// which also reads CMYK, and throws on damage where MozJPEG would paint the rest grey.

import decodeWithMozJpeg, { init as startMozJpeg } from "@jsquash/jpeg/decode.js";
import { InputError, messageOf } from "../core/errors.ts";
import type { Image } from "./image.ts";

/** Settles when the decode before is over: MozJPEG's complaints do not say whose they are. */
let turn: Promise<unknown> = Promise.resolve();

/** A JPEG file as pixels. `name` is for the error message. */
export async function decodeJpeg(bytes: Uint8Array, name: string): Promise<Image> {
  const attempt = turn.then(() => decodeQuickly(bytes));
  turn = attempt;
  return await attempt ?? await decodeSlowly(bytes, name);
}

async function decodeQuickly(bytes: Uint8Array): Promise<Image | undefined> {
  let hasComplained = false;
  try {
    // A fresh instance, since an error leaves one unusable and its memory never shrinks.
    await startMozJpeg({ printErr: () => hasComplained = true });
    const { width, height, data } = await decodeWithMozJpeg(new Uint8Array(bytes).buffer);
    return hasComplained
      ? undefined
      : { width, height, data: new Uint8Array(data.buffer as ArrayBuffer) };
  } catch {
    return undefined;
  }
}

async function decodeSlowly(bytes: Uint8Array, name: string): Promise<Image> {
  const { decode } = await import("jpeg-js");
  // Kiln has its own limit, which it checks as it loads a file.
  const noLimits = { maxMemoryUsageInMB: Infinity, maxResolutionInMP: Infinity };
  try {
    const { width, height, data } = decode(bytes, { useTArray: true, ...noLimits });
    return { width, height, data };
  } catch (error) {
    throw new InputError(`${name}: cannot decode this JPEG: ${messageOf(error)}`);
  }
}
