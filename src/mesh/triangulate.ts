// Polygons into triangles by ear clipping (Meisters, "Polygons Have Ears", 1975).

import { dominantAxis } from "../math/vec3.ts";

/** Polygons, one after another. */
export interface Polygons {
  /** The vertex at each corner. */
  corners: Uint32Array;
  /** How many corners each polygon has. */
  sizes: Uint32Array;
}

export interface Triangulation {
  /** Three places in `corners` a triangle. */
  triangleCorners: Uint32Array;
  /** The polygon of each triangle. */
  polygons: Uint32Array;
}

/**
 * A polygon of n corners always gives n - 2 triangles with its own winding. A convex one gives the
 * fan from its first corner. One that crosses itself has no right answer, and gets some cover.
 */
export function triangulate(positions: Float32Array, { corners, sizes }: Polygons): Triangulation {
  const count = sizes.reduce((sum, size) => sum + Math.max(0, size - 2), 0);
  const triangleCorners = new Uint32Array(3 * count);
  const polygons = new Uint32Array(count);
  const outline = new Outline(sizes.reduce((most, size) => Math.max(most, size), 0));

  let polygon = 0, first = 0, triangle = 0;
  const emit = (a: number, b: number, c: number): void => {
    triangleCorners[3 * triangle] = first + a;
    triangleCorners[3 * triangle + 1] = first + b;
    triangleCorners[3 * triangle + 2] = first + c;
    polygons[triangle++] = polygon;
  };
  for (; polygon < sizes.length; first += sizes[polygon++]) {
    if (sizes[polygon] === 3) emit(0, 1, 2);
    if (sizes[polygon] <= 3) continue;
    outline.project(positions, corners, first, sizes[polygon]);
    outline.clipEars(emit);
  }
  return { triangleCorners, polygons };
}

/** One polygon, flattened so that it runs counter-clockwise. */
class Outline {
  #size = 0;
  readonly #x: Float64Array;
  readonly #y: Float64Array;
  readonly #previous: Uint32Array;
  readonly #next: Uint32Array;
  /** The corners that do not turn left. Only those can lie inside an ear. */
  readonly #reflex: Uint32Array;
  #reflexCount = 0;

  constructor(capacity: number) {
    this.#x = new Float64Array(capacity);
    this.#y = new Float64Array(capacity);
    this.#previous = new Uint32Array(capacity);
    this.#next = new Uint32Array(capacity);
    this.#reflex = new Uint32Array(capacity);
  }

  project(positions: Float32Array, corners: Uint32Array, first: number, size: number): void {
    // Newell's normal holds for concave and slightly bent polygons too.
    let normalX = 0, normalY = 0, normalZ = 0;
    for (let i = 0; i < size; i++) {
      const p = 3 * corners[first + i], q = 3 * corners[first + (i + 1) % size];
      normalX += (positions[p + 1] - positions[q + 1]) * (positions[p + 2] + positions[q + 2]);
      normalY += (positions[p + 2] - positions[q + 2]) * (positions[p] + positions[q]);
      normalZ += (positions[p] - positions[q]) * (positions[p + 1] + positions[q + 1]);
    }
    const axis = dominantAxis(normalX, normalY, normalZ);
    const flip = (axis === 0 ? normalX : axis === 1 ? normalY : normalZ) < 0 ? -1 : 1;

    this.#size = size;
    for (let i = 0; i < size; i++) {
      this.#x[i] = positions[3 * corners[first + i] + (axis + 1) % 3];
      this.#y[i] = positions[3 * corners[first + i] + (axis + 2) % 3] * flip;
      this.#previous[i] = (i + size - 1) % size;
      this.#next[i] = (i + 1) % size;
    }
    this.#reflexCount = 0;
    for (let i = 0; i < size; i++) {
      if (this.#turn(this.#previous[i], i, this.#next[i]) <= 0) {
        this.#reflex[this.#reflexCount++] = i;
      }
    }
  }

  clipEars(emit: (a: number, b: number, c: number) => void): void {
    const previous = this.#previous, next = this.#next;
    let tip = 1;
    let hasEars = true;
    for (let left = this.#size; left >= 3; left--) {
      // Once a whole lap finds no ear, the rest is flat or tangled, and becomes a fan.
      for (let tried = 0; hasEars && left > 3 && !this.#isEar(tip); tip = next[tip]) {
        hasEars = ++tried < left;
      }
      emit(previous[tip], tip, next[tip]);
      next[previous[tip]] = next[tip];
      previous[next[tip]] = previous[tip];
      tip = next[tip];
    }
  }

  #isEar(tip: number): boolean {
    const a = this.#previous[tip], c = this.#next[tip];
    if (this.#turn(a, tip, c) <= 0) return false;
    for (let i = 0; i < this.#reflexCount; i++) {
      const corner = this.#reflex[i];
      const isClipped = this.#next[this.#previous[corner]] !== corner;
      // A polygon with a hole visits the two ends of its bridge twice.
      const isOwn = this.#coincide(corner, a) || this.#coincide(corner, tip) ||
        this.#coincide(corner, c);
      if (isClipped || isOwn) continue;
      const isInside = this.#turn(a, tip, corner) >= 0 && this.#turn(tip, c, corner) >= 0 &&
        this.#turn(c, a, corner) >= 0;
      if (isInside) return false;
    }
    return true;
  }

  /** Positive where a, b, c turn left. */
  #turn(a: number, b: number, c: number): number {
    const x = this.#x, y = this.#y;
    return (x[b] - x[a]) * (y[c] - y[a]) - (y[b] - y[a]) * (x[c] - x[a]);
  }

  #coincide(a: number, b: number): boolean {
    return this.#x[a] === this.#x[b] && this.#y[a] === this.#y[b];
  }
}
