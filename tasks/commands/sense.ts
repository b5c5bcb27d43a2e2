import { type Command, InvalidArgumentError, Option } from "commander";
import { join } from "node:path";
import { memoize } from "../../src/core/arrays.ts";
import { InputError, quoted } from "../../src/core/errors.ts";
import type { JsonObject } from "../../src/core/json.ts";
import { suggestName } from "../../src/core/suggest.ts";
import { extensionOf, readBytes } from "../../src/formats/files.ts";
import { encodePng } from "../../src/image/png.ts";
import { sensorOverview } from "../../src/render/sensor_overview.ts";
import { walkingStates } from "../../src/scene/built_in/walker.ts";
import { loadScene } from "../../src/scene/load.ts";
import type { Scene } from "../../src/scene/scene.ts";
import { defaultDepthCamera } from "../../src/sensors/default_camera.ts";
import {
  createSensorRig,
  SceneWorld,
  type SensorDescription,
  type SensorRig,
  type TreeStrategy,
} from "../../src/sensors/mod.ts";
import { encodeDepthPng, encodePointCloud, pointCloudOf } from "../../src/sensors/returns.ts";
import { sensorsOf } from "../../src/sensors/rig.ts";
import { readTrackArray, readTrackLines, type Track, trackOf } from "../../src/sensors/track.ts";
import { stateOf } from "../../src/sensors/world.ts";
import { readLines } from "../support/files.ts";
import { listFlag, positiveFlag, wholeNumberFlag } from "../support/flags.ts";
import { Recording } from "../support/recording.ts";
import {
  addRuntimeFlags,
  type CommandRuntime,
  openRuntime,
  type RuntimeFlags,
} from "../support/runtime.ts";
import { printSummary, printWarning } from "../support/terminal.ts";

interface SenseFlags extends RuntimeFlags {
  envs?: number;
  track?: string;
  steps?: number;
  sensor?: string[];
  strategy: TreeStrategy;
  out: string;
  show: number;
  every?: number;
  depthUnit: number;
  json?: boolean;
}

/** What a run reads from and writes to. */
interface Run {
  world: SceneWorld;
  rig: SensorRig;
  recording: Recording;
  flags: SenseFlags;
  /** It gives each warning only once. */
  runtime: CommandRuntime;
}

const WALKER = "walker";
const WALKER_ENVIRONMENTS = 4;
const WALKER_STEPS = 30;
const OVERVIEW_ROWS = 8;
const OVERVIEW_ROW_HEIGHT = 216;

export function define(command: Command): void {
  const strategy = new Option("--strategy <trees>", "which trees rays are cast at");
  addRuntimeFlags(command)
    .argument("[scene]", "a scene file, a mesh or URDF file, or a built-in scene", WALKER)
    .option("--envs <n>", "environments (default: the track's, or one with no axis)", countFlag)
    .option(
      "--track <file>",
      "joint values or link poses: JSON Lines, - for standard input, or .npy",
    )
    .option("--steps <n>", "stop after this many steps (default: the track's, or 1)", countFlag)
    .option("--sensor <names>", "only these of the scene's sensors", listFlag)
    .addOption(strategy.choices(["rigid", "split", "combined"]).default("rigid"))
    .option("--out <folder>", "where the files go", join("out", "sense"))
    .option("--show <n>", "environments that get pictures and point clouds", wholeNumberFlag, 4)
    .option("--every <n>", "write those at every nth step, and not only at the last", countFlag)
    .option("--depth-unit <metres>", "what a depth PNG counts in", positiveFlag, 0.001)
    .option("--json", "print the result as JSON")
    .action(async (source: string, flags: SenseFlags) => {
      if (flags.every !== undefined && flags.show === 0) {
        throw new InputError("--every: there is nothing to write with --show 0; drop one of them");
      }
      using runtime = await openRuntime(flags);
      await sense(source, flags, runtime);
    });
}

function countFlag(text: string): number {
  const count = wholeNumberFlag(text);
  if (count === 0) throw new InvalidArgumentError("Expected at least 1.");
  return count;
}

async function sense(source: string, flags: SenseFlags, runtime: CommandRuntime): Promise<void> {
  const scene = await loadScene(source, runtime);
  const track = await openTrack(source, flags, runtime);
  const world = new SceneWorld(scene, {
    limits: runtime.limits,
    onWarning: runtime.onWarning,
    environments: flags.envs ?? track.environments,
  });
  const sensors = chooseSensors(source, scene, world, flags, runtime);
  using rig = await createSensorRig(world, sensors, { strategy: flags.strategy }, runtime);
  using recording = new Recording(flags.out);

  const run = {
    world,
    rig,
    recording,
    flags,
    runtime: { ...runtime, onWarning: memoize(printWarning) },
  };
  const times = await recordTrack(track, run);
  const environments = Math.min(flags.show, world.environments, OVERVIEW_ROWS);
  if (environments > 0) {
    const layout = { environments, rowHeight: OVERVIEW_ROW_HEIGHT };
    const overview = await sensorOverview({ scene, world, rig }, layout, runtime);
    recording.addFile("overview.png", encodePng(overview));
  }
  const index = indexOf(run);
  recording.addFile("sense.json", new TextEncoder().encode(`${JSON.stringify(index, null, 2)}\n`));
  recording.finish();

  printSummary({
    folder: flags.out,
    device: rig.description,
    environments: world.environments,
    steps: times.length,
    raysPerStep: sensorsOf(rig).reduce((sum, { reading }) => sum + reading.distances.length, 0),
    millisecondsPerStep: times.sort((a, b) => a - b)[(times.length - 1) >> 1],
    shapes: index.shapes,
    counters: { ...rig.counters },
  }, flags.json);
}

