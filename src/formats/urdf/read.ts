// URDF, the robot description of ROS. Only what places a robot's surfaces is read.

import { memoize } from "../../core/arrays.ts";
import { InputError, quoted } from "../../core/errors.ts";
import { checkLimit, LimitError } from "../../core/limits.ts";
import { suggestName } from "../../core/suggest.ts";
import { clampUnit } from "../../math/clamp.ts";
import { length, normalize, type Vec3, vec3At } from "../../math/vec3.ts";
import { triangleCount } from "../../mesh/mesh.ts";
import { type LoadOptions, readBytes, resolveReference } from "../files.ts";
import { loadModel } from "../mesh_files.ts";
import type { Model } from "../model.ts";
import { decodeText } from "../text.ts";
import { UrdfElement } from "./element.ts";
import { jointsFromBase, type Robot, type RobotJoint, type RobotLink } from "./robot.ts";
import { linkMesh } from "./shapes.ts";

/** How a URDF file is read. */
export interface UrdfOptions {
  /** Which of each link's shapes to take. Default: "collision". */
  shapes?: "collision" | "visual";
  /** By name, the folders of the packages that `package://` paths name. */
  packages?: Record<string, string>;
}

const JOINT_TYPES = ["fixed", "revolute", "continuous", "prismatic"] as const;
/** How many folders above the URDF a package's own is looked for. */
const PACKAGE_DEPTH = 3;

export async function loadUrdf(
  path: string,
  { shapes = "collision", packages = {} }: UrdfOptions,
  options: LoadOptions,
): Promise<Robot> {
  const root = UrdfElement.parse(decodeText(await readBytes(path, options)), path);
  if (root.tag !== "robot") throw root.error("expected <robot>, with which a URDF file starts");
  const macro = root.children().find(({ tag }) => tag.startsWith("xacro:"));
  if (macro) throw macro.error("is a xacro template; run xacro on the file first");

  const linkElements = new NamedElements(root, "link");
  const jointElements = new NamedElements(root, "joint");
  checkLimit(options, "instances", linkElements.all.length, `${path}: its number of links`);
  const joints = jointElements.all.map((joint) => readJoint(joint, linkElements, options));
  resolveMimics(joints, jointElements);

  const load = memoize((filename: string) => loadMeshFile(path, filename, packages, options));
  const links: RobotLink[] = [];
  let triangles = 0;
  for (const link of linkElements.all) {
    const mesh = await linkMesh(link.children(shapes), load);
    triangles += mesh ? triangleCount(mesh) : 0;
    checkLimit(options, "triangles", triangles, `${path}: its number of triangles`);
    links.push({ name: link.text("name"), mesh, color: colorOf(link, root) });
  }

  const robot = { links, joints, base: findBase(root, linkElements, jointElements, joints) };
  const reached = new Set(jointsFromBase(robot));
  const looped = jointElements.all.find((_, joint) => !reached.has(joint));
  if (looped) throw looped.error("does not lead to the base link, since the joints form a loop");
  if (triangles === 0) options.onWarning?.(`${path}: has no ${shapes} shapes for rays to hit`);
  return robot;
}

/** A robot's links, or its joints. */
class NamedElements {
  readonly all: UrdfElement[];
  readonly #tag: string;
  readonly #places = new Map<string, number>();

