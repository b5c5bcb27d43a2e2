// The search for one ray's hit. WebAssembly globals belong to a thread even when memory is shared.

/** The best hit so far. Until there is one, its distance is the ray's far end. */
export namespace best {
  export let distance: f32 = 0;
  /** -1 for none, which as an unsigned number loses every tie. */
  export let instance: u32 = 0;
  export let face: u32 = 0;
  export let u: f32 = 0;
  export let v: f32 = 0;
  export let backFace: bool = false;
}

/** Where the search starts. At exactly this distance, only later instances and faces count. */
export namespace start {
  export let distance: f32 = 0;
  export let instance: i32 = 0;
  export let face: i32 = 0;
}

export const NOTHING: u32 = 0xffffffff;

/** Whether a hit comes after the start and before the best: by distance, instance, then face. */
export function improves(distance: f32, instance: i32, face: i32): bool {
  const isAfterStart = distance > start.distance || (distance == start.distance &&
    (instance > start.instance || (instance == start.instance && face > start.face)));
  const isBeforeBest = distance < best.distance || (distance == best.distance &&
    (<u32> instance < best.instance || (<u32> instance == best.instance && <u32> face < best.face)));
  return isAfterStart && isBeforeBest;
}
