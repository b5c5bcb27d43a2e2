// Half-edge 3t + i of a mesh runs from corner i of triangle t to its next corner.

import { radixSort } from "../math/radix_sort.ts";
import { type Triangles, vertexCount } from "./mesh.ts";

/** No other triangle has this edge. */
export const BORDER = -1;
/** Three or more triangles have this edge. */
export const NON_MANIFOLD = -2;

export function nextHalfEdge(halfEdge: number): number {
  return halfEdge % 3 === 2 ? halfEdge - 2 : halfEdge + 1;
}

/**
 * For each half-edge, the other one between the same two vertices, whichever way that runs; or
 * `BORDER` or `NON_MANIFOLD`. It takes linear time however many edges meet at a vertex.
 */
export function pairHalfEdges(mesh: Triangles): Int32Array {
  const { indices } = mesh;
  const count = indices.length;

  // Sort the half-edges by their lower vertex.
  const lows = new Uint32Array(count);
  const highs = new Uint32Array(count);
  const sorted = new Uint32Array(count);
  for (let halfEdge = 0; halfEdge < count; halfEdge++) {
    const from = indices[halfEdge] | 0, to = indices[nextHalfEdge(halfEdge)] | 0;
    lows[halfEdge] = Math.min(from, to);
    highs[halfEdge] = Math.max(from, to);
    sorted[halfEdge] = halfEdge;
  }
  radixSort({ keys: lows, values: sorted }, 32 - Math.clz32(vertexCount(mesh)));

  // Among those with one lower vertex, the higher vertex tells the edges apart.
  const twins = new Int32Array(count).fill(BORDER);
  const firstPlace = new Int32Array(vertexCount(mesh)).fill(-1);
  for (let place = 0; place < count; place++) {
    const halfEdge = sorted[place];
    const earlier = firstPlace[highs[halfEdge]];
    if (earlier < 0 || lows[earlier] !== lows[place]) {
      firstPlace[highs[halfEdge]] = place;
      continue;
    }
    const first = sorted[earlier], second = twins[first];
    if (second === BORDER) {
      twins[first] = halfEdge;
      twins[halfEdge] = first;
    } else {
      if (second !== NON_MANIFOLD) twins[second] = NON_MANIFOLD;
      twins[first] = twins[halfEdge] = NON_MANIFOLD;
    }
  }
  return twins;
}
