import { assert, assertEquals } from "@std/assert";
import { bake } from "../../bake/bake.ts";
import { compareImages } from "../../image/compare.ts";
import { courtyard } from "../../scene/built_in/courtyard.ts";
import { createScene } from "../../scene/scene.ts";
import { gpuTest } from "../../testing/gpu.ts";
import { render } from "../render.ts";

const size = [96, 72], scene = courtyard(), bytes = await bake(scene, "lod");
const prepared = { baked: () => Promise.resolve({ bytes, name: "lod.kiln" }) };
const draw = (mode, settings = {}, runtime = {}) =>
  render(scene, { mode, size, settings }, runtime, prepared);

Deno.test("at full detail, mode lod shades as the ray caster does where there is no shadow", async () => {
  const { position, target } = scene.cameras[0];
  const lights = [{ type: "point", position, color: [1, 1, 1], intensity: 900 }];
  const lit = createScene(scene.objects, { lights, cameras: [{ position, target }] });
  const cast = await render(lit, { mode: "shaded", size, settings: { exposure: 1 } });
  const drawn = await render(lit, { mode: "lod", size, settings: { exposure: 1, pixelError: 0 } });
  assertEquals(compareImages(drawn.image, cast.image).mismatch, undefined);
});

Deno.test("a baked file draws as the scene does, with fewer triangles at a larger error", async () => {
  const baked = await draw("clusters"), coarse = await draw("clusters", { pixelError: 8 });
  assertEquals((await render(scene, { mode: "clusters", size })).image, baked.image);
  assert(coarse.counts.trianglesDrawn < baked.counts.trianglesDrawn);
  assert(baked.counts.nodesVisited > 0 && baked.counts.shareRejectedByBvh > 0.5);
});

gpuTest("each mode draws the same picture in WGSL", async (gpu) => {
  for (const mode of ["lod", "clusters", "groups", "levels"]) {
    const [ours, theirs] = [await draw(mode), await draw(mode, {}, { gpu })];
    assert(theirs.device.startsWith("WGSL"));
    assertEquals(compareImages(theirs.image, ours.image).mismatch, undefined, mode);
  }
});
