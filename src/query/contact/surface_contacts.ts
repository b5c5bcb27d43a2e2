// Contacts with triangles, such that nothing catches on an inner edge. Faces make their contacts
// first, and an edge or a vertex makes one only if no triangle that has it came before: Terdiman,
// "Contact Generation for Meshes", 2015. An inactive edge never gives its own normal.

import { dot, length, subtract, type Vec3 } from "../../math/vec3.ts";
import type { Touch } from "../body.ts";
import { type Solid, toleranceOf } from "../convex/solid.ts";
import type { SurfaceBody } from "../surface/surface_body.ts";
import { clippedPoints, pointsBetween } from "./manifold.ts";
import type { ContactManifold, ContactPoint } from "./types.ts";

/** A normal within this angle, in radians, of a right angle to an edge comes from all of that edge. */
const SQUARE_ANGLE = 1e-6;

/** `core` stands in for the solid in finding normals. */
export function surfaceContacts(
  solid: Solid,
  core: Solid,
  surface: SurfaceBody,
  reach: number,
): ContactManifold[] {
  const isInFront = ({ front, piece }: Touch) =>
    length(front!) > 0 && dot(front!, subtract(solid.center, piece!.center)) >= -toleranceOf(solid);
  const candidates = surface.touches(core, reach).filter(isInFront).map((touch) => {
    const { vertices, activeEdges } = surface.triangleAt(touch.feature.triangle!);
    return { touch, vertices, activeEdges, touched: touchedCorners(vertices, touch.normal) };
  });
  const rank = ({ touched }: { touched: number[] }) => touched.length === 3 ? 0 : 1;
  candidates.sort((a, b) => rank(a) - rank(b) || a.touch.separation - b.touch.separation);

  const used = new Set<string>();
  return candidates.map(({ touch, vertices, activeEdges, touched }): ContactManifold => {
    const nameOf = (corners: number[]) => corners.map((i) => vertices[i].join()).sort().join(" ");
    const isSpent = used.has(nameOf(touched));
    for (let i = 0; i < 3; i++) used.add(nameOf([i])).add(nameOf([i, (i + 1) % 3]));

    const front = touch.front!, piece = touch.piece!;
    const manifold = (normal: Vec3, points: ContactPoint[]) => {
      return { normal, points: points.map((point) => ({ ...point, ...touch.feature })) };
    };
    const isForward = dot(touch.normal, front) > -SQUARE_ANGLE;
    const hasOwnNormal = touched.length === 3 || (!isSpent && isActive(touched, activeEdges));
    if (isForward && hasOwnNormal) {
      return manifold(touch.normal, pointsBetween(solid, piece, touch, reach));
    }

    // The face may still bear a part of the solid. Beside a ridge, that is the other face's job.
    const isRidge = isActive(touched, activeEdges);
    const borne = isRidge ? [] : clippedPoints(solid, piece, front, reach);
    if (borne.length > 0 || isSpent) return manifold(front, borne);
    // Over a ridge too flat to be active, the solid can be above neither face.
    return manifold(front, [{ position: touch.position, separation: touch.separation }]);
  });
}

/** The corners that are farthest along the normal: of a vertex, an edge or the whole face. */
function touchedCorners(vertices: Vec3[], normal: Vec3): number[] {
  return [0, 1, 2].filter((i) =>
    vertices.every((other) => {
      const edge = subtract(other, vertices[i]);
      return dot(edge, normal) <= SQUARE_ANGLE * length(edge);
    })
  );
}

/** Whether a touched edge is active, or a touched vertex has an active edge. */
function isActive(touched: number[], activeEdges: boolean[]): boolean {
  return activeEdges.some((active, edge) =>
    active && touched.every((corner) => corner === edge || corner === (edge + 1) % 3)
  );
}
