import { InputError } from "../core/errors.ts";
import { suggestName } from "../core/suggest.ts";
import { extensionOf, type LoadOptions } from "../formats/files.ts";
import { loadModel } from "../formats/mesh_files.ts";
import { BUILT_IN_SCENES } from "./built_in/table.ts";
import { type Scene, sceneOfModel } from "./scene.ts";

/** Loads a scene file (.json), any mesh file, a URDF robot, or a built-in scene by its name. */
export async function loadScene(source: string, options: LoadOptions): Promise<Scene> {
  const builtIn = BUILT_IN_SCENES.get(source);
  if (builtIn) return await builtIn();
  const extension = extensionOf(source);
  if (extension === "") {
    const hint = suggestName(source, [...BUILT_IN_SCENES.keys()]);
    throw new InputError(`${source}: not a scene file, a mesh file or a built-in scene; ${hint}`);
  }
  if (extension === "urdf") {
    return await (await import("./robot_entry.ts")).loadRobotScene(source, options);
  }
  if (extension !== "json") return sceneOfModel(await loadModel(source, options));
  return await (await import("./scene_file.ts")).loadSceneFile(source, options);
}