  constructor(root: UrdfElement, tag: string) {
    this.all = root.children(tag);
    this.#tag = tag;
    this.all.forEach((element, place) => {
      const name = element.text("name");
      if (this.#places.has(name)) throw element.error(`another ${tag} is named ${quoted(name)}`);
      this.#places.set(name, place);
    });
  }

  /** The place of the one that an element names, as in <parent link="arm"/>. */
  namedBy(element: UrdfElement): number {
    const name = element.text(this.#tag), place = this.#places.get(name);
    if (place !== undefined) return place;
    const hint = suggestName(name, [...this.#places.keys()]);
    throw element.error(`there is no ${this.#tag} ${quoted(name)}; ${hint}`);
  }
}

function readJoint(joint: UrdfElement, links: NamedElements, options: LoadOptions): RobotJoint {
  const stated = joint.text("type");
  const type = JOINT_TYPES.find((known) => known === stated) ?? "fixed";
  if (stated === "floating" || stated === "planar") {
    options.onWarning?.(`${joint.place}: a ${stated} joint is held where it is`);
  } else if (stated !== type) {
    throw joint.error(`unknown type ${quoted(stated)}; ${suggestName(stated, JOINT_TYPES)}`);
  }
  // Exporters give fixed joints an axis of zeros.
  const axis = type !== "fixed" && joint.child("axis")?.vector("xyz", "1 0 0") || [1, 0, 0];
  if (length(axis) === 0) throw joint.error("its axis is all zeros");
  return {
    name: joint.text("name"),
    type,
    parent: links.namedBy(joint.requiredChild("parent")),
    child: links.namedBy(joint.requiredChild("child")),
    ...joint.origin(),
    axis: normalize(axis),
    limits: type === "revolute" || type === "prismatic" ? limitsOf(joint) : undefined,
  };
}

/** A range that is empty, as when only an effort is given, stands for no limits. */
function limitsOf(joint: UrdfElement): [number, number] | undefined {
  const [lower, upper] = ["lower", "upper"]
    .map((end) => joint.child("limit")?.numbers(end, 1, "0")[0] ?? 0);
  return lower < upper ? [lower, upper] : undefined;
}

/** Ties each mimicking joint to the joint at the end of its chain. */
function resolveMimics(joints: RobotJoint[], elements: NamedElements): void {
  joints.forEach((follower, joint) => {
    if (follower.type === "fixed") return;
    const own = elements.all[joint];
    let multiplier = 1, offset = 0;
    for (let mimic, steps = 0; (mimic = elements.all[joint].child("mimic")); steps++) {
      if (steps === joints.length) throw own.error("mimics joints that mimic each other");
      offset += multiplier * mimic.measures("offset", 1, "0")[0];
      multiplier *= mimic.measures("multiplier", 1, "1")[0];
      joint = elements.namedBy(mimic);
      if (joints[joint].type === "fixed") throw mimic.error("names a fixed joint");
      follower.mimic = { joint, multiplier, offset };
    }
  });
}

function findBase(
  root: UrdfElement,
  links: NamedElements,
  jointElements: NamedElements,
  joints: RobotJoint[],
): number {
  const nameOf = (link: number) => quoted(links.all[link].text("name"));
  const parentless = new Set(links.all.keys());
  joints.forEach(({ child }, joint) => {
    if (parentless.delete(child)) return;
    throw jointElements.all[joint].error(`link ${nameOf(child)} has a parent already`);
  });
  const [base, other] = parentless;
  if (base === undefined) throw root.error("has no base link: one that is no joint's child");
  if (other === undefined) return base;
  throw links.all[other].error(`no joint joins ${nameOf(other)} to the links of ${nameOf(base)}`);
}

/** That of its first visual, which may name a material of the whole robot. */
function colorOf(link: UrdfElement, root: UrdfElement): Vec3 | undefined {
  const material = link.child("visual")?.child("material");
  const isNamed = (other: UrdfElement) => other.text("name", "") === material?.text("name", "");
  const color = material?.child("color") ?? root.children("material").find(isNamed)?.child("color");
  return color && vec3At(color.measures("rgba", 4).map(clampUnit), 0);
}

/** With no ROS at hand, a package that is not in `packages` is looked for around the URDF. */
async function loadMeshFile(
  urdf: string,
  filename: string,
  packages: Record<string, string>,
  options: LoadOptions,
): Promise<Model> {
  const [, name, within] = filename.match(/^package:\/\/([^/]+)\/(.*)$/s) ?? [];
  if (name === undefined) {
    return await loadModel(resolveReference(urdf, filename.replace(/^file:\/\//, "")), options);
  }
  if (Object.hasOwn(packages, name)) return await loadModel(`${packages[name]}/${within}`, options);

  for (let depth = 0; depth <= PACKAGE_DEPTH; depth++) {
    for (const folder of ["", `${name}/`]) {
      const path = resolveReference(urdf, `./${"../".repeat(depth)}${folder}${within}`);
      const bytes = await options.readFile(path).catch((error) => {
        if (error instanceof LimitError) throw error;
      });
      if (!bytes) continue;
      const readFile = (other: string) =>
        other === path ? Promise.resolve(bytes) : options.readFile(other);
      return await loadModel(path, { ...options, readFile });
    }
  }
  throw new InputError(
    `${filename}: not found near the URDF; give the folder of ${quoted(name)} in "packages"`,
  );
}
