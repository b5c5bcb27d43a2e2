// A model's triangles in the grid's own integer coordinates, which the CPU and the GPU both read.

import { ArrayBuilder } from "../../core/arrays.ts";
import type { ModelInstance } from "../../formats/model.ts";
import type { Bounds } from "../../math/bounds.ts";
import { isMirrored } from "../../math/transform.ts";
import { addScaled, subtract, type Vec3, vec3At } from "../../math/vec3.ts";
import { CELL_STEPS, type VoxelGrid } from "../grid.ts";
import { packNormal } from "../packing.ts";

/** A vertex this many steps outside the limits is taken to be on them, and is not clipped. */
const SLACK = 1;

/** Triangles that lie wholly in the grid. */
export interface GridMesh {
  /** x, y and z in steps of 1/64 cell. */
  vertices: Int32Array;
  /** Three vertex numbers a triangle, counter-clockwise from the front. */
  corners: Uint32Array;
  /** For each triangle, the instance and the triangle of it that it is, or is a part of. */
  instances: Uint32Array;
  sources: Uint32Array;
  /** For each triangle, its packed normal from before the rounding. */
  normals: Uint32Array;
}

/** An instance's vertices in steps, not yet rounded. */
export function verticesInSteps(
  { mesh, transform: m }: ModelInstance,
  grid: VoxelGrid,
): Float64Array {
  const { positions } = mesh;
  const stepSize = grid.cellSize / CELL_STEPS;
  const steps = new Float64Array(positions.length);
  for (let axis = 0; axis < 3; axis++) {
    const fromX = m[axis], fromY = m[4 + axis], fromZ = m[8 + axis];
    const shift = m[12 + axis] - grid.origin[axis];
    for (let at = 0; at < positions.length; at += 3) {
      const turned = fromX * positions[at] + fromY * positions[at + 1] + fromZ * positions[at + 2];
      steps[at + axis] = (turned + shift) / stepSize;
    }
  }
  return steps;
}

/** The part of `bounds` that is in the grid, in whole steps. */
export function limitsInSteps(bounds: Bounds, grid: VoxelGrid): Bounds {
  const inSteps = (point: Vec3): Vec3 => {
    const steps = subtract(point, grid.origin).map((x) =>
      Math.round(CELL_STEPS * x / grid.cellSize)
    );
    return vec3At(steps.map((x) => clamp(x, 0, CELL_STEPS << grid.levels)), 0);
  };
  return { min: inSteps(bounds.min), max: inSteps(bounds.max) };
}

/** Rounds the vertices to whole steps, after cutting off what is outside `limits`. */
export function snapToGrid(
  instances: readonly ModelInstance[],
  grid: VoxelGrid,
  limits: Bounds,
): GridMesh {
  const builder = new GridMeshBuilder(instances, limits);
  instances.forEach((instance, index) =>
    builder.add(instance, index, verticesInSteps(instance, grid))
  );
  return builder.finish();
}

class GridMeshBuilder {
  readonly #vertices: ArrayBuilder<Int32Array>;
  readonly #corners: ArrayBuilder<Uint32Array>;
  readonly #instances: ArrayBuilder<Uint32Array>;
  readonly #sources: ArrayBuilder<Uint32Array>;
  readonly #normals: ArrayBuilder<Uint32Array>;
  readonly #limits: Bounds;

  constructor(instances: readonly ModelInstance[], limits: Bounds) {
    const coordinates = instances.reduce((sum, { mesh }) => sum + mesh.positions.length, 0);
    const corners = instances.reduce((sum, { mesh }) => sum + mesh.indices.length, 0);
    this.#vertices = new ArrayBuilder(Int32Array, coordinates);
    this.#corners = new ArrayBuilder(Uint32Array, corners);
    this.#instances = new ArrayBuilder(Uint32Array, corners / 3);
    this.#sources = new ArrayBuilder(Uint32Array, corners / 3);
    this.#normals = new ArrayBuilder(Uint32Array, corners / 3);
    this.#limits = limits;
  }

