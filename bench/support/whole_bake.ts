// `kiln bake` of all stages in a process of its own, so that its memory can be told from ours.

import { join } from "node:path";
import { exportModel, type Model } from "../../mod.ts";
import { writeFiles } from "../../tasks/support/files.ts";

export interface BakeCost {
  /** Of the whole command: start-up, reading, the stages, the report and writing. */
  seconds: number;
  /** The peak resident size, workers included. */
  megabytes: number;
  /** Each stage's seconds, in words. */
  stages: string;
}

/** Bakes a file, or a model by way of a GLB file, on the CPU with two workers. */
export async function wholeBake(source: string | Model): Promise<BakeCost> {
  const folder = await Deno.makeTempDir({ prefix: "kiln-bake-" });
  try {
    const path = typeof source === "string" ? source : join(folder, "scene.glb");
    if (typeof source !== "string") {
      await writeFiles([[path, (await exportModel(source, path)).get("scene.glb")!]]);
    }
    return await measure([path, "--out", folder, "--json", "--device", "cpu", "--workers", "2"]);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

async function measure(flags: string[]): Promise<BakeCost> {
  const script = new URL("measured_command.ts", import.meta.url).href;
  const args = ["run", "--quiet", "-RWES", script, "bake", ...flags];
  const start = performance.now();
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  const seconds = (performance.now() - start) / 1000;
  if (!success) throw new Error(`The bake failed: ${new TextDecoder().decode(stderr)}`);

  const [result, kibibytes] = new TextDecoder().decode(stdout).trim().split("\n");
  const stages: { stage: string; seconds: number }[] = JSON.parse(result).stages;
  return {
    seconds,
    megabytes: Number(kibibytes) * 1024 / 1e6,
    stages: stages.map(({ stage, seconds }) => `${stage} ${seconds.toFixed(1)} s`).join(", "),
  };
}

export function describeCost({ seconds, megabytes, stages }: BakeCost): string {
  return `${seconds.toFixed(1)} s (${stages}), ${megabytes.toFixed(0)} MB`;
}
