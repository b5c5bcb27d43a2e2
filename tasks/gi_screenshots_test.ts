import { assert, assertEquals } from "@std/assert";
import { encodePng, loadScene, render } from "../mod.ts";
import { readFile } from "./support/files.ts";
import { loadPreset, screenshotMismatch } from "./support/presets.ts";

const scaled = (key, factor) => (material) => ({
  ...material,
  [key]: material[key].map((channel) => factor * channel),
});

const repainted = (scene, name, change) => ({
  ...scene,
  objects: scene.objects.map((object) =>
    object.name === name ? { ...object, materials: object.materials.map(change) } : object
  ),
});

// golden_test.ts shows that the unchanged pictures pass, on the CPU and on the adapter.
for (const presetName of ["cornell-box-diffuse", "cornell-box-full"]) {
  Deno.test(`${presetName} fails when the bounce, the light or a wall's colour changes`, async () => {
    const named = await loadPreset(presetName), { settings } = named.preset;
    const scene = await loadScene(named.scene, { readFile });
    const changes = {
      "one bounce fewer": [scene, { bounces: settings.bounces - 1 }],
      "a lamp 5% dimmer": [repainted(scene, "lamp", scaled("emission", 0.95))],
      "a wall 10% darker": [repainted(scene, "green wall", scaled("baseColor", 0.9))],
    };
    for (const [name, [changed, overrides]] of Object.entries(changes)) {
      const preset = { ...named.preset, settings: { ...settings, ...overrides } };
      const { image } = await render(changed, preset);
      assert(await screenshotMismatch(named, encodePng(image)), name);
    }
  });
}

Deno.test("the preset of each term of the light goes with --scene cornell-box", async () => {
  for (const term of ["diffuse", "direct", "ao", "specular", "soft-shadows", "full"]) {
    assertEquals((await loadPreset(`cornell-box-${term}`)).scene, "cornell-box");
  }
});
