// The integer triangle-cell test of src/svo/voxelize/overlap.ts, which explains it. Needs wide.wgsl.

const CELL_STEPS = 64;
const HALF_SPACES = 11u;

struct WideVector {
  x: Wide,
  y: Wide,
  z: Wide,
}

// In steps. The normal's parts reach 2^32.
struct GridTriangle {
  a: vec3i,
  b: vec3i,
  c: vec3i,
  normal: WideVector,
}

struct HalfSpace {
  normal: WideVector,
  point: vec3i,
}

fn gridTriangle(a: vec3i, b: vec3i, c: vec3i) -> GridTriangle {
  let u = b - a;
  let v = c - a;
  let normal = WideVector(wideCross(u.yz, v.yz), wideCross(u.zx, v.zx), wideCross(u.xy, v.xy));
  return GridTriangle(a, b, c, normal);
}

fn wideCross(u: vec2i, v: vec2i) -> Wide {
  return wideAdd(wideMultiply(wide(u.x), v.y), wideMultiply(wide(u.y), -v.x));
}

fn signsOf(v: WideVector) -> vec3i {
  return vec3i(wideSign(v.x), wideSign(v.y), wideSign(v.z));
}

fn hasCollapsed(triangle: GridTriangle) -> bool {
  return all(signsOf(triangle.normal) == vec3i(0));
}

// 0 and 1 are the two sides of the plane. The rest are the inside of each edge along each axis.
fn halfSpaceOf(triangle: GridTriangle, index: u32) -> HalfSpace {
  let n = triangle.normal;
  if (index == 0u) {
    return HalfSpace(n, triangle.a);
  }
  if (index == 1u) {
    return HalfSpace(WideVector(wideNegate(n.x), wideNegate(n.y), wideNegate(n.z)), triangle.a);
  }

  var corners = array(triangle.a, triangle.b, triangle.c, triangle.a);
  let start = corners[(index - 2u) / 3u];
  let edge = corners[(index - 2u) / 3u + 1u] - start;
  let isViewAxis = vec3u(0u, 1u, 2u) == vec3u((index - 2u) % 3u);
  let view = select(vec3i(0), select(vec3i(1), vec3i(-1), signsOf(n) < vec3i(0)), isViewAxis);
  let inward = view.yzx * edge.zxy - view.zxy * edge.yzx;
  return HalfSpace(WideVector(wide(inward.x), wide(inward.y), wide(inward.z)), start);
}

// Whether the cube of `side` cells from `corner` up reaches into a half-space. A thin test shrinks
// it to the octahedron between the centres of its faces.
fn reachesInto(space: HalfSpace, corner: vec3i, side: i32, gridSide: i32, isThin: bool) -> bool {
  let n = space.normal;
  let size = WideVector(wideAbs(n.x), wideAbs(n.y), wideAbs(n.z));
  var radius = wideAdd(size.x, wideAdd(size.y, size.z));
  if (isThin) {
    radius = wideMax(size.x, wideMax(size.y, size.z));
  }

  let halfSide = side * CELL_STEPS / 2;
  let toCenter = corner * CELL_STEPS + halfSide - space.point;
  var reach = wideMultiply(radius, halfSide);
  reach = wideAdd(reach, wideMultiply(n.x, toCenter.x));
  reach = wideAdd(reach, wideMultiply(n.y, toCenter.y));
  reach = wideAdd(reach, wideMultiply(n.z, toCenter.z));
  if (wideSign(reach) != 0) {
    return wideSign(reach) > 0;
  }

  // It only touches. Its low faces are its own, and its high ones only at the end of the grid.
  let owns = (signsOf(n) <= vec3i(0)) | (corner + side == vec3i(gridSide));
  if (!isThin) {
    return all(owns);
  }
  let isTip = vec3(wideEqual(size.x, radius), wideEqual(size.y, radius), wideEqual(size.z, radius));
  return any(owns & isTip);
}
