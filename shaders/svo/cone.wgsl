// Marches cones through the bricks, as src/svo/light/march.ts does and explains. Needs
// traversal.wgsl, and a paged buffer `brickPool` that holds the child pointers, the brick pointers
// and the texels.

const LANES = 64u;
const BRICK_TEXELS = 27u;
const TEXEL_STRIDES = vec3u(1u, 3u, 9u);
const TEXELS_PER_HEIGHT = 1.0 / 3.0;
const OPACITY_GAIN = 1.25;
// In place of an opacity: the driver cut the march short.
const UNFINISHED = -1.0;

struct Cone {
  origin: vec3f,
  spread: f32,
  direction: vec3f,
  reach: f32,
  // Above three surfaces that the cone leaves.
  heights: vec3f,
  stepTexels: f32,
  climbs: vec3f,
}

struct Tracing {
  coneCount: u32,
  levels: u32,
  // Where they start in `brickPool`, in vec4s.
  firstPointer: u32,
  firstTexel: u32,
}

@group(0) @binding(0) var<uniform> tracing: Tracing;
@group(0) @binding(1) var<storage, read> cones: array<Cone>;
@group(0) @binding(2) var<storage, read_write> results: array<vec4f>;

@compute @workgroup_size(LANES)
fn traceCones(invocation: Invocation) {
  let cone = threadNumber(invocation, LANES);
  if (cone < tracing.coneCount) {
    let gathered = march(cones[cone]);
    results[cone] = select(gathered, vec4f(UNFINISHED), loopsWereCutShort(invocation));
  }
}

fn march(cone: Cone) -> vec4f {
  let gridSide = f32(1u << tracing.levels);
  let rate = select(cone.direction, vec3f(1e-20), cone.direction == vec3f(0.0));
  let toLow = -cone.origin / rate;
  let toHigh = (gridSide - cone.origin) / rate;
  let entries = min(toLow, toHigh);
  let exits = max(toLow, toHigh);
  var travelled = max(max(0.0, entries.x), max(entries.y, entries.z));
  let end = min(min(cone.reach, exits.x), min(exits.y, exits.z));

  var gathered = vec4f(0.0);
  while (travelled < end) {
    let heights = cone.heights + cone.climbs * travelled;
    let allowed = TEXELS_PER_HEIGHT * min(heights.x, min(heights.y, heights.z));
    let texel = clamp(min(cone.spread * travelled, allowed), 1.0, gridSide / 2.0);
    let stretch = min(cone.stepTexels * texel, end - travelled);
    let point = cone.origin + (travelled + stretch / 2.0) * cone.direction;
    travelled += cone.stepTexels * texel;

    let met = lookUp(point, texel, OPACITY_GAIN * stretch * cone.direction);
    if (met.a >= 1.0 - gathered.a) {
      return vec4f(gathered.rgb + met.rgb * (1.0 - gathered.a) / met.a, 1.0);
    }
    gathered += met;
  }
  return gathered;
}

// Blends the two levels whose texels are nearest in size.
fn lookUp(point: vec3f, texel: f32, stretch: vec3f) -> vec4f {
  let shape = OctreeShape(tracing.levels, 0u);
  let cell = min(vec3u(max(point, vec3f(0.0))), vec3u((1u << tracing.levels) - 1u));
  let fineShift = firstLeadingBit(u32(texel));
  let fineLevel = tracing.levels - 1u - fineShift;
  if (fineLevel == 0u) {
    return sampleNode(0u, fineShift, cell, point, stretch);
  }

  let coarse = descendOctree(shape, cell, fineLevel - 1u);
  if (coarse == NODE_NOT_FOUND) {
    return vec4f(0.0);
  }
  let coarseShare = texel / f32(1u << fineShift) - 1.0;
  var met = sampleNode(coarse, fineShift + 1u, cell, point, coarseShare * stretch);
  let fine = octreeChild(coarse, octreeChildSlot(shape, fineLevel - 1u, cell));
  if (fine != 0u) {
    met += sampleNode(fine, fineShift, cell, point, (1.0 - coarseShare) * stretch);
  }
  return met;
}

// Each axis counts by how many texels, of 1 << shift cells, the stretch advances along it.
fn sampleNode(node: u32, shift: u32, cell: vec3u, point: vec3f, stretch: vec3f) -> vec4f {
  let texel = f32(1u << shift);
  let child = cell >> vec3u(shift);
  let lowest = dot(child & vec3u(1u), TEXEL_STRIDES);
  let blend = point / texel - vec3f(child);
  var met = vec4f(0.0);
  for (var axis = 0u; axis < 3u; axis++) {
    let brick = brickPointer(node, 2u * axis + u32(stretch[axis] < 0.0));
    if (brick != 0u) {
      met += abs(stretch[axis]) / texel * trilinear(BRICK_TEXELS * brick + lowest, blend);
    }
  }
  return met;
}

fn trilinear(lowest: u32, blend: vec3f) -> vec4f {
  return mix(bilinear(lowest, blend.xy), bilinear(lowest + TEXEL_STRIDES.z, blend.xy), blend.z);
}

fn bilinear(lowest: u32, blend: vec2f) -> vec4f {
  let above = lowest + TEXEL_STRIDES.y;
  let lower = mix(texelAt(lowest), texelAt(lowest + 1u), blend.x);
  let upper = mix(texelAt(above), texelAt(above + 1u), blend.x);
  return mix(lower, upper, blend.y);
}

fn octreeChild(node: u32, slot: u32) -> u32 {
  return brickPool(2u * node + slot / 4u)[slot % 4u];
}

fn brickPointer(node: u32, direction: u32) -> u32 {
  let at = 6u * node + direction;
  return brickPool(tracing.firstPointer + at / 4u)[at % 4u];
}

fn texelAt(texel: u32) -> vec4f {
  return bitcast<vec4f>(brickPool(tracing.firstTexel + texel));
}
