// One sensor in one environment: aim its rays, cast them, and turn the hits into a reading.

import { RAY_FLOATS } from "../../bvh/rays.ts";
import { IDENTITY } from "../../math/transform.ts";
import { setToSensorFrame } from "../mount.ts";
import { dropsOut, gaussian, subKey } from "../noise.ts";
import { PATTERN_FLOATS } from "../patterns.ts";
import type { Sensor } from "../sensor.ts";
import type { WorldState } from "../world_state.ts";
import { FaceReader } from "./surface.ts";

/** A ray's face where it hit nothing, and where what it hit was within the minimum range. */
export const NO_HIT = -1;
const TOO_NEAR = -2;

/** Casts a chunk of rays at each tree of one environment, and merges the hits. */
export interface ChunkCaster {
  /** The input. Its length sets the size of a chunk. */
  readonly rays: Float32Array;
  /** For each ray, its nearest hit. In a tie, the lowest global face. */
  readonly distances: Float32Array;
  readonly faces: Int32Array;
  cast(count: number, sensor: Pick<Sensor, "mask" | "hiddenFaces">): void;
}

/** Whether a global face is in one of a sensor's `hiddenFaces`. */
export function isHidden(ranges: Uint32Array, face: number): boolean {
  for (let at = 0; at < ranges.length; at += 2) {
    if (face >= ranges[at] && face < ranges[at + 1]) return true;
  }
  return false;
}

/** The rays of a sensor that are in the caster now. */
interface Chunk {
  sensor: Sensor;
  caster: ChunkCaster;
  frame: number[];
  /** Its first ray's place in the pattern, and in the reading. */
  firstRay: number;
  firstOutput: number;
  count: number;
}

export function readSensor(
  sensor: Sensor,
  caster: ChunkCaster,
  state: WorldState,
  environment: number,
  step: number,
): void {
  const { rayCount, noise, reading } = sensor;
  const frame = [...IDENTITY];
  setToSensorFrame(frame, sensor.mount, state, environment);
  const reader = reading.normals || reading.objects
    ? new FaceReader(state, environment)
    : undefined;

  const chunkSize = caster.rays.length / RAY_FLOATS;
  for (let firstRay = 0; firstRay < rayCount; firstRay += chunkSize) {
    const count = Math.min(chunkSize, rayCount - firstRay);
    const firstOutput = environment * rayCount + firstRay;
    const chunk = { sensor, caster, frame, firstRay, firstOutput, count };
    aimRays(chunk);
    caster.cast(count, sensor);
    if (noise) addNoise(chunk, noise, subKey(subKey(noise.key, step), environment));
    writeDistances(chunk);
    if (reading.points) writePoints(chunk, reading.points);
    if (reader) writeSurfaces(chunk, reader);
  }
}

function aimRays({ sensor, caster: { rays }, frame, firstRay, count }: Chunk): void {
  const { rays: pattern, maxRange } = sensor;
  // A row of the matrix at a time, so that its four numbers stay in registers.
  for (let row = 0; row < 3; row++) {
    const x = frame[row], y = frame[4 + row], z = frame[8 + row], offset = frame[12 + row];
    let from = PATTERN_FLOATS * firstRay;
    for (let to = row; to < RAY_FLOATS * count; to += RAY_FLOATS, from += PATTERN_FLOATS) {
      rays[to] = x * pattern[from] + y * pattern[from + 1] + z * pattern[from + 2] + offset;
      rays[to + 4] = x * pattern[from + 3] + y * pattern[from + 4] + z * pattern[from + 5];
    }
  }
  // Rays start at zero whatever the minimum range, since a wall within it still blocks them.
  for (let to = 0; to < RAY_FLOATS * count; to += RAY_FLOATS) {
    rays[to + 3] = 0;
    rays[to + 7] = maxRange;
  }
}

/** Noise never takes a return out of range, nor brings a blocked ray into it. */
function addNoise(chunk: Chunk, noise: NonNullable<Sensor["noise"]>, key: number): void {
  const { sensor: { minRange, maxRange }, caster: { distances, faces }, firstRay, count } = chunk;
  for (let ray = 0; ray < count; ray++) {
    if (faces[ray] === NO_HIT || distances[ray] < minRange) continue;
    const rayKey = subKey(key, firstRay + ray);
    if (dropsOut(rayKey, noise.dropout)) faces[ray] = NO_HIT;
    const error = (noise.stddev + noise.stddevPerMeter * distances[ray]) * gaussian(rayKey);
    distances[ray] = Math.min(maxRange, Math.max(minRange, distances[ray] + error));
  }
}

/** Also marks the blocked rays, and leaves in the caster how far each ray's point is. */
function writeDistances({ sensor, caster: { distances, faces }, firstOutput, count }: Chunk): void {
  const { minRange, maxRange, noHitValue, tooNearValue, reading: { distances: output } } = sensor;
  for (let ray = 0; ray < count; ray++) {
    if (faces[ray] === NO_HIT) {
      distances[ray] = maxRange;
      output[firstOutput + ray] = noHitValue;
    } else if (distances[ray] < minRange) {
      faces[ray] = TOO_NEAR;
      distances[ray] = minRange;
      output[firstOutput + ray] = tooNearValue;
    } else {
      output[firstOutput + ray] = distances[ray];
    }
  }
}

function writePoints(chunk: Chunk, points: Float32Array): void {
  const { sensor, caster, firstRay, firstOutput, count } = chunk;
  const rays = sensor.hasWorldPoints ? caster.rays : sensor.rays;
  const stride = sensor.hasWorldPoints ? RAY_FLOATS : PATTERN_FLOATS;
  let origin = sensor.hasWorldPoints ? 0 : PATTERN_FLOATS * firstRay;
  for (let ray = 0, to = 3 * firstOutput; ray < count; ray++, origin += stride, to += 3) {
    const direction = origin + (stride >> 1), distance = caster.distances[ray];
    points[to] = rays[origin] + distance * rays[direction];
    points[to + 1] = rays[origin + 1] + distance * rays[direction + 1];
    points[to + 2] = rays[origin + 2] + distance * rays[direction + 2];
  }
}

function writeSurfaces(chunk: Chunk, reader: FaceReader): void {
  const { sensor, caster: { rays, faces }, firstOutput, count } = chunk;
  const { normals, objects, faces: faceIds } = sensor.reading;
  const axes = sensor.hasWorldNormals ? IDENTITY : chunk.frame;
  const { normal } = reader;
  for (let ray = 0, to = firstOutput; ray < count; ray++, to++) {
    const hasReturn = faces[ray] >= 0;
    if (hasReturn) reader.identify(faces[ray]);
    if (objects && faceIds) {
      objects[to] = hasReturn ? reader.object : -1;
      faceIds[to] = hasReturn ? reader.faceId : -1;
    }
    if (!normals) continue;
    const direction = RAY_FLOATS * ray + 4;
    if (hasReturn) reader.findNormal(rays[direction], rays[direction + 1], rays[direction + 2]);
    for (let axis = 0, at = 0; axis < 3; axis++, at += 4) {
      const along = axes[at] * normal[0] + axes[at + 1] * normal[1] + axes[at + 2] * normal[2];
      normals[3 * to + axis] = hasReturn ? along : 0;
    }
  }
}
