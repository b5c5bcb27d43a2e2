// The tables that src/sensors/gpu/kept_data.ts lays out beside the kept trees. It needs a function
// `fn kept(index: u32) -> vec4u`.

const LANES = 64u;

// Addresses from here on are in the buffer of trees that are made at each step.
const MOVING = 0x80000000u;

struct Environment {
  // 0 for none.
  staticRoot: u32,
  // Where its fixed links' vertices are, in the world, if a moving tree holds their faces.
  fixedVertices: u32,
}

// Element `index` of an array of 32-bit numbers.
fn keptNumber(address: u32, index: u32) -> u32 {
  return kept(address + index / 4u)[index % 4u];
}

// Element `index` of an array of x, y, z with no padding.
fn keptVector(address: u32, index: u32) -> vec3f {
  let at = 3u * index;
  return bitcast<vec3f>(
    vec3u(keptNumber(address, at), keptNumber(address, at + 1u), keptNumber(address, at + 2u)),
  );
}
