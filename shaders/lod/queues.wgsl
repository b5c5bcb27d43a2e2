// Filling queues, and turning their lengths into the arguments of indirect dispatches and draws.

struct OpenQueue {
  count: atomic<u32>,
  entries: array<Entry>,
}

struct Counts {
  // If this is over frame.queueLength, the frame is incomplete.
  longestQueue: atomic<u32>,
  nodesVisited: atomic<u32>,
  clustersTested: atomic<u32>,
  culledByError: atomic<u32>,
  culledByFrustum: atomic<u32>,
  culledByCone: atomic<u32>,
  trianglesDrawn: atomic<u32>,
}

@group(0) @binding(4) var<storage, read_write> passed: OpenQueue;
@group(0) @binding(5) var<storage, read_write> others: OpenQueue;
@group(0) @binding(6) var<storage, read_write> counts: Counts;
@group(0) @binding(7) var<storage, read_write> command: vec4u;

const ENTRIES_A_WORKGROUP = 64u;

fn inputLength() -> u32 {
  return min(input.count, frame.queueLength);
}

fn addToPassed(entry: Entry) {
  let slot = atomicAdd(&passed.count, 1u);
  if (slot < frame.queueLength) {
    passed.entries[slot] = entry;
  }
}

fn addToOthers(entry: Entry) {
  let slot = atomicAdd(&others.count, 1u);
  if (slot < frame.queueLength) {
    others.entries[slot] = entry;
  }
}

// One axis of a dispatch is limited, and past the limit nothing runs at all.
fn planDispatch(workgroups: u32) {
  atomicMax(&counts.longestQueue, input.count);
  let rows = max(1u, (workgroups + frame.mostWorkgroups - 1u) / frame.mostWorkgroups);
  command = vec4u((workgroups + rows - 1u) / rows, rows, 1u, 0u);
  if (rows > frame.mostWorkgroups) {
    // No queue can be made this long, so the frame ends in an error.
    atomicMax(&counts.longestQueue, 0xffffffffu);
  }
}

// A thread for each entry.
@compute @workgroup_size(1)
fn planEntries() {
  planDispatch((inputLength() + ENTRIES_A_WORKGROUP - 1u) / ENTRIES_A_WORKGROUP);
}

// A workgroup for each entry.
@compute @workgroup_size(1)
fn planLeaves() {
  planDispatch(inputLength());
}

// An instance for each entry, with the corners of a full cluster.
@compute @workgroup_size(1)
fn planDraw() {
  atomicMax(&counts.longestQueue, input.count);
  command = vec4u(3u * frame.clusterSize, inputLength(), 0u, 0u);
}
