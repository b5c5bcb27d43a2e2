// The rule that keeps cuts free of cracks, shared by the builder and the validator.
//
// The border of a set of triangles is what is left of their directed edges, between positions, once
// opposite ones have cancelled. An edge of it is a seam if both of its ends are locked, as every
// edge shared with another group is. The others are open: they are the outline of the mesh itself.

/** A border: for each edge, by `edgeKey`, how many more times it runs upward than downward. */
export type Border = Map<number, number>;

/** A group has fewer vertices than this. */
const KEY_BASE = 2 ** 15;

/** A corner's link: the positions after and before it in its triangle, and the rest of its list. */
const NEXT = 0, PREVIOUS = 1, EARLIER = 2, LINK_WORDS = 3;

const edgeKey = (a: number, b: number): number => Math.min(a, b) * KEY_BASE + Math.max(a, b);
const lowEnd = (key: number): number => Math.floor(key / KEY_BASE);
const highEnd = (key: number): number => key % KEY_BASE;

/** `positionIds` numbers each vertex's position, below its own length. */
export function borderOf(indices: Uint32Array, positionIds: Uint32Array): Border {
  const { lastCorner, links } = cornersByPosition(indices, positionIds);
  // By neighbour: the edges that go to it from the current position, less those that come from it.
  const balances = new Int32Array(positionIds.length);
  const border: Border = new Map();
  for (let from = 0; from < lastCorner.length; from++) {
    // The sum of the squared balances. At most positions it ends as 0, and nothing more is to do.
    let imbalance = 0;
    for (let at = lastCorner[from]; at >= 0; at = links[at + EARLIER]) {
      imbalance += 1 + 2 * balances[links[at + NEXT]]++;
      imbalance += 1 - 2 * balances[links[at + PREVIOUS]]--;
    }
    if (imbalance === 0) continue;
    for (let at = lastCorner[from]; at >= 0; at = links[at + EARLIER]) {
      const to = links[at + NEXT], balance = balances[to];
      if (balance > 0) border.set(edgeKey(from, to), from < to ? balance : -balance);
      balances[to] = 0;
    }
    for (let at = lastCorner[from]; at >= 0; at = links[at + EARLIER]) {
      balances[links[at + PREVIOUS]] = 0;
    }
  }
  return border;
}

/** A list for each position of the corners that are at it. Far faster than a Map of edges. */
function cornersByPosition(
  indices: Uint32Array,
  positionIds: Uint32Array,
): { lastCorner: Int32Array; links: Int32Array } {
  const lastCorner = new Int32Array(positionIds.length).fill(-1);
  const links = new Int32Array(LINK_WORDS * indices.length);
  const add = (corner: number, position: number, next: number, previous: number): void => {
    const at = LINK_WORDS * corner;
    links[at + NEXT] = next;
    links[at + PREVIOUS] = previous;
    links[at + EARLIER] = lastCorner[position];
    lastCorner[position] = at;
  };
  for (let corner = 0; corner < indices.length; corner += 3) {
    const a = positionIds[indices[corner]];
    const b = positionIds[indices[corner + 1]];
    const c = positionIds[indices[corner + 2]];
    add(corner, a, b, c);
    add(corner + 1, b, c, a);
    add(corner + 2, c, a, b);
  }
  return { lastCorner, links };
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
 * crack. Every seam must stay, unless the outline has receded onto it, and the outline may gain
 * neither edges nor holes. So where there is no outline, the two borders are equal.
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
  const openEdges = [...after.keys()].filter((key) => !(isSeam(key, isLocked) && before.has(key)));
  for (const key of openEdges) openEdgesToSpare -= Math.abs(after.get(key)!);
  return openEdgesToSpare >= 0 && allLeadToOutline(openEdges, isOnOutline);
}

/** Whether each edge is joined, through the others, to the outline. Those of a new hole are not. */
function allLeadToOutline(edges: readonly number[], isOnOutline: Uint8Array): boolean {
  const isReached = isOnOutline.slice();
  while (edges.length > 0) {
    const apart: number[] = [];
    for (const key of edges) {
      const low = lowEnd(key), high = highEnd(key);
      if (isReached[low] || isReached[high]) isReached[low] = isReached[high] = 1;
      else apart.push(key);
    }
    if (apart.length === edges.length) return false;
    edges = apart;
  }
  return true;
}

function isSeam(key: number, isLocked: Uint8Array): boolean {
  return isLocked[lowEnd(key)] !== 0 && isLocked[highEnd(key)] !== 0;
}
