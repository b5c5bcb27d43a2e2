// The steps of build.ts in TypeScript.

import { mortonCoordinate } from "../../math/morton.ts";
import { packRgb10, rgb10Part } from "../packing.ts";
import {
  childBits,
  childSlot,
  descend,
  type GrowingTree,
  NODE_NOT_FOUND,
  type NodeRange,
  nodeSide,
  type OctreeShape,
} from "./octree.ts";

/** In a child slot: a node is wanted here. */
const FLAG = 0x80000000;

export class CpuTree implements GrowingTree {
  count = 1;
  #pool = new Uint32Array(8);
  #positions = new Uint32Array(1);
  /** The voxels, as packed positions. */
  readonly #cells: Uint32Array;
  readonly #shape: OctreeShape;
  readonly #bits: Uint32Array;

  constructor(voxels: Uint32Array, shape: OctreeShape) {
    this.#cells = new Uint32Array(voxels.length);
    for (let i = 0; i < voxels.length; i++) {
      const code = voxels[i];
      this.#cells[i] = packRgb10(
        mortonCoordinate(code, 0),
        mortonCoordinate(code, 1),
        mortonCoordinate(code, 2),
      );
    }
    this.#shape = shape;
    this.#bits = childBits(shape);
  }

  flagNodesOfVoxels(level: number): void {
    const cells = this.#cells;
    const within = nodeSide(this.#shape, level) - 1,
      cornerBits = ~packRgb10(within, within, within);
    for (let i = 0; i < cells.length; i++) {
      if (i > 0 && ((cells[i] ^ cells[i - 1]) & cornerBits) === 0) continue;
      this.#flag(level, rgb10Part(cells[i], 0), rgb10Part(cells[i], 1), rgb10Part(cells[i], 2));
    }
  }

  flagNodesAround(level: number, range: NodeRange | "voxels"): void {
    const children = range === "voxels" ? this.#cells : this.#positions.subarray(...range);
    const half = nodeSide(this.#shape, level + 1), gridSide = 1 << this.#shape.levels;
    for (let i = 0; i < children.length; i++) {
      const x = rgb10Part(children[i], 0),
        y = rgb10Part(children[i], 1),
        z = rgb10Part(children[i], 2);
      const outX = x & half ? x + half : x - half;
      const outY = y & half ? y + half : y - half;
      const outZ = z & half ? z + half : z - half;
      for (let way = 1; way < 8; way++) {
        const toX = way & 1 ? outX : x, toY = way & 2 ? outY : y, toZ = way & 4 ? outZ : z;
        if ((toX | toY | toZ) >>> 0 < gridSide) this.#flag(level, toX, toY, toZ);
      }
    }
  }

  numberFlagged(level: number, [begin, end]: NodeRange): void {
    let flagged = 0;
    for (let at = 8 * begin; at < 8 * end; at++) flagged += this.#pool[at] >>> 31;
    this.#reserve(this.count + flagged);
    const side = nodeSide(this.#shape, level);
    for (let at = 8 * begin; at < 8 * end; at++) {
      if (this.#pool[at] !== FLAG) continue;
      const offset = packRgb10(at & 1, (at >> 1) & 1, (at >> 2) & 1) * side;
      this.#positions[this.count] = this.#positions[at >> 3] + offset;
      this.#pool[at] = this.count++;
    }
  }

  readPool(): Uint32Array {
    return this.#pool.slice();
  }

  finish(levelRanges: NodeRange[][]): { positions: Uint32Array; neighbors: Uint32Array[] } {
    const neighbors = Array.from({ length: 6 }, () => new Uint32Array(this.count));
    levelRanges.forEach((ranges, level) => {
      for (const nodes of ranges) this.#linkNeighbors(neighbors, level, nodes);
    });
    return { positions: this.#positions, neighbors };
  }

  #linkNeighbors(neighbors: Uint32Array[], level: number, [begin, end]: NodeRange): void {
    const side = nodeSide(this.#shape, level), gridSide = 1 << this.#shape.levels;
    for (let node = begin; node < end; node++) {
      for (let axis = 0; axis < 3; axis++) {
        if (rgb10Part(this.#positions[node], axis) + side >= gridSide) continue;
        const beside = this.#positions[node] + (side << (10 * axis));
        const next = descend(
          this.#pool,
          this.#bits,
          level,
          rgb10Part(beside, 0),
          rgb10Part(beside, 1),
          rgb10Part(beside, 2),
        );
        if (next === NODE_NOT_FOUND) continue;
        neighbors[2 * axis][node] = next;
        neighbors[2 * axis + 1][next] = node;
      }
    }
  }

  #flag(level: number, x: number, y: number, z: number): void {
    const parent = descend(this.#pool, this.#bits, level - 1, x, y, z);
    const at = 8 * parent + childSlot(this.#bits[level - 1], x, y, z);
    if (this.#pool[at] === 0) this.#pool[at] = FLAG;
  }

  #reserve(count: number): void {
    if (count <= this.#positions.length) return;
    const pool = this.#pool, positions = this.#positions;
    (this.#pool = new Uint32Array(8 * count)).set(pool);
    (this.#positions = new Uint32Array(count)).set(positions);
  }
}
