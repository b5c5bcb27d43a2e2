// Gives the nodes of many trees their boxes, and writes them out for trace.wgsl. It needs
// lbvh_shared.wgsl.
//
// WGSL cannot safely hand a box from one workgroup to another within a dispatch, which the usual
// climb from the leaves needs. But a node covers a run of leaves, so its box is a range query on a
// heap of boxes, in which entry i encloses entries 2i and 2i + 1, and the leaves start at `count`.

struct Target {
  // Where in `written` the first tree's root goes, and how far apart the trees are.
  root: u32,
  stride: u32,
  // What traversals add to a place in `written` to get its address.
  addressOffset: u32,
  // A tree's primitives, of this size each, follow its nodes in the order of their boxes.
  primitiveSize: u32,
  // 1 if all the trees have the first one's shape and order.
  sharesShape: u32,
}

struct RankBox {
  min: vec3i,
  max: vec3i,
}

@group(0) @binding(2) var<uniform> destination: Target;
// The first heap entry of the level, which has as many entries as that.
@group(0) @binding(3) var<uniform> level: u32;
@group(0) @binding(4) var<storage, read> order: array<u32>;
@group(0) @binding(5) var<storage, read> shapes: array<NodeShape>;
@group(0) @binding(6) var<storage, read_write> heaps: array<RankBox>;
@group(0) @binding(7) var<storage, read_write> written: array<vec4u>;

fn enclose(a: RankBox, b: RankBox) -> RankBox {
  return RankBox(min(a.min, b.min), max(a.max, b.max));
}

fn shapingTree(tree: u32) -> u32 {
  return select(tree, 0u, destination.sharesShape != 0u);
}

// Which of its tree's boxes is at a place in leaf order.
fn boxAtLeaf(tree: u32, leaf: u32) -> u32 {
  return order[shapingTree(tree) * forest.count + leaf] % forest.count;
}

@compute @workgroup_size(LANES)
fn gatherLeaves(invocation: Invocation) {
  let thread = threadOf(invocation, forest.count);
  if (thread.tree < forest.trees) {
    let box = boxes[thread.tree * forest.count + boxAtLeaf(thread.tree, thread.item)];
    let entry = (2u * thread.tree + 1u) * forest.count + thread.item;
    heaps[entry] = RankBox(ranksOf(box.min), ranksOf(box.max));
  }
}

@compute @workgroup_size(LANES)
fn fillLevel(invocation: Invocation) {
  let thread = threadOf(invocation, level);
  let heap = 2u * thread.tree * forest.count;
  let entry = level + thread.item;
  if (thread.tree < forest.trees && entry < forest.count) {
    heaps[heap + entry] = enclose(heaps[heap + 2u * entry], heaps[heap + 2u * entry + 1u]);
  }
}

fn boxOfRun(tree: u32, first: u32, last: u32) -> RankBox {
  let heap = 2u * tree * forest.count;
  var ends = forest.count + vec2u(first, last + 1u);
  var box = heaps[heap + ends.x];
  // Climbing, take in each end's entry if its parent would reach outside the run.
  for (; ends.x < ends.y; ends = vec2u(ends.x + 1u, ends.y) / 2u) {
    if (ends.x % 2u == 1u) {
      box = enclose(box, heaps[heap + ends.x]);
    }
    if (ends.y % 2u == 1u) {
      box = enclose(box, heaps[heap + ends.y - 1u]);
    }
  }
  return box;
}

@compute @workgroup_size(LANES)
fn writeNodes(invocation: Invocation) {
  let thread = threadOf(invocation, nodesPerTree());
  if (thread.tree >= forest.trees) {
    return;
  }
  let shape = shapes[shapingTree(thread.tree) * nodesPerTree() + thread.item];
  let box = boxOfRun(thread.tree, shape.first, shape.last);
  let isLeaf = shape.first == shape.last;
  let root = destination.root + thread.tree * destination.stride;
  let primitive = 2u * nodesPerTree() + destination.primitiveSize * boxAtLeaf(thread.tree, shape.first);
  let link = destination.addressOffset + root + select(2u * shape.leftChild, primitive, isLeaf);
  written[root + 2u * thread.item] = vec4u(bitcast<vec3u>(flipNegatives(box.min)), link);
  written[root + 2u * thread.item + 1u] = vec4u(bitcast<vec3u>(flipNegatives(box.max)), u32(isLeaf));
}
