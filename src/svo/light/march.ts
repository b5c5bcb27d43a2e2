// Marches cones through the bricks (Crassin et al. 2011, section 5). shaders/svo/cone.wgsl is the
// same. All lengths are in cells, from the grid's lowest corner.

import { BRICK_FLOATS, type BrickPool, TEXEL_STRIDES } from "./bricks.ts";
import { CHANNELS } from "./mipmap.ts";

/**
 * Numbers in each cone of a batch: origin x, y, z and the tangent of half its aperture; unit
 * direction x, y, z and its length; the origin's heights above three surfaces that it leaves, and the
 * step in texels; the height gained above each of those in a unit of length, and one unused.
 */
export const CONE_FLOATS = 16;

/** A lookup reaches two texels, so a cone that starts this far above a surface does not see it. */
export const SURFACE_CLEARANCE = 2;
/** A cone's texels stay below this share of its height, and so its coarser level stays clear too. */
const TEXELS_PER_HEIGHT = 1 / 3;
/**
 * Across a wall the samples' opacities add up to 1, give or take the error of the steps and of the
 * change of level. With this much extra, no wall lets light through.
 */
const OPACITY_GAIN = 1.25;

const [STRIDE_X, STRIDE_Y, STRIDE_Z] = TEXEL_STRIDES;

/** Traces one cone at a time. */
export class ConeMarcher {
  readonly #pool: BrickPool;
  readonly #gridSide: number;
  /** What the current step meets: radiance times opacity, and the opacity. */
  readonly #sample = new Float64Array(CHANNELS);
  // For each axis, which of its two directions the cone sees, and how fast it moves along it.
  readonly #directions = new Int32Array(3);
  readonly #speeds = new Float64Array(3);
  /** Where the cone is now. */
  readonly #point = new Float64Array(3);

  constructor(pool: BrickPool) {
    this.#pool = pool;
    this.#gridSide = 1 << pool.levels;
  }

