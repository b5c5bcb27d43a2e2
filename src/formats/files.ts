// The library never touches a disk. Its caller hands it a function that reads one file.

import { checkBytes } from "../core/arrays.ts";
import type { Control } from "../core/control.ts";
import { InputError, KilnError, messageOf, quoted } from "../core/errors.ts";
import { checkLimit, type Limited, LimitError } from "../core/limits.ts";
import { claimedPixels, imageTypeOf } from "../image/header.ts";
import type { EncodedImage } from "../view/material.ts";

/** Reads a whole file, or throws. Paths are the caller's own, or relative ones joined to them. */
export type ReadFile = (path: string) => Promise<Uint8Array>;

/** How files are loaded. */
export interface LoadOptions extends Control {
  /** Reads the file asked for and those that it names. `Deno.readFile` will do. */
  readFile: ReadFile;
}

/** A file's bytes, unzipped if they are gzip. Any failure is an `InputError` that names the file. */
export async function readBytes(path: string, options: LoadOptions): Promise<Uint8Array> {
  if (typeof options?.readFile !== "function") {
    throw new InputError(`${path}: give a way to read it, such as { readFile: Deno.readFile }`);
  }
  options.signal?.throwIfAborted();
  const bytes = await options.readFile(path).catch((error) => {
    throw error instanceof KilnError ? error : new InputError(`${path}: ${messageOf(error)}`);
  });
  checkBytes(bytes, `${path}: what readFile gave`);
  checkLimit(options, "fileBytes", bytes.length, `${path}: its size in bytes`);
  if (String.fromCharCode(...bytes.subarray(0, 24)) === "version https://git-lfs.") {
    throw new InputError(`${path}: is a Git LFS pointer, not the file itself; run "git lfs pull"`);
  }
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
  const contents = isGzip && /\.gz$/i.test(path) ? await gunzip(bytes, path, options) : bytes;
  checkPixels({ name: path, bytes: contents }, options);
  return contents;
}

async function gunzip(bytes: Uint8Array, path: string, limited: Limited): Promise<Uint8Array> {
  const zipped = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream();
  // The size that a gzip file states wraps at 4 GiB and may lie, so the bytes are counted.
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      checkLimit(limited, "fileBytes", size, `${path}: the size in bytes unzipped so far`);
      output.enqueue(chunk);
    },
  });
  try {
    const unzipped = zipped.pipeThrough(new DecompressionStream("gzip")).pipeThrough(counter);
    return await new Response(unzipped).bytes();
  } catch (error) {
    if (error instanceof LimitError) throw error;
    throw new InputError(`${path}: cannot unzip it: ${messageOf(error)}`);
  }
}

function checkPixels({ name, bytes }: EncodedImage, limited: Limited): void {
  checkLimit(limited, "imagePixels", claimedPixels(bytes), `${name}: its number of pixels`);
}

/** In lower case, with no dot, and looking past a final ".gz". */
export function extensionOf(path: string): string {
  return baseNameOf(path).toLowerCase().replace(/\.gz$/, "").match(/\.([^.]*)$/)?.[1] ?? "";
}

export function baseNameOf(path: string): string {
  return path.replace(/^.*[\\/]/s, "");
}

/** The path of the file that `from` names as `reference`. A URL or network share is refused. */
export function resolveReference(from: string, reference: string): string {
  const path = reference.replaceAll("\\", "/");
  if (/^([a-z][a-z\d+.-]+:\/|\/\/)/i.test(path)) {
    throw new InputError(
      `${from}: ${quoted(reference)} is not a local path, and Kiln never reads from the network`,
    );
  }
  const isAbsolute = /^([a-z]:)?\//i.test(path);
  return isAbsolute ? path : from.slice(0, from.length - baseNameOf(from).length) + path;
}

/**
 * A file that a model can do without, such as a texture. If it cannot be read that is a warning,
 * which ends with `consequence`.
 */
export async function readOptional(
  from: string,
  reference: string,
  options: LoadOptions,
  consequence: string,
): Promise<{ path: string; bytes: Uint8Array } | undefined> {
  // Exporters often write a path from the artist's machine, with the file itself beside the model.
  let firstProblem: string | undefined;
  for (const candidate of new Set([reference, baseNameOf(reference)])) {
    try {
      const path = resolveReference(from, candidate);
      return { path, bytes: await readBytes(path, options) };
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof LimitError) throw error;
      firstProblem ??= error.message;
    }
  }
  options.onWarning?.(`${firstProblem}; ${consequence}`);
  return undefined;
}

/** A texture's image, or undefined with a warning. */
export async function readImage(
  from: string,
  reference: string,
  options: LoadOptions,
): Promise<EncodedImage | undefined> {
  const file = await readOptional(from, reference, options, "going on without this texture");
  return file && checkedImage({ name: file.path, bytes: file.bytes }, options);
}

/** The image if Kiln can decode its format, or else undefined with a warning. */
export function checkedImage(image: EncodedImage, control: Control): EncodedImage | undefined {
  checkPixels(image, control);
  if (imageTypeOf(image.bytes)) return image;
  control.onWarning?.(`${image.name}: not a PNG or JPEG image; going on without this texture`);
  return undefined;
}
