// A shortcut through overlap.ts for the triangles of a dense mesh, most of which stay in the eight
// cells around one corner of the grid. To such a triangle those cells are as good as endless octants.
// A half-space can then miss only the octant that points away from it, and does if it misses the corner.

import { CELL_STEPS } from "../grid.ts";

/** For each axis, the slots of the four cells below the corner. */
const LOWER_SLOTS = [0b01010101, 0b00110011, 0b00001111];

/** Tests triangles that span at most two cells along each axis. */
export class CornerTest {
  /** The triangle's three vertices, in steps from the corner. */
  readonly #offsets = new Int32Array(9);

  /** Bit x + 2y + 4z says whether the triangle marks the cell that far from `low`, its bounds' first. */
  markedSlots(points: Int32Array, low: Int32Array, high: Int32Array): number {
    const offsets = this.#offsets;
    let slots = 0xff;
    for (let axis = 0; axis < 3; axis++) {
      if (high[axis] === low[axis]) slots &= LOWER_SLOTS[axis];
      const corner = CELL_STEPS * (low[axis] + 1);
      offsets[axis] = points[axis] - corner;
      offsets[3 + axis] = points[3 + axis] - corner;
      offsets[6 + axis] = points[6 + axis] - corner;
    }
    const spansAllAxes = slots === 0xff;
    for (let u = 0; u < 3; u++) {
      const v = (u + 1) % 3;
      if (high[u] > low[u] && high[v] > low[v]) slots &= ~this.#missedByEdges(u, v);
    }
    return spansAllAxes ? slots & ~this.#missedByPlane() : slots;
  }

  /** As seen along the axis that is neither `u` nor `v`. */
  #missedByEdges(u: number, v: number): number {
    const p = this.#offsets;
    const area = (p[3 + u] - p[u]) * (p[6 + v] - p[v]) - (p[3 + v] - p[v]) * (p[6 + u] - p[u]);
    const turn = area < 0 ? -1 : 1;
    let missed = 0;
    for (let from = 6, to = 0; to < 9; from = to, to += 3) {
      const nu = turn * (p[from + v] - p[to + v]), nv = turn * (p[to + u] - p[from + u]);
      const reach = -(nu * p[from + u] + nv * p[from + v]);
      if (misses(reach, nu > 0 || nv > 0)) missed |= slotsBehind(u, nu) & slotsBehind(v, nv);
    }
    return missed;
  }

  #missedByPlane(): number {
    const p = this.#offsets;
    const ux = p[3] - p[0], uy = p[4] - p[1], uz = p[5] - p[2];
    const vx = p[6] - p[0], vy = p[7] - p[1], vz = p[8] - p[2];
    let missed = 0;
    for (let side = -1; side <= 1; side += 2) {
      const nx = side * (uy * vz - uz * vy);
      const ny = side * (uz * vx - ux * vz);
      const nz = side * (ux * vy - uy * vx);
      if (!misses(-(nx * p[0] + ny * p[1] + nz * p[2]), nx > 0 || ny > 0 || nz > 0)) continue;
      missed |= slotsBehind(0, nx) & slotsBehind(1, ny) & slotsBehind(2, nz);
    }
    return missed;
  }
}

/** The corner belongs to the upper cells, so a lower one that only touches the half-space misses it. */
function misses(reach: number, isLower: boolean): boolean {
  return reach < 0 || (reach === 0 && isLower);
}

/** The slots that point against a normal along this axis. If it has no part there, all of them. */
function slotsBehind(axis: number, normal: number): number {
  return normal > 0 ? LOWER_SLOTS[axis] : normal < 0 ? 0xff ^ LOWER_SLOTS[axis] : 0xff;
}
