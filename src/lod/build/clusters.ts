// Clusters while they are being built, and the packed form in which they travel to and from workers.

import { arrayLike, type TypedArray } from "../../core/arrays.ts";

export interface ClusterShape {
  /** Numbers of source vertices. */
  vertices: Uint32Array;
  /** Three indices into `vertices` a triangle. */
  corners: Uint8Array;
  /** For measured errors, the source vertices that this cluster answers for. */
  carried: Uint32Array;
}

/** Several arrays as one. Posting it costs far less than posting each. */
export interface Ragged<T extends TypedArray> {
  values: T;
  starts: Uint32Array;
}

export type PackedClusters = { [Name in keyof ClusterShape]: Ragged<ClusterShape[Name]> };

/** There must be a cluster. */
export function packClusters(clusters: readonly ClusterShape[]): PackedClusters {
  return {
    vertices: join(clusters.map(({ vertices }) => vertices)),
    corners: join(clusters.map(({ corners }) => corners)),
    carried: join(clusters.map(({ carried }) => carried)),
  };
}

/** The clusters again, as views. */
export function unpackClusters({ vertices, corners, carried }: PackedClusters): ClusterShape[] {
  return Array.from({ length: vertices.starts.length - 1 }, (_, cluster) => ({
    vertices: rowOf(vertices, cluster),
    corners: rowOf(corners, cluster),
    carried: rowOf(carried, cluster),
  }));
}

/** Where each of these lengths starts when they are laid end to end, and then their sum. */
export function startsOf(lengths: readonly number[]): Uint32Array {
  const starts = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => starts[row + 1] = starts[row] + length);
  return starts;
}

export function join<T extends TypedArray>(rows: readonly T[]): Ragged<T> {
  const starts = startsOf(rows.map((row) => row.length));
  const values = arrayLike(rows[0], starts[rows.length]);
  rows.forEach((row, i) => values.set(row, starts[i]));
  return { values, starts };
}

export function rowOf<T extends TypedArray>({ values, starts }: Ragged<T>, row: number): T {
  return values.subarray(starts[row], starts[row + 1]) as T;
}
