// The triangle-cell test of Schwarz and Seidel, "Fast Parallel Surface and Solid Voxelization on
// GPUs" (2010), in integers. A cell within a triangle's bounds overlaps it if it reaches into eleven
// half-spaces: both sides of the triangle's plane, and the inside of each edge as seen along each
// axis. No product passes 2 ** 53, so float64 holds them exactly. shaders/svo/overlap.wgsl is the same.

import { CELL_STEPS } from "../grid.ts";
import type { GridMesh } from "./grid_mesh.ts";

const HALF_SPACES = 11;
const HALF_CELL = CELL_STEPS / 2;

/** Tests cells against one triangle at a time. */
export class OverlapTest {
  /** A normal and an offset each. `normal · cell + offset` is how far the cell reaches in. */
  readonly #halfSpaces = new Float64Array(4 * HALF_SPACES);
  readonly #mesh: GridMesh;
  readonly #lastCell: number;
  readonly #wantsThin: boolean;
  #isThin = false;
  /** How many numbers of `#halfSpaces` are in use. */
  #end = 0;

  /** A thin test shrinks each cell to the octahedron between the centres of its faces. */
  constructor(mesh: GridMesh, levels: number, thin: boolean) {
    this.#mesh = mesh;
    this.#lastCell = (1 << levels) - 1;
    this.#wantsThin = thin;
  }

  setTriangle(triangle: number): void {
    const { corners } = this.#mesh;
    const a = 3 * corners[3 * triangle];
    const b = 3 * corners[3 * triangle + 1];
    const c = 3 * corners[3 * triangle + 2];
    this.#end = 0;
    this.#addPlane(a, b, c);
    for (let axis = 0; axis < 3; axis++) this.#addEdges(axis, a, b, c);
  }

  /** Whether the triangle marks a cell that is within its bounds. */
  marks(x: number, y: number, z: number): boolean {
    const h = this.#halfSpaces, end = this.#end;
    // Counting is faster than leaving at the first miss, which is a branch that cannot be predicted.
    let misses = 0;
    for (let at = 0; at < end; at += 4) {
      const reach = h[at] * x + h[at + 1] * y + h[at + 2] * z + h[at + 3];
      misses += +(reach < 0);
      if (reach === 0 && !this.#ownsContact(at, x, y, z)) return false;
    }
    return misses === 0;
  }

  /** False only if the triangle marks no cell of the cube of `side` cells from (x, y, z) up. */
  mayMark(x: number, y: number, z: number, side: number): boolean {
    const h = this.#halfSpaces;
    for (let at = 0; at < this.#end; at += 4) {
      const nx = h[at], ny = h[at + 1], nz = h[at + 2];
      const rise = (nx > 0 ? nx : 0) + (ny > 0 ? ny : 0) + (nz > 0 ? nz : 0);
      if (nx * x + ny * y + nz * z + h[at + 3] + rise * (side - 1) < 0) return false;
    }
    return true;
  }

  /** `a`, `b` and `c` are where the corners are in the mesh's vertices. */
  #addPlane(a: number, b: number, c: number): void {
    const h = this.#halfSpaces, p = this.#mesh.vertices;
    const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a], vy = p[c + 1] - p[a + 1], vz = p[c + 2] - p[a + 2];
    const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    const sizeX = Math.abs(nx), sizeY = Math.abs(ny), sizeZ = Math.abs(nz);
    // A triangle that has collapsed to a line or a point could slip between the octahedra.
    this.#isThin = this.#wantsThin && sizeX + sizeY + sizeZ > 0;

    const radius = this.#isThin ? Math.max(sizeX, sizeY, sizeZ) : sizeX + sizeY + sizeZ;
    const height = HALF_CELL * (nx + ny + nz) - (nx * p[a] + ny * p[a + 1] + nz * p[a + 2]);
    for (let side = 1; side >= -1; side -= 2, this.#end += 4) {
      h[this.#end] = side * CELL_STEPS * nx;
      h[this.#end + 1] = side * CELL_STEPS * ny;
      h[this.#end + 2] = side * CELL_STEPS * nz;
      h[this.#end + 3] = side * height + HALF_CELL * radius;
    }
  }

  /** The inside of each edge, as seen along `axis`. */
  #addEdges(axis: number, a: number, b: number, c: number): void {
    const h = this.#halfSpaces, p = this.#mesh.vertices;
    const u = (axis + 1) % 3, v = (axis + 2) % 3;
    const area = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) -
      (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
    const turn = area < 0 ? -1 : 1;
    let at = this.#end;
    for (let edge = 0, from = a; edge < 3; edge++, at += 4) {
      const to = edge === 0 ? b : edge === 1 ? c : a;
      const nu = turn * (p[from + v] - p[to + v]), nv = turn * (p[to + u] - p[from + u]);
      const sizeU = Math.abs(nu), sizeV = Math.abs(nv);
      const radius = this.#isThin ? Math.max(sizeU, sizeV) : sizeU + sizeV;
      h[at + axis] = 0;
      h[at + u] = CELL_STEPS * nu;
      h[at + v] = CELL_STEPS * nv;
      h[at + 3] = HALF_CELL * (nu + nv + radius) - (nu * p[from + u] + nv * p[from + v]);
      from = to;
    }
    this.#end = at;
  }

  /**
   * The cell only touches a half-space. That counts if the point of contact is the cell's own: its
   * low faces are, and its high faces are not, except at the far end of the grid.
   */
  #ownsContact(at: number, x: number, y: number, z: number): boolean {
    const h = this.#halfSpaces, last = this.#lastCell;
    const nx = h[at], ny = h[at + 1], nz = h[at + 2];
    const ownsX = nx <= 0 || x === last,
      ownsY = ny <= 0 || y === last,
      ownsZ = nz <= 0 || z === last;
    if (!this.#isThin) return ownsX && ownsY && ownsZ;
    const longest = Math.max(Math.abs(nx), Math.abs(ny), Math.abs(nz));
    return (ownsX && Math.abs(nx) === longest) || (ownsY && Math.abs(ny) === longest) ||
      (ownsZ && Math.abs(nz) === longest);
  }
}
