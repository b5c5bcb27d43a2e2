// Batch.dispatch folds a long row of workgroups into several rows. These unfold it again.

// Take this as the entry point's parameter.
struct Invocation {
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
  @builtin(local_invocation_index) lane: u32,
}

fn workgroupNumber(invocation: Invocation) -> u32 {
  return invocation.workgroup.y * invocation.workgroups.x + invocation.workgroup.x;
}

fn threadNumber(invocation: Invocation, workgroupSize: u32) -> u32 {
  return workgroupNumber(invocation) * workgroupSize + invocation.lane;
}
