import { assertAlmostEquals, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { InputError } from "../../core/errors.ts";
import { composeTransform, transformPoint } from "../../math/transform.ts";
import { meshBounds } from "../../mesh/mesh.ts";
import { memoryFiles } from "../../testing/files.ts";
import { signedVolume } from "../../testing/meshes.ts";
import { ARM_FILES, ARM_URDF } from "../../testing/robots.ts";
import { assertClose } from "../../testing/sensors.ts";
import { loadUrdf } from "./read.ts";

const read = (text, options = {}, files = memoryFiles({ ...ARM_FILES, "arm.urdf": text })) =>
  loadUrdf("arm.urdf", options, files);
const lone = (geometry, origin = "") =>
  `<robot><link name="a"><collision>${origin}<geometry>${geometry}</geometry></collision></link></robot>`;
const boxOf = (mesh) => Object.values(meshBounds(mesh)).flat();

Deno.test("links and joints keep the order of their file", async () => {
  const { links, joints, base } = await read(`\n<!-- A licence -->\n${ARM_URDF}`);
  assertEquals(links.map(({ name }) => name), ["base", "upper", "lower", "tool", "left", "right"]);
  assertEquals([base, links[0].color, links[3].mesh], [0, [1, 0, 0], undefined]);
  assertEquals(joints.map(({ type, parent, child, limits }) => [type, parent, child, limits]), [
    ["revolute", 1, 2, [-2, 2]],
    ["continuous", 0, 1, undefined],
    ["fixed", 2, 3, undefined],
    ["prismatic", 3, 4, [0.125, 0.5]],
    ["prismatic", 3, 5, undefined],
  ]);
  assertEquals([joints[0].axis, joints[4].mimic], [[0, 1, 0], {
    joint: 3,
    multiplier: -1,
    offset: -0.25,
  }]);
  // The plate's quad is one face, and the box's twelve follow it.
  assertEquals([...links[2].mesh.faceIds], [0, ...Array(13).keys()]);
  assertClose(boxOf(links[2].mesh), [0, -0.1, -0.05, 0.6, 0.1, 0.05]);
  assertClose(
    boxOf((await read(ARM_URDF, { shapes: "visual" })).links[0].mesh),
    [-1, -1, -1, 1, 1, 1].map((x) => x / 10),
  );
});

Deno.test("each primitive is closed, faces outward and has its size, with its axis along z", async () => {
  const solids = [
    ['<box size="2 4 6"/>', [1, 2, 3], 48],
    ['<sphere radius="2"/>', [2, 2, 2], 32 * Math.PI / 3],
    ['<cylinder radius="1" length="6"/>', [1, 1, 3], 6 * Math.PI],
    ['<capsule radius="1" length="4"/>', [1, 1, 3], 16 * Math.PI / 3],
  ];
  for (const [geometry, half, volume] of solids) {
    const [{ mesh }] = (await read(lone(geometry))).links;
    assertClose(boxOf(mesh), [...half.map((x) => -x), ...half]);
    assertAlmostEquals(signedVolume(mesh) / volume, 1, 0.01);
  }
});

Deno.test("roll, pitch and yaw turn about the parent's x, y and z, in that order", async () => {
  const [r, p, y] = [0.3, -0.7, 1.9], { sin, cos } = Math;
  const { joints } = await read(ARM_URDF.replace('xyz="2 0 0"', `rpy="${r} ${p} ${y}"`));
  const m = composeTransform(joints[0]);
  assertClose(transformPoint(m, [1, 0, 0]), [cos(y) * cos(p), sin(y) * cos(p), -sin(p)], 1e-12);
  assertClose([m[6], m[10]], [cos(p) * sin(r), cos(p) * cos(r)], 1e-12);
});

Deno.test("a package is found around the URDF, or where it is said to be", async () => {
  const text = lone('<mesh filename="package://kit/meshes/a.obj"/>'),
    plate = ARM_FILES["./plate.obj"];
  const places = [["./../meshes/a.obj"], ["./../../kit/meshes/a.obj"], ["/opt/kit/meshes/a.obj", {
    kit: "/opt/kit",
  }]];
  for (const [path, packages] of places) {
    const { links } = await read(
      text,
      { packages },
      memoryFiles({ "arm.urdf": text, [path]: plate }),
    );
    assertEquals(links[0].mesh.indices.length, 6);
  }
  await assertRejects(
    () => read(text),
    InputError,
    'give the folder of "kit" in "packages" (named by arm.urdf:1',
  );
});

Deno.test("a floating joint is held, with a warning", async () => {
  const files = memoryFiles({
    ...ARM_FILES,
    "arm.urdf": ARM_URDF.replace("continuous", "floating"),
  });
  assertEquals((await read("", {}, files)).joints[1].type, "fixed");
  assertEquals(files.warnings, ["arm.urdf:12: <joint>: a floating joint is held where it is"]);
});

Deno.test("a URDF that is wrong is refused with its line", async () => {
  const faults = [
    ["</robot>", "", "not valid XML"],
    [
      '<child link="lower"/>',
      '<child link="lowr"/>',
      ':9: <child>: there is no link "lowr"; did you mean "lower"?',
    ],
    ['<child link="lower"/>', "", ":8: <joint>: has no <child>"],
    [
      '<child link="lower"/>',
      '<child link="upper"/>',
      ':12: <joint>: link "upper" has a parent already',
    ],
    ['<parent link="base"/>', '<parent link="lower"/>', "the joints form a loop"],
    ['<link name="tool"/>', '<link name="tool"/><link name="stray"/>', 'no joint joins "stray"'],
    ['<link name="left"/>', '<link name="tool"/>', 'another link is named "tool"'],
    ['xyz="2 0 0"', 'xyz="2 nan 0"', ':10: <origin>: xyz: expected 3 numbers, but is "2 nan 0"'],
    ['xyz="2 0 0"', 'xyz="1e300 0 0"', "must be within"],
    ['xyz="2 0 0"', 'xyz="${reach} 0 0"', "run xacro"],
    ['xyz="0 2 0"', 'xyz="0 0 0"', "its axis is all zeros"],
    ["continuous", "continous", 'did you mean "continuous"?'],
    ['radius="0.25"', 'radius="-1"', "must not be negative"],
    ["<cylinder", "<cone", "expected a box"],
    ['mimic joint="grip"', 'mimic joint="other_grip"', "mimic each other"],
    ['mimic joint="grip"', 'mimic joint="mount"', "names a fixed joint"],
    ["package://arm/plate.obj", "plate.dae", "not a kind of mesh file"],
    ["package://arm", "https://example.invalid", "never reads from the network"],
  ];
  for (const [from, to, message] of faults) {
    const error = await assertRejects(
      () => read(ARM_URDF.replace(from, () => to)),
      InputError,
      message,
    );
    assertStringIncludes(error.message, "arm.urdf:");
  }
});
