// The traversal of src/lod/select/traverse.ts, breadth first: one dispatch for each depth.

struct Node {
  low: vec3f,
  // Its first child or, in a leaf, where its clusters start in leafClusters.
  first: u32,
  high: vec3f,
  count: u32,
  parentSphere: vec4f,
  parentError: f32,
  isLeaf: u32,
}

struct Group {
  sphere: vec4f,
  error: f32,
}

@group(0) @binding(8) var<storage, read> nodes: array<Node>;
@group(0) @binding(9) var<storage, read> leafClusters: array<u32>;
@group(0) @binding(10) var<storage, read> groups: array<Group>;

const CLUSTER_GROUP_MAX_SIZE = 32u;

// Of the nodes that pass, adds the children to `passed` and the leaves to `others`.
@compute @workgroup_size(ENTRIES_A_WORKGROUP)
fn visitNodes(invocation: Invocation) {
  let slot = threadNumber(invocation, ENTRIES_A_WORKGROUP);
  if (slot >= inputLength()) {
    return;
  }
  let entry = input.entries[slot];
  let node = nodes[entry.index];
  let placement = placements[entry.object];
  atomicAdd(&counts.nodesVisited, 1u);
  let isNeeded = errorShows(placement, node.parentError, node.parentSphere, NODE_MARGIN);
  if (!isNeeded || isOutside(placement, node.low, node.high)) {
    return;
  }
  if (node.isLeaf != 0u) {
    addToOthers(entry);
    return;
  }
  for (var child = node.first; child < node.first + node.count; child++) {
    addToPassed(Entry(entry.object, child, 0.0));
  }
}

// A group is tested for its own clusters and for those that it made. The answers must agree to the
// last bit, or both would be drawn, or neither: so there is one call, in a loop.
fn isInCut(placement: Placement, cluster: Cluster) -> bool {
  var shows = vec2(false);
  let tested = vec2u(cluster.group, u32(cluster.source));
  for (var i = 0; i < select(2, 1, cluster.source < 0); i++) {
    let group = groups[tested[i]];
    shows[i] = errorShows(placement, group.error, group.sphere, 1.0);
  }
  return shows.x && !shows.y;
}

// A workgroup takes a leaf, and each thread one of its clusters.
@compute @workgroup_size(CLUSTER_GROUP_MAX_SIZE)
fn selectClusters(invocation: Invocation) {
  let slot = workgroupNumber(invocation);
  if (slot >= inputLength()) {
    return;
  }
  let entry = input.entries[slot];
  let leaf = nodes[entry.index];
  if (invocation.lane >= leaf.count) {
    return;
  }
  let index = leafClusters[leaf.first + invocation.lane];
  let cluster = clusters[index];
  let placement = placements[entry.object];
  atomicAdd(&counts.clustersTested, 1u);
  if (!isInCut(placement, cluster)) {
    atomicAdd(&counts.culledByError, 1u);
  } else if (isOutside(placement, cluster.low, cluster.high)) {
    atomicAdd(&counts.culledByFrustum, 1u);
  } else if (facesAway(placement, cluster)) {
    atomicAdd(&counts.culledByCone, 1u);
  } else {
    addToPassed(Entry(entry.object, index, nearestDepth(placement, cluster)));
  }
}
