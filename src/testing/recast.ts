// Real Recast and Detour, from the package recast-navigation, as a peer.

import { importNavMesh, init, type NavMesh, NavMeshQuery } from "recast-navigation";
import { generateTiledNavMesh } from "recast-navigation/generators";
import { distance, type Vec3, vec3At } from "../math/vec3.ts";
import type { Triangles } from "../mesh/mesh.ts";
import { turnAt } from "../navmesh/plan.ts";

await init();

/** `DEMO_SETTINGS`, in the cells that this package takes. */
const DEMO_CONFIG = {
  cs: 0.3,
  ch: 0.2,
  walkableSlopeAngle: 45,
  walkableHeight: 10,
  walkableClimb: 4,
  walkableRadius: 2,
  maxEdgeLen: 40,
  maxSimplificationError: 1.3,
  minRegionArea: 8,
  mergeRegionArea: 20,
  maxVertsPerPoly: 6,
  detailSampleDist: 6,
  detailSampleMaxError: 1,
  tileSize: 32,
};

const SNAP = { halfExtents: { x: 0.5, y: 1, z: 0.5 } };
const xyz = ([x, y, z]: Vec3) => ({ x, y, z });

export class Detour implements Disposable {
  #query?: NavMeshQuery;

  private constructor(private readonly mesh: NavMesh) {}

  static bake({ positions, indices }: Triangles): Detour {
    const result = generateTiledNavMesh(positions, indices, DEMO_CONFIG);
    if (!result.success) throw new Error(result.error);
    return new Detour(result.navMesh);
  }

  static load(bytes: Uint8Array): Detour {
    return new Detour(importNavMesh(bytes).navMesh);
  }

  get query(): NavMeshQuery {
    return this.#query ??= new NavMeshQuery(this.mesh, { maxNodes: 16384 });
  }

  /** In plan. */
  walkableArea(): number {
    let area = 0;
    for (let slot = 0; slot < this.mesh.getMaxTiles(); slot++) {
      const tile = this.mesh.getTile(slot);
      for (let index = 0; index < (tile.header()?.polyCount() ?? 0); index++) {
        const polygon = tile.polys(index), count = polygon.vertCount();
        const points = Array.from({ length: 3 * count }, (_, at) => {
          return tile.verts(3 * polygon.verts(Math.floor(at / 3)) + at % 3);
        });
        for (let corner = 2; corner < count; corner++) {
          area += turnAt(points, 0, corner - 1, corner) / 2;
        }
      }
    }
    return area;
  }

  /** Undefined if an end is off the mesh. The package's own computePath calls any path a success. */
  path(from: Vec3, to: Vec3): { complete: boolean; length: number } | undefined {
    const { query } = this;
    const start = query.findNearestPoly(xyz(from), SNAP),
      end = query.findNearestPoly(xyz(to), SNAP);
    if (!start.nearestRef || !end.nearestRef) return undefined;
    const { polys } = query.findPath(
      start.nearestRef,
      end.nearestRef,
      start.nearestPoint,
      end.nearestPoint,
    );
    const complete = polys.get(polys.size - 1) === end.nearestRef;
    const line = query.findStraightPath(start.nearestPoint, end.nearestPoint, polys);
    const points = line.straightPath.getHeapView();
    let length = 0;
    for (let i = 1; i < line.straightPathCount; i++) {
      length += distance(vec3At(points, i - 1), vec3At(points, i));
    }
    for (const array of [polys, line.straightPath, line.straightPathFlags, line.straightPathRefs]) {
      array.destroy();
    }
    return { complete, length };
  }

  [Symbol.dispose](): void {
    this.#query?.destroy();
    this.mesh.destroy();
  }
}
