// Builds the depth pyramid, a level for each dispatch. A texel holds the least closeness under it.

struct Level {
  size: vec2u,
  start: u32,
}

struct Levels {
  @size(16) coarse: Level,
  fine: Level,
}

@group(0) @binding(0) var<uniform> levels: Levels;
@group(0) @binding(1) var<storage, read_write> pyramid: array<u32>;
@group(0) @binding(2) var closenesses: texture_2d<u32>;

const TEXELS_A_WORKGROUP = 64u;

fn texelOf(invocation: Invocation) -> vec2u {
  let number = threadNumber(invocation, TEXELS_A_WORKGROUP);
  return vec2u(number % levels.coarse.size.x, number / levels.coarse.size.x);
}

fn placeOf(level: Level, texel: vec2u) -> u32 {
  return level.start + texel.y * level.size.x + texel.x;
}

@compute @workgroup_size(TEXELS_A_WORKGROUP)
fn copyDepths(invocation: Invocation) {
  let texel = texelOf(invocation);
  if (texel.y < levels.coarse.size.y) {
    pyramid[placeOf(levels.coarse, texel)] = textureLoad(closenesses, texel, 0).x;
  }
}

// At an odd size, the last texel has only one row or column under it.
@compute @workgroup_size(TEXELS_A_WORKGROUP)
fn halveDepths(invocation: Invocation) {
  let texel = texelOf(invocation);
  if (texel.y >= levels.coarse.size.y) {
    return;
  }
  var farthest = 0xffffffffu;
  for (var corner = 0u; corner < 4u; corner++) {
    let under = min(2u * texel + vec2u(corner % 2u, corner / 2u), levels.fine.size - 1u);
    farthest = min(farthest, pyramid[placeOf(levels.fine, under)]);
  }
  pyramid[placeOf(levels.coarse, texel)] = farthest;
}
