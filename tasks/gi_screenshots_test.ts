import { assert } from "@std/assert";
import { encodePng, loadScene, render } from "../mod.ts";
import { readFile } from "./support/files.ts";
import { loadPreset, screenshotMismatch } from "./support/presets.ts";

// golden_test.ts shows that the unchanged pictures pass, on the CPU and on the adapter.
Deno.test("a visual test fails when the bounce, the light or a wall's colour changes", async (t) => {
  const named = await loadPreset("cornell-box-full");
  const scene = await loadScene(named.scene, { readFile });
  const repainted = (name, change) => ({
    ...scene,
    objects: scene.objects.map((object) => {
      const [material] = object.materials;
      return object.name === name ? { ...object, materials: [change(material)] } : object;
    }),
  });
  const scaled = (key, factor) => (material) => ({
    ...material,
    [key]: material[key].map((channel) => factor * channel),
  });
  const changes = {
    "one bounce fewer": [scene, { bounces: 1 }],
    "a lamp 5% dimmer": [repainted("lamp", scaled("emission", 0.95))],
    "a wall 10% darker": [repainted("green wall", scaled("baseColor", 0.9))],
  };
  for (const [name, [changed, settings]] of Object.entries(changes)) {
    await t.step(name, async () => {
      const preset = { ...named.preset, settings: { ...named.preset.settings, ...settings } };
      const { image } = await render(changed, preset);
      assert(await screenshotMismatch(named, encodePng(image)));
    });
  }
});
