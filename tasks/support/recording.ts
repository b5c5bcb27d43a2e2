// The files of `kiln sense`. They grow in a hidden folder, and take their places only at the end.

import { dirname, join } from "node:path";
import { bytesOf } from "../../src/core/arrays.ts";
import { NPY_HEADER_BYTES, npyHeader } from "../../src/formats/npy.ts";
import { READING_FIELDS, type SensorReading } from "../../src/sensors/sensor.ts";
import { writeFailure } from "./files.ts";
import { createLockedFolder, removeAbandoned, stagingPath } from "./staging.ts";
import { writeAll } from "./write_all.ts";

/** A .npy file with a first axis for the step. */
interface GrowingArray {
  file: Deno.FsFile;
  elements: Float32Array | Int32Array;
  shape: number[];
}

export class Recording implements Disposable {
  /** From the folder, in the order that they were started. */
  readonly names: string[] = [];

  readonly #folder: string;
  readonly #staging: string;
  readonly #arrays: GrowingArray[] = [];
  readonly #lock: Deno.FsFile;
  #steps = 0;

  constructor(folder: string) {
    this.#folder = folder;
    this.#staging = stagingPath(join(folder, "sense"));
    removeAbandoned(folder);
    this.#lock = this.#writing(() => createLockedFolder(this.#staging));
  }

  /** Starts NAME.npy for each reading's distances, and NAME.FIELD.npy for its other arrays. */
  follow(readings: Record<string, SensorReading>): void {
    for (const [sensor, reading] of Object.entries(readings)) {
      for (const field of READING_FIELDS) {
        const elements = reading[field];
        if (!elements) continue;
        const name = field === "distances" ? `${sensor}.npy` : `${sensor}.${field}.npy`;
        const isVectors = elements.length > reading.distances.length;
        const file = this.#writing(() => Deno.createSync(this.#start(name)));
        this.#arrays.push({ file, elements, shape: [...reading.shape, ...isVectors ? [3] : []] });
        file.seekSync(NPY_HEADER_BYTES, Deno.SeekMode.Start);
      }
    }
  }

  /** Appends what the readings hold now. */
  addStep(): void {
    this.#writing(() =>
      this.#arrays.forEach(({ file, elements }) => writeAll(file, bytesOf(elements)))
    );
    this.#steps++;
  }

  addFile(name: string, contents: Uint8Array): void {
    this.#writing(() => Deno.writeFileSync(this.#start(name), contents));
  }

  finish(): void {
    this.#writing(() => {
      for (const { file, elements, shape } of this.#arrays) {
        file.seekSync(0, Deno.SeekMode.Start);
        writeAll(file, npyHeader(elements, [this.#steps, ...shape]));
      }
      this.#closeArrays();
      for (const name of this.names) {
        Deno.mkdirSync(dirname(join(this.#folder, name)), { recursive: true });
        Deno.renameSync(join(this.#staging, name), join(this.#folder, name));
      }
    });
  }

  [Symbol.dispose](): void {
    this.#closeArrays();
    Deno.removeSync(this.#staging, { recursive: true });
    this.#lock.close();
  }

  #start(name: string): string {
    const path = join(this.#staging, name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    this.names.push(name);
    return path;
  }

  #closeArrays(): void {
    for (const { file } of this.#arrays.splice(0)) file.close();
  }

  #writing<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw writeFailure(`to ${this.#folder}`, error);
    }
  }
}