async function openTrack(
  source: string,
  flags: SenseFlags,
  runtime: CommandRuntime,
): Promise<Track> {
  const { track: path, steps } = flags;
  if (path !== undefined) {
    if (extensionOf(path) === "npy") return readTrackArray(await readBytes(path, runtime), path);
    return await readTrackLines(readLines(path), path === "-" ? "stdin" : path);
  }
  if (source !== WALKER) return trackOf(steps ?? 1, () => () => {});
  const walk = trackOf(steps ?? WALKER_STEPS, (step) => (world) => {
    world.setJoints(walkingStates(step, world.environments));
  });
  return { ...walk, environments: WALKER_ENVIRONMENTS };
}

function chooseSensors(
  source: string,
  scene: Scene,
  world: SceneWorld,
  { sensor: wanted }: SenseFlags,
  runtime: CommandRuntime,
): readonly SensorDescription[] {
  let { sensors } = world;
  if (sensors.length === 0) {
    runtime.onWarning?.(
      `${source}: has no "sensors"; going on with a depth camera that looks at it`,
    );
    sensors = [defaultDepthCamera(scene)];
  }
  const names = sensors.map(({ name }) => name);
  const unknown = wanted?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `--sensor: there is no sensor ${quoted(unknown)}; ${suggestName(unknown, names)}`,
    );
  }
  return sensors.filter(({ name }) => wanted?.includes(name) ?? true);
}

/** Returns the milliseconds that each step took to move and to sense. */
async function recordTrack(track: Track, run: Run): Promise<number[]> {
  const { world, rig, recording, flags: { steps: most = Infinity, every }, runtime } = run;
  const times: number[] = [];
  const isShown = (step: number) => every !== undefined && step % every === 0;
  const known = Math.min(most, track.length ?? Infinity);
  recording.follow(rig.readings);

  for await (const move of track.steps) {
    const step = times.length, start = performance.now();
    move(world);
    // The length of a stream is not known, so its bar is that of one step.
    const [before, steps] = known < Infinity ? [step, known] : [0, 1];
    await rig.step({
      onProgress: ({ done, total }) =>
        runtime.onProgress?.({
          step: `Step ${step}`,
          done: before * total + done,
          total: steps * total,
        }),
    });
    times.push(performance.now() - start);
    recording.addStep();
    if (isShown(step)) recordFrames(step, run);
    if (times.length === most) break;
  }
  const last = times.length - 1;
  if (!isShown(last)) recordFrames(last, run);
  return times;
}

/** A point cloud for each sensor, and a depth image for each camera, in the environments shown. */
function recordFrames(step: number, { world, rig, recording, flags, runtime }: Run): void {
  const padded = (number: number) => String(number).padStart(4, "0");
  const shown = Math.min(flags.show, world.environments);
  for (const sensor of sensorsOf(rig)) {
    let lost = 0;
    for (let environment = 0; environment < shown; environment++) {
      const stem = `${sensor.name}/env${padded(environment)}-step${padded(step)}`;
      const points = pointCloudOf(sensor, stateOf(world), environment);
      recording.addFile(`${stem}.ply`, encodePointCloud(points));
      if (sensor.type !== "depthCamera") continue;
      const { png, tooDeep } = encodeDepthPng(sensor, environment, flags.depthUnit);
      recording.addFile(`${stem}.png`, png);
      lost += tooDeep;
    }
    if (lost === 0) continue;
    runtime.onWarning?.(
      `Sensor ${quoted(sensor.name)}: depths that do not fit 16 bits are 0 in its PNG files; ` +
        "raise --depth-unit",
    );
  }
}

/** What a program needs to read the files, and to write a track for the scene. */
function indexOf({ world, rig, recording, flags }: Run): JsonObject {
  const shapes = Object.entries(rig.readings)
    .map(([name, { shape }]) => [name, [rig.counters.steps, ...shape]]);
  return {
    version: 1,
    shapes: Object.fromEntries(shapes),
    depthUnit: flags.depthUnit,
    joints: world.joints,
    movableLinks: world.movableLinks,
    objects: Object.fromEntries(
      world.links.filter(({ partOf }) => !partOf).map(({ object, name }) => [object, name]),
    ),
    files: [...recording.names],
  };
}