  /** Writes the radiance that a cone gathers, and then the share of it that was stopped. */
  march(cones: Float32Array, cone: number, results: Float32Array): void {
    const at = CONE_FLOATS * cone, sample = this.#sample, point = this.#point;
    const spread = cones[at + 3], stepTexels = cones[at + 11];
    let distance = 0, end = cones[at + 7];
    for (let axis = 0; axis < 3; axis++) {
      const origin = cones[at + axis], rate = cones[at + 4 + axis];
      this.#directions[axis] = 2 * axis + (rate < 0 ? 1 : 0);
      this.#speeds[axis] = Math.abs(rate);
      const toLow = -origin / (rate || 1e-20), toHigh = (this.#gridSide - origin) / (rate || 1e-20);
      distance = Math.max(distance, Math.min(toLow, toHigh));
      end = Math.min(end, Math.max(toLow, toHigh));
    }

    const largestTexel = this.#gridSide / 2;
    let red = 0, green = 0, blue = 0, opacity = 0;
    while (distance < end && opacity < 1) {
      const fitting = Math.min(
        spread * distance,
        TEXELS_PER_HEIGHT * heightAt(cones, at, distance),
      );
      const texel = fitting < 1 ? 1 : fitting < largestTexel ? fitting : largestTexel;
      const step = stepTexels * texel < end - distance ? stepTexels * texel : end - distance;
      for (let axis = 0; axis < 3; axis++) {
        point[axis] = cones[at + axis] + (distance + step / 2) * cones[at + 4 + axis];
      }
      distance += stepTexels * texel;
      if (!this.#lookUp(texel, OPACITY_GAIN * step) || sample[3] === 0) continue;

      // Opacities add, as the mipmaps' coverages do, until the cone is used up.
      const isLast = sample[3] >= 1 - opacity;
      const share = isLast ? (1 - opacity) / sample[3] : 1;
      red += share * sample[0];
      green += share * sample[1];
      blue += share * sample[2];
      opacity = isLast ? 1 : opacity + sample[3];
    }
    results[CHANNELS * cone] = red;
    results[CHANNELS * cone + 1] = green;
    results[CHANNELS * cone + 2] = blue;
    results[CHANNELS * cone + 3] = opacity;
  }

  /** Blends the two levels whose texels are nearest in size. False if neither has a node here. */
  #lookUp(texel: number, step: number): boolean {
    const { children, levels } = this.#pool;
    const point = this.#point, last = this.#gridSide - 1;
    const x = Math.min(point[0] | 0, last),
      y = Math.min(point[1] | 0, last),
      z = Math.min(point[2] | 0, last);
    // A node whose children have a side of 1 << shift has texels of that size.
    const fineShift = 31 - Math.clz32(texel), coarseShare = texel / (1 << fineShift) - 1;
    let node = 0;
    for (let shift = levels - 1; shift > fineShift + 1; shift--) {
      node = children[8 * node + slotAt(shift, x, y, z)];
      if (node === 0) return false;
    }

    for (let k = 0; k < CHANNELS; k++) this.#sample[k] = 0;
    if (fineShift < levels - 1) {
      if (coarseShare > 0) this.#addNode(node, fineShift + 1, x, y, z, coarseShare * step);
      node = children[8 * node + slotAt(fineShift + 1, x, y, z)];
      if (node === 0) return true;
    }
    this.#addNode(node, fineShift, x, y, z, (1 - coarseShare) * step);
    return true;
  }

  /**
   * Adds what a stretch of the cone meets in one node. A coverage holds for one texel's depth, so
   * each axis counts by how many texels the stretch advances along it: that is the step correction.
   */
  #addNode(node: number, shift: number, x: number, y: number, z: number, stretch: number): void {
    const { brickPointers, texels } = this.#pool;
    const point = this.#point, sample = this.#sample, perTexel = 1 / (1 << shift);
    const highX = point[0] * perTexel - (x >> shift);
    const highY = point[1] * perTexel - (y >> shift);
    const highZ = point[2] * perTexel - (z >> shift);
    const lowest = ((x >> shift) & 1) * STRIDE_X + ((y >> shift) & 1) * STRIDE_Y +
      ((z >> shift) & 1) * STRIDE_Z;
    let red = 0, green = 0, blue = 0, opacity = 0;
    for (let axis = 0; axis < 3; axis++) {
      const brick = brickPointers[6 * node + this.#directions[axis]];
      if (brick === 0) continue;
      const advance = this.#speeds[axis] * stretch * perTexel;
      for (let row = 0; row < 4; row++) {
        const low = BRICK_FLOATS * brick + lowest + (row & 1) * STRIDE_Y + (row >> 1) * STRIDE_Z;
        const high = low + STRIDE_X;
        const weight = advance * (row & 1 ? highY : 1 - highY) * (row & 2 ? highZ : 1 - highZ);
        const lowWeight = weight * (1 - highX), highWeight = weight * highX;
        red += lowWeight * texels[low] + highWeight * texels[high];
        green += lowWeight * texels[low + 1] + highWeight * texels[high + 1];
        blue += lowWeight * texels[low + 2] + highWeight * texels[high + 2];
        opacity += lowWeight * texels[low + 3] + highWeight * texels[high + 3];
      }
    }
    sample[0] += red;
    sample[1] += green;
    sample[2] += blue;
    sample[3] += opacity;
  }
}

/** How far a cone is from the nearest of the surfaces that it leaves. */
function heightAt(cones: Float32Array, at: number, distance: number): number {
  return Math.min(
    cones[at + 8] + cones[at + 12] * distance,
    cones[at + 9] + cones[at + 13] * distance,
    cones[at + 10] + cones[at + 14] * distance,
  );
}

function slotAt(shift: number, x: number, y: number, z: number): number {
  return ((x >> shift) & 1) | (((y >> shift) & 1) << 1) | (((z >> shift) & 1) << 2);
}
