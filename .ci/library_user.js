// A program that has Kiln as an installed package, and bakes on workers.

import { bake, loadScene, WorkerPool } from "@kiln/kiln";

using pool = new WorkerPool(2);
const scene = await loadScene("courtyard", { readFile: Deno.readFile });
const onWorkers = await bake(scene, "collision", {}, { pool });
const alone = await bake(scene, "collision");
if (String(onWorkers) !== String(alone)) throw new Error("Workers baked other bytes");
