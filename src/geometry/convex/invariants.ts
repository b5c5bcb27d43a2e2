import { heightAbove } from "../plane.ts";
import { type ConvexMesh, convexPolygons } from "./convex_mesh.ts";
import { polytopeProblem } from "./from_polygons.ts";
import { sizeOf, unflatten } from "./points.ts";
import { buildVertexMap } from "./support.ts";

/** Given polygons may be as far from flat as the default plane tolerance. */
const TOLERANCE_SHARE = 0.0007;

/** The first invariant that a cooked convex mesh breaks, if any. */
export function convexMeshProblem(mesh: ConvexMesh): string | undefined {
  const faces = convexPolygons(mesh);
  const vertices = unflatten(mesh.vertices);
  const solid = { vertices, polygons: faces.map(({ indices }) => [...indices]) };
  const problem = polytopeProblem(solid, TOLERANCE_SHARE);
  if (problem) return problem;

  const cutting = faces.findIndex((face) => vertices.some((v) => heightAbove(face, v) > 0));
  if (cutting >= 0) return `plane ${cutting} has a vertex above it`;
  const tolerance = TOLERANCE_SHARE * sizeOf(mesh.bounds);
  const adrift = faces.findIndex((face) =>
    face.indices.every((vertex) => heightAbove(face, vertices[vertex]) < -tolerance)
  );
  if (adrift >= 0) return `plane ${adrift} is not that of its polygon`;
  const isMapRight = JSON.stringify(mesh.vertexMap) === JSON.stringify(buildVertexMap(solid));
  return isMapRight ? undefined : "its vertex map does not match its polygons";
}
