// Moves one subset's links or faces to their poses, in a group of environments, and gives each a
// box for bvh/lbvh.wgsl. Records are as in src/bvh/gpu/pack.ts. It needs kept.wgsl.

const POSE_FLOATS = 7u;
// In float32, a link's box is off by a few roundings of its coordinates.
const ROUNDING_MARGIN = 1.0 / 1048576.0;

// Where a face's vertices are: VERTEX_SOURCES in src/sensors/gpu/kept_data.ts.
const AT_REST = 0u;
const DEFORMED = 1u;
const FIXED = 2u;

struct Placing {
  firstEnvironment: u32,
  environmentCount: u32,
  // The links or faces of the subset, and the address of their records.
  count: u32,
  members: u32,
  // In `moving`: where the first environment's part of the subset starts, where its primitives
  // start, and how far it is to the next environment's.
  start: u32,
  primitives: u32,
  stride: u32,
  restVertices: u32,
  // In one environment.
  movableLinks: u32,
  deformedVertices: u32,
}

struct Box {
  min: vec3f,
  max: vec3f,
}

struct Pose {
  rotation: mat3x3f,
  position: vec3f,
}

@group(0) @binding(0) var<uniform> placing: Placing;
// These two hold only the group's environments.
@group(0) @binding(1) var<storage, read> poses: array<f32>;
@group(0) @binding(2) var<storage, read> deformed: array<f32>;
@group(0) @binding(3) var<storage, read> environments: array<Environment>;
@group(0) @binding(4) var<storage, read_write> moving: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> boxes: array<Box>;

fn poseOf(environment: u32, slot: u32) -> Pose {
  let at = POSE_FLOATS * (environment * placing.movableLinks + slot);
  let given = vec4f(poses[at + 3u], poses[at + 4u], poses[at + 5u], poses[at + 6u]);
  // A quaternion may have any length, also one whose square a float32 cannot hold.
  let q = given / max(max(abs(given.x), abs(given.y)), max(abs(given.z), abs(given.w)));
  let twice = q * (2.0 / dot(q, q));
  let rotation = mat3x3f(
    vec3f(1.0 - twice.y * q.y - twice.z * q.z, twice.x * q.y + twice.z * q.w, twice.x * q.z - twice.y * q.w),
    vec3f(twice.x * q.y - twice.z * q.w, 1.0 - twice.x * q.x - twice.z * q.z, twice.y * q.z + twice.x * q.w),
    vec3f(twice.x * q.z + twice.y * q.w, twice.y * q.z - twice.x * q.w, 1.0 - twice.x * q.x - twice.y * q.y),
  );
  return Pose(rotation, vec3f(poses[at], poses[at + 1u], poses[at + 2u]));
}

fn wordsOf(vector: vec3f, last: u32) -> vec4u {
  return vec4u(bitcast<vec3u>(vector), last);
}

fn writeInstance(at: u32, header: vec4u, toMesh: mat3x3f, position: vec3f) {
  moving[at] = header;
  moving[at + 1u] = wordsOf(toMesh[0], 0u);
  moving[at + 2u] = wordsOf(toMesh[1], 0u);
  moving[at + 3u] = wordsOf(toMesh[2], 0u);
  moving[at + 4u] = wordsOf(position, 0u);
  moving[at + 5u] = vec4u();
}

// A link's record: its instance's header | its box's min, its pose's slot | max, its mesh's scale.
@compute @workgroup_size(LANES)
fn placeLinks(invocation: Invocation) {
  let index = threadNumber(invocation, LANES);
  let environment = index / placing.count;
  let member = index % placing.count;
  if (environment >= placing.environmentCount) {
    return;
  }
  let record = placing.members + 3u * member;
  let low = bitcast<vec3f>(kept(record + 1u).xyz);
  let high = bitcast<vec4f>(kept(record + 2u));
  let pose = poseOf(environment, kept(record + 1u).w);
  let at = environment * placing.stride + placing.primitives + 6u * member;
  writeInstance(at, kept(record), transpose(pose.rotation) * high.w, pose.position);

  let spread = mat3x3f(abs(pose.rotation[0]), abs(pose.rotation[1]), abs(pose.rotation[2]));
  let center = pose.rotation * (0.5 * (high.xyz + low)) + pose.position;
  let margin = ROUNDING_MARGIN * (abs(pose.position) + length(max(abs(low), abs(high.xyz))));
  let reach = spread * (0.5 * (high.xyz - low)) + margin;
  boxes[index] = Box(center - reach, center + reach);
}

fn placedVertex(environment: u32, source: u32, vertex: u32, pose: Pose) -> vec3f {
  if (source == FIXED) {
    return keptVector(environments[placing.firstEnvironment + environment].fixedVertices, vertex);
  }
  var local: vec3f;
  if (source == AT_REST) {
    local = keptVector(placing.restVertices, vertex);
  } else {
    let at = 3u * (environment * placing.deformedVertices + vertex);
    local = vec3f(deformed[at], deformed[at + 1u], deformed[at + 2u]);
  }
  return pose.rotation * local + pose.position;
}

// A face's record: its three vertices, its global number | where they are, its pose's slot.
@compute @workgroup_size(LANES)
fn placeFaces(invocation: Invocation) {
  let index = threadNumber(invocation, LANES);
  let environment = index / placing.count;
  let member = index % placing.count;
  if (environment >= placing.environmentCount) {
    return;
  }
  let face = kept(placing.members + 2u * member);
  let link = kept(placing.members + 2u * member + 1u);
  let pose = poseOf(environment, link.y);
  let at = environment * placing.stride + placing.primitives + 3u * member;
  var box = Box(vec3f(3.0e38), vec3f(-3.0e38));
  for (var corner = 0u; corner < 3u; corner++) {
    let vertex = placedVertex(environment, link.x, face[corner], pose);
    moving[at + corner] = wordsOf(vertex, face.w);
    box = Box(min(box.min, vertex), max(box.max, vertex));
  }
  boxes[index] = box;
  if (member == 0u) {
    writeLoneInstance(environment * placing.stride + placing.start);
  }
}

// Traversal starts at a top level, so a tree of faces gets one: a leaf, and its unmoved instance.
fn writeLoneInstance(at: u32) {
  let instance = at + 2u;
  let root = instance + 6u;
  moving[at] = wordsOf(vec3f(), MOVING + instance);
  moving[at + 1u] = wordsOf(vec3f(), 1u);
  let identity = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
  writeInstance(instance, vec4u(MOVING + root, 0u, 0xffffffffu, 1u), identity, vec3f());
}
