// Rigid poses in flat arrays, for the loops that run for each link of each environment.

import { InputError } from "../core/errors.ts";
import type { Quat } from "../math/transform.ts";
import type { Vec3 } from "../math/vec3.ts";

/** A pose is position x, y, z, then a quaternion x, y, z, w. */
export const POSE_FLOATS = 7;

/** Where a link is in the world. */
export interface LinkPose {
  /** Default: the origin. */
  position?: Vec3;
  /** Any length but zero. Default: no rotation. */
  rotation?: Quat;
}

export function flatPose({ position = [0, 0, 0], rotation = [0, 0, 0, 1] }: LinkPose): number[] {
  return [...position, ...rotation];
}

/** Why the seven numbers from `at` on are no pose, if they are not. */
export function poseProblem(poses: ArrayLike<number>, at: number): string | undefined {
  let isFinite = true, rotates = false;
  for (let k = 0; k < POSE_FLOATS; k++) {
    const value = poses[at + k];
    isFinite &&= typeof value === "number" && Number.isFinite(Math.fround(value));
    rotates ||= k >= 3 && Math.fround(value) !== 0;
  }
  if (isFinite && rotates) return undefined;
  const shown = Array.from({ length: POSE_FLOATS }, (_, k) => String(poses[at + k])).join(", ");
  return `the pose [${shown}] ${isFinite ? "has a quaternion of all zeros" : "is not finite"}`;
}

/** `pose` as seven numbers, or an error that starts with `what`. */
export function checkedPose(pose: LinkPose, what: string): number[] {
  const numbers = flatPose(pose);
  const problem = numbers.length === POSE_FLOATS
    ? poseProblem(numbers, 0)
    : "a pose is a position of 3 numbers and a rotation of 4";
  if (problem) throw new InputError(`${what}: ${problem}`);
  return numbers;
}

/** Sets the 16 numbers of `matrix` to the pose at `at`. */
export function setToPose(matrix: number[], poses: ArrayLike<number>, at: number): void {
  const x = poses[at + 3], y = poses[at + 4], z = poses[at + 5], w = poses[at + 6];
  const twice = 2 / (x * x + y * y + z * z + w * w);
  matrix[0] = 1 - twice * (y * y + z * z);
  matrix[1] = twice * (x * y + z * w);
  matrix[2] = twice * (x * z - y * w);
  matrix[4] = twice * (x * y - z * w);
  matrix[5] = 1 - twice * (x * x + z * z);
  matrix[6] = twice * (y * z + x * w);
  matrix[8] = twice * (x * z + y * w);
  matrix[9] = twice * (y * z - x * w);
  matrix[10] = 1 - twice * (x * x + y * y);
  for (let axis = 0; axis < 3; axis++) matrix[12 + axis] = poses[at + axis];
}

/** Sets `inverse` to undo a rigid `matrix`. */
export function setToRigidInverse(inverse: number[], matrix: readonly number[]): void {
  for (let row = 0; row < 3; row++) {
    const x = matrix[4 * row], y = matrix[4 * row + 1], z = matrix[4 * row + 2];
    inverse[row] = x;
    inverse[4 + row] = y;
    inverse[8 + row] = z;
    inverse[12 + row] = -(x * matrix[12] + y * matrix[13] + z * matrix[14]);
  }
}

/** Sets `result` to `inner` placed by `outer`, whose quaternion has length 1. It may be either. */
export function composePoses(result: Float64Array, outer: Float64Array, inner: Float64Array): void {
  const x = outer[3], y = outer[4], z = outer[5], w = outer[6];
  const px = inner[0], py = inner[1], pz = inner[2];
  const qx = inner[3], qy = inner[4], qz = inner[5], qw = inner[6];

  // A point turns to p + w t + v × t, where v is the quaternion's vector and t = 2 v × p.
  const tx = 2 * (y * pz - z * py), ty = 2 * (z * px - x * pz), tz = 2 * (x * py - y * px);
  result[0] = outer[0] + px + w * tx + (y * tz - z * ty);
  result[1] = outer[1] + py + w * ty + (z * tx - x * tz);
  result[2] = outer[2] + pz + w * tz + (x * ty - y * tx);
  result[3] = w * qx + x * qw + y * qz - z * qy;
  result[4] = w * qy + y * qw + z * qx - x * qz;
  result[5] = w * qz + z * qw + x * qy - y * qx;
  result[6] = w * qw - x * qx - y * qy - z * qz;
}
