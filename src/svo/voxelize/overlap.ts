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

  /** A thin test shrinks each cell to the octahedron between the centres of its faces. */
  constructor(mesh: GridMesh, levels: number, thin: boolean) {
    this.#mesh = mesh;
    this.#lastCell = (1 << levels) - 1;
    this.#wantsThin = thin;
  }

  setTriangle(triangle: number): void {
    const { vertices: p, corners } = this.#mesh;
    const a = 3 * corners[3 * triangle],
      b = 3 * corners[3 * triangle + 1],
      c = 3 * corners[3 * triangle + 2];
    const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a], vy = p[c + 1] - p[a + 1], vz = p[c + 2] - p[a + 2];
    const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    // A triangle that has collapsed to a line or a point could slip between the octahedra.
    this.#isThin = this.#wantsThin && (nx !== 0 || ny !== 0 || nz !== 0);

    this.#setHalfSpace(0, nx, ny, nz, a);
    this.#setHalfSpace(1, -nx, -ny, -nz, a);
    const turnX = nx < 0 ? -1 : 1, turnY = ny < 0 ? -1 : 1, turnZ = nz < 0 ? -1 : 1;
    for (let edge = 0; edge < 3; edge++) {
      const from = edge === 0 ? a : edge === 1 ? b : c, to = edge === 0 ? b : edge === 1 ? c : a;
      const ex = p[to] - p[from], ey = p[to + 1] - p[from + 1], ez = p[to + 2] - p[from + 2];
      this.#setHalfSpace(2 + 3 * edge, 0, -ez * turnX, ey * turnX, from);
      this.#setHalfSpace(3 + 3 * edge, ez * turnY, 0, -ex * turnY, from);
      this.#setHalfSpace(4 + 3 * edge, -ey * turnZ, ex * turnZ, 0, from);
    }
  }

  /** Whether the triangle marks a cell that is within its bounds. */
  marks(x: number, y: number, z: number): boolean {
    const h = this.#halfSpaces;
    for (let at = 0; at < 4 * HALF_SPACES; at += 4) {
      const reach = h[at] * x + h[at + 1] * y + h[at + 2] * z + h[at + 3];
      if (reach < 0 || (reach === 0 && !this.#ownsContact(at, x, y, z))) return false;
    }
    return true;
  }

  /** False only if the triangle marks no cell of the cube of `side` cells from (x, y, z) up. */
  mayMark(x: number, y: number, z: number, side: number): boolean {
    const h = this.#halfSpaces;
    for (let at = 0; at < 4 * HALF_SPACES; at += 4) {
      const nx = h[at], ny = h[at + 1], nz = h[at + 2];
      const rise = (nx > 0 ? nx : 0) + (ny > 0 ? ny : 0) + (nz > 0 ? nz : 0);
      if (nx * x + ny * y + nz * z + h[at + 3] + rise * (side - 1) < 0) return false;
    }
    return true;
  }

  #setHalfSpace(index: number, nx: number, ny: number, nz: number, vertex: number): void {
    const h = this.#halfSpaces, p = this.#mesh.vertices, at = 4 * index;
    const sizeX = Math.abs(nx), sizeY = Math.abs(ny), sizeZ = Math.abs(nz);
    const radius = this.#isThin ? Math.max(sizeX, sizeY, sizeZ) : sizeX + sizeY + sizeZ;
    h[at] = CELL_STEPS * nx;
    h[at + 1] = CELL_STEPS * ny;
    h[at + 2] = CELL_STEPS * nz;
    h[at + 3] = HALF_CELL * (nx + ny + nz + radius) -
      (nx * p[vertex] + ny * p[vertex + 1] + nz * p[vertex + 2]);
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
