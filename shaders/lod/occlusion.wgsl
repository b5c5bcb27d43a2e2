// Tests clusters against a depth pyramid, as src/lod/draw/pyramid.ts does.

@group(0) @binding(8) var<storage, read> pyramid: array<u32>;

const MOST_TEXELS = 4u;
// In pixels: more than the rasterizer moves a vertex when it snaps it.
const SNAP_MARGIN = 0.125;

// The least closeness in a rectangle of pixels, or less.
fn farthestIn(firstPixel: vec2u, lastPixel: vec2u) -> u32 {
  var first = firstPixel;
  var last = lastPixel;
  var size = frame.size;
  var start = 0u;
  while (any(last - first >= vec2u(MOST_TEXELS))) {
    start += size.x * size.y;
    size = (size + 1u) / 2u;
    first /= 2u;
    last /= 2u;
  }
  var farthest = 0xffffffffu;
  for (var y = first.y; y <= last.y; y++) {
    for (var x = first.x; x <= last.x; x++) {
      farthest = min(farthest, pyramid[start + y * size.x + x]);
    }
  }
  return farthest;
}

fn isHidden(placement: Placement, cluster: Cluster, drawnNearest: f32) -> bool {
  // No fragment is nearer than drawnNearest, whatever the rounding: see draw.wgsl.
  let nearest = min(nearestDepth(placement, cluster), drawnNearest);
  if (nearest <= frame.near) {
    return false;
  }
  let size = vec2f(frame.size);
  var low = vec2f(3e38);
  var high = vec2f(-3e38);
  for (var corner = 0u; corner < 8u; corner++) {
    let isHigh = (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u(0u);
    let point = projected(vec4f(select(cluster.low, cluster.high, isHigh), 1.0) * placement.toView);
    if (point.z <= 0.0) {
      return false;
    }
    let pixel = 0.5 * size + vec2f(point.x, -point.y) / point.z;
    low = min(low, pixel - SNAP_MARGIN);
    high = max(high, pixel + SNAP_MARGIN);
  }
  let first = vec2u(clamp(low, vec2f(0.0), size - 1.0));
  let last = vec2u(clamp(high, vec2f(0.0), size - 1.0));
  return closenessOf(nearest) < farthestIn(first, last);
}

// Adds the clusters that may show to `passed`, and the hidden ones to `others`.
@compute @workgroup_size(ENTRIES_A_WORKGROUP)
fn testOcclusion(invocation: Invocation) {
  let slot = threadNumber(invocation, ENTRIES_A_WORKGROUP);
  if (slot >= inputLength()) {
    return;
  }
  let entry = input.entries[slot];
  let cluster = clusters[entry.index];
  if (isHidden(placements[entry.object], cluster, entry.nearest)) {
    addToOthers(entry);
  } else {
    addToPassed(entry);
    atomicAdd(&counts.trianglesDrawn, cluster.triangleCount);
  }
}
