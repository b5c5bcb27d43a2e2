import { GpuCaster } from "../bvh/gpu/caster.ts";
import type { InstanceBvh } from "../bvh/instance_bvh.ts";
import { PlainCaster } from "../bvh/plain_caster.ts";
import type { RayCaster } from "../bvh/rays.ts";
import { SimdCaster } from "../bvh/simd/caster.ts";
import { gpuTest } from "./gpu.ts";

type MakeCaster = (world: InstanceBvh) => RayCaster | Promise<RayCaster>;

/** The same test on each of the three traversals. */
export function testEachTraversal(
  name: string,
  test: (makeCaster: MakeCaster) => Promise<void>,
): void {
  Deno.test(`plain: ${name}`, () => test((world) => new PlainCaster(world)));
  Deno.test(`simd: ${name}`, () => test((world) => SimdCaster.create(world)));
  gpuTest(name, (gpu) => test((world) => new GpuCaster(world, gpu)));
}
