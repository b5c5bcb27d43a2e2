// Clusters while they are being built, and the packed form in which they travel to and from workers.

import { join, type Ragged, rowOf } from "../ragged.ts";

export interface ClusterShape {
  /** Numbers of source vertices. */
  vertices: Uint32Array;
  /** Three indices into `vertices` a triangle. */
  corners: Uint8Array;
  /** For measured errors, the source vertices that this cluster answers for. */
  carried: Uint32Array;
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
