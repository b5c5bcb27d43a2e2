// Where PhysX 5.6.1 fails a golden case, each as a few lines with none of Kiln's code.
//
//   deno run -RE adapters/faults/physx.ts

import {
  cookField,
  cookingParams,
  describeMesh,
  hitFlags,
  px,
  toTransform,
  toVector,
} from "../physx/module.ts";
import { report } from "./report.ts";

const query = px.PxGeometryQuery.prototype, atOrigin = toTransform({}), down = toVector([0, -1, 0]);
const cookMesh = (positions: number[], indices: number[]) =>
  px.CreateTriangleMesh(cookingParams, describeMesh({ positions, indices }));
const TRIANGLE = [-1, 0, -1, 0, 0, 1, 1, 0, -1];

{
  const mesh = cookMesh(TRIANGLE, [0, 1, 2, 1, 2, 0]);
  report("collision-cleaning", "triangles left of one given from two corners", {
    right: 1,
    found: mesh.getNbTriangles(),
  });
}

{
  const twice = new px.PxMeshScale(toVector([2, 2, 2]), new px.PxQuat(0, 0, 0, 1));
  const mesh = new px.PxTriangleMeshGeometry(cookMesh(TRIANGLE, [0, 1, 2]), twice);
  report("query-distance-mesh", "distance from 3 above a triangle at a scale of 2", {
    right: 3,
    found: Math.sqrt(query.pointDistance(toVector([0, 3, 0]), mesh, atOrigin)),
  });
}

{
  const flat = cookField({ rows: 2, columns: 2, samples: new Int16Array(8) });
  const field = new px.PxHeightFieldGeometry(flat, new px.PxMeshGeometryFlags(0), 1, 1, 1);
  const origin = toVector([1, 1, 0.5]), hit = new px.PxRaycastHit();
  report("query-raycast-height-field", "hits of a vertical ray on a field's last row", {
    right: 1,
    found: query.raycast(origin, down, field, atOrigin, 9, hitFlags(), 1, hit),
  });
}

{
  // A roof whose ridge runs along z at a height of 1, and a box whose lowest edge runs along x.
  const positions = [-1, 0, -1, -1, 0, 1, 0, 1, -1, 0, 1, 1, 1, 0, -1, 1, 0, 1];
  const roof = new px.PxTriangleMeshGeometry(
    cookMesh(positions, [0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5]),
  );
  const rotation = [Math.sin(Math.PI / 8), 0, 0, Math.cos(Math.PI / 8)];
  const box = new px.PxBoxGeometry(0.5, 0.5, 0.5), hit = new px.PxSweepHit();
  query.sweep(
    down,
    9,
    box,
    toTransform({ position: [0.1, 5, 0.25], rotation }),
    roof,
    atOrigin,
    hit,
  );
  report("query-sweep-polytopes", "fall of a box's edge onto a mesh's ridge", {
    right: 4 - Math.SQRT1_2,
    found: hit.distance,
  });
}

{
  // PhysX's own rule for a sweep that starts in overlap is a normal against the motion.
  const ball = new px.PxSphereGeometry(1), hit = new px.PxSweepHit();
  query.sweep(down, 9, ball, toTransform({ position: [0.75, 1, 0] }), ball, atOrigin, hit);
  report("query-sweep-overlapping", "normal's y for a sphere swept down from inside a sphere", {
    right: 1,
    found: hit.normal.y,
  });
}
