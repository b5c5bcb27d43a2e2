// What can be drawn while only some pages are loaded.

import { InputError } from "../../core/errors.ts";
import { type ClusterLod, groupCount, type LodPages, NO_SOURCE } from "../lod.ts";

export function pageOf({ groupStarts }: LodPages, group: number): number {
  let low = 0, high = groupStarts.length - 1;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (groupStarts[middle] <= group) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * Each group's error as selection must see it. A group that is not loaded gets 0, so that the
 * clusters made from it always pass for fine enough. So does every group below it, since drawing
 * one of those would overlap them.
 */
export function usableErrors(lod: ClusterLod): Float32Array {
  const { groups, clusters, pages } = lod;
  const errors = groups.error.slice();
  for (let group = 0; group < groupCount(lod); group++) {
    if (!pages.bytes[pageOf(pages, group)]) {
      if (groups.error[group] === Infinity) {
        throw new InputError(`LOD page ${pageOf(pages, group)} holds a root, and must be loaded`);
      }
      errors[group] = 0;
    }
    if (errors[group] > 0) continue;
    for (let at = groups.clusterStarts[group]; at < groups.clusterStarts[group + 1]; at++) {
      if (clusters.source[at] !== NO_SOURCE) errors[clusters.source[at]] = 0;
    }
  }
  return errors;
}
