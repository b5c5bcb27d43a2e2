// The rule that keeps cuts free of cracks, shared by the builder and the validator.
//
// The border of a set of triangles is what is left of their directed edges, between positions, once
// opposite ones have cancelled. An edge of it is a seam if both of its ends are locked, as every
// edge shared with another group is. The others are open: they are the outline of the mesh itself.

/** A border: for each edge, by `edgeKey`, how many more times it runs upward than downward. */
export type Border = Map<number, number>;

/** A group has fewer vertices than this. */
const KEY_BASE = 2 ** 15;

const edgeKey = (low: number, high: number): number => low * KEY_BASE + high;
const lowEnd = (key: number): number => Math.floor(key / KEY_BASE);
const highEnd = (key: number): number => key % KEY_BASE;

/** `positionIds` numbers each vertex's position, below its own length. */
export function borderOf(indices: Uint32Array, positionIds: Uint32Array): Border {
  // Each position lists the edges to higher ones. The lists are short, and faster than a Map.
  const lastEdge = new Int32Array(positionIds.length).fill(-1);
  const earlierEdge = new Int32Array(indices.length);
  const highEnds = new Int32Array(indices.length);
  const balances = new Int32Array(indices.length);
  let edgeCount = 0;
  for (let corner = 0; corner < indices.length; corner++) {
    const from = positionIds[indices[corner]] | 0;
    const to = positionIds[indices[corner % 3 === 2 ? corner - 2 : corner + 1]] | 0;
    const low = Math.min(from, to), high = Math.max(from, to);
    let edge = lastEdge[low];
    while (edge >= 0 && highEnds[edge] !== high) edge = earlierEdge[edge];
    if (edge < 0) {
      edge = edgeCount++;
      highEnds[edge] = high;
      earlierEdge[edge] = lastEdge[low];
      lastEdge[low] = edge;
    }
    balances[edge] += Math.sign(to - from);
  }

  const border: Border = new Map();
  for (let low = 0; low < lastEdge.length; low++) {
    for (let edge = lastEdge[low]; edge >= 0; edge = earlierEdge[edge]) {
      if (balances[edge] !== 0) border.set(edgeKey(low, highEnds[edge]), balances[edge]);
    }
  }
  return border;
}

/** Marks the positions at the ends of open edges. `isLocked` is by position too. */
export function outlineOf(border: Border, isLocked: Uint8Array): Uint8Array {
  const isOnOutline = new Uint8Array(isLocked.length);
  for (const key of border.keys()) {
    if (!isSeam(key, isLocked)) isOnOutline[lowEnd(key)] = isOnOutline[highEnd(key)] = 1;
  }
  return isOnOutline;
}

/**
 * Whether triangles with the border `after` can replace ones with the border `before`, and open no
 * crack. Every seam must stay, unless the outline has receded onto it, and the outline may not gain
 * edges. So where there is no outline, the two borders are equal.
 */
export function keepsBorder(before: Border, after: Border, isLocked: Uint8Array): boolean {
  const isOnOutline = outlineOf(before, isLocked);
  let openEdgesToSpare = 0;
  for (const [key, balance] of before) {
    if (!isSeam(key, isLocked)) {
      openEdgesToSpare += Math.abs(balance);
      continue;
    }
    const change = Math.abs((after.get(key) ?? 0) - balance);
    if (change > 0 && !(isOnOutline[lowEnd(key)] && isOnOutline[highEnd(key)])) return false;
    openEdgesToSpare -= change;
  }
  for (const [key, balance] of after) {
    if (!(isSeam(key, isLocked) && before.has(key))) openEdgesToSpare -= Math.abs(balance);
  }
  return openEdgesToSpare >= 0;
}

function isSeam(key: number, isLocked: Uint8Array): boolean {
  return isLocked[lowEnd(key)] !== 0 && isLocked[highEnd(key)] !== 0;
}