  add(
    { mesh: { indices }, transform }: ModelInstance,
    instance: number,
    steps: Float64Array,
  ): void {
    const first = this.#vertices.length / 3;
    const isOutside = new Uint8Array(steps.length / 3);
    for (let vertex = 0; vertex < isOutside.length; vertex++) {
      isOutside[vertex] = this.#addVertex(steps, vertex) ? 0 : 1;
    }

    const second = isMirrored(transform) ? 2 : 1, third = 3 - second;
    for (let at = 0; at < indices.length; at += 3) {
      const a = indices[at], b = indices[at + second], c = indices[at + third];
      const normal = packedNormalOf(steps, 3 * a, 3 * b, 3 * c);
      let pieces = 1;
      if (isOutside[a] | isOutside[b] | isOutside[c]) {
        pieces = this.#addClipped([vec3At(steps, a), vec3At(steps, b), vec3At(steps, c)]);
      } else {
        this.#corners.push3(first + a, first + b, first + c);
      }
      for (let piece = 0; piece < pieces; piece++) {
        this.#instances.push(instance);
        this.#sources.push(at / 3);
        this.#normals.push(normal);
      }
    }
  }

  finish(): GridMesh {
    return {
      vertices: this.#vertices.data.subarray(0, this.#vertices.length),
      corners: this.#corners.data.subarray(0, this.#corners.length),
      instances: this.#instances.data.subarray(0, this.#instances.length),
      sources: this.#sources.data.subarray(0, this.#sources.length),
      normals: this.#normals.data.subarray(0, this.#normals.length),
    };
  }

  /** Returns whether the vertex was within the limits. */
  #addVertex(steps: Float64Array, vertex: number): boolean {
    const { min, max } = this.#limits;
    let isInside = true;
    for (let axis = 0; axis < 3; axis++) {
      const rounded = Math.floor(steps[3 * vertex + axis] + 0.5);
      if (rounded < min[axis] - SLACK || rounded > max[axis] + SLACK) isInside = false;
      this.#vertices.push(clamp(rounded, min[axis], max[axis]));
    }
    return isInside;
  }

  /** Adds what is left of a triangle as a fan, and returns how many triangles that took. */
  #addClipped(polygon: Vec3[]): number {
    for (let axis = 0; axis < 3; axis++) {
      const low = this.#limits.min[axis], high = this.#limits.max[axis];
      if (polygon.some((point) => point[axis] < low - SLACK)) {
        polygon = clipPolygon(polygon, (point) => point[axis] - low);
      }
      if (polygon.some((point) => point[axis] > high + SLACK)) {
        polygon = clipPolygon(polygon, (point) => high - point[axis]);
      }
    }
    const first = this.#vertices.length / 3;
    for (const point of polygon) this.#addVertex(Float64Array.from(point), 0);
    for (let i = 2; i < polygon.length; i++) this.#corners.push3(first, first + i - 1, first + i);
    return Math.max(0, polygon.length - 2);
  }
}

/** The part where `depth` is not negative (Sutherland and Hodgman 1974). */
function clipPolygon(polygon: Vec3[], depth: (point: Vec3) => number): Vec3[] {
  return polygon.flatMap((point, i) => {
    const next = polygon[(i + 1) % polygon.length];
    const kept = depth(point) >= 0 ? [point] : [];
    if (depth(point) >= 0 === depth(next) >= 0) return kept;
    // Always from the inner end, so that two triangles cut their shared edge at the same point.
    const [inner, outer] = depth(point) >= 0 ? [point, next] : [next, point];
    const share = depth(inner) / (depth(inner) - depth(outer));
    return [...kept, addScaled(inner, subtract(outer, inner), share)];
  });
}

function packedNormalOf(p: Float64Array, a: number, b: number, c: number): number {
  const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], uz = p[b + 2] - p[a + 2];
  const vx = p[c] - p[a], vy = p[c + 1] - p[a + 1], vz = p[c + 2] - p[a + 2];
  return packNormal(uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx);
}

function clamp(value: number, low: number, high: number): number {
  return value < low ? low : value > high ? high : value;
}
