import { buildBvh, type BuiltBvh } from "../bvh/build.ts";
import { rootBounds } from "../bvh/bvh.ts";
import { castRay, checkRay } from "../bvh/cast.ts";
import { LeafWalk, NO_LEAF } from "../bvh/leaf_walk.ts";
import { InputError } from "../core/errors.ts";
import { geometryBounds } from "../geometry/bounds.ts";
import { type Bounds, isEmpty, storeBounds, transformBounds } from "../math/bounds.ts";
import {
  invertTransform,
  type Mat4,
  transformDirection,
  transformNormal,
  transformPoint,
} from "../math/transform.ts";
import { addScaled, normalize, scale, type Vec3 } from "../math/vec3.ts";
import type { Collider, CollisionScene } from "./collision_scene.ts";
import { raycastPrimitive } from "./raycast_primitives.ts";

/** A ray to cast into a scene. */
export interface RaycastQuery {
  /** Where it starts. */
  origin: Vec3;
  /** Any length but zero. */
  direction: Vec3;
  /** A hit at exactly this distance counts. Default: infinity. */
  maxDistance?: number;
  /** Hit the backs of triangles too. The normal is still that of the front. Default: false. */
  bothSides?: boolean;
}

/** Where a ray meets a scene. */
export interface RaycastHit {
  /** From the ray's origin, in scene units. */
  distance: number;
  /** The point that was hit. */
  position: Vec3;
  /** Of unit length. */
  normal: Vec3;
  /** The number of the object that was hit. */
  object: number;
  /** As in `Collider`. */
  part?: number;
  /** For a mesh, the face's number in the user's file. */
  face?: number;
}

/** Answers queries on a scene as it was when this was made. */
export class SceneQuery {
  readonly #colliders: Collider[];
  readonly #inverses: Mat4[];
  /** The colliders that the tree is over, and the planes, which no box can hold. */
  readonly #bounded: number[] = [];
  readonly #unbounded: number[] = [];
  readonly #tree: BuiltBvh;
  readonly #walk = new LeafWalk();

  /** Builds a tree over the colliders. Their meshes have their own already. */
  constructor({ colliders }: CollisionScene) {
    this.#colliders = colliders;
    this.#inverses = colliders.map(({ object, transform }) => {
      const inverse = invertTransform(transform);
      if (!inverse) {
        throw new InputError(`Object ${object}: its transform [${transform}] has no inverse`);
      }
      return inverse;
    });

    const boxes = new Float32Array(6 * colliders.length);
    colliders.map(quickBounds).forEach((bounds, index) => {
      if (!bounds) this.#unbounded.push(index);
      else if (!isEmpty(bounds)) storeBounds(boxes, this.#bounded.push(index) - 1, bounds);
    });
    this.#tree = buildBvh(boxes.subarray(0, 6 * this.#bounded.length), { leafSize: 1 });
  }

  /** The nearest hit. In a tie the lowest object wins, and then the lowest face. */
  raycast(query: RaycastQuery): RaycastHit | undefined {
    const { origin, maxDistance = Infinity, bothSides = false } = query;
    checkRay({ origin, direction: query.direction, far: maxDistance });
    const direction = normalize(query.direction);

    let best: RaycastHit | undefined;
    let bestIndex = Infinity, far = maxDistance;
    const tryCollider = (index: number): void => {
      const hit = this.#raycastCollider(index, { origin, direction, maxDistance: far, bothSides });
      if (!hit || (hit.distance === far && index > bestIndex)) return;
      [best, bestIndex, far] = [hit, index, hit.distance];
    };

    this.#unbounded.forEach(tryCollider);
    const { bvh, order } = this.#tree;
    const walk = this.#walk;
    walk.ray.origin.set(origin);
    walk.ray.direction.set(direction);
    walk.start(bvh, 0, far);
    for (let leaf; (leaf = walk.nextLeaf(far)) !== NO_LEAF;) {
      tryCollider(this.#bounded[order[bvh.links[2 * leaf]]]);
    }
    return best;
  }

  #raycastCollider(index: number, query: Required<RaycastQuery>): RaycastHit | undefined {
    const { geometry, transform, object, part } = this.#colliders[index];
    const origin = transformPoint(this.#inverses[index], query.origin);
    const direction = transformDirection(this.#inverses[index], query.direction);
    const inWorld = (distance: number, normal: Vec3, face?: number): RaycastHit => {
      const position = addScaled(query.origin, query.direction, distance);
      return { distance, position, normal: transformNormal(transform, normal), object, part, face };
    };

    if (geometry.type === "convexMesh" || geometry.type === "heightField") {
      throw new InputError(`Object ${object}: rays cannot be cast at a ${geometry.type}`);
    }
    if (geometry.type !== "triangleMesh") {
      const entry = raycastPrimitive(geometry, origin, direction);
      return entry && entry.distance <= query.maxDistance
        ? inWorld(entry.distance, entry.normal)
        : undefined;
    }
    const bothSides = query.bothSides || geometry.doubleSided;
    const hit = castRay(geometry.mesh, { origin, direction, far: query.maxDistance }, {
      bothSides,
    });
    return hit &&
      inWorld(
        hit.distance,
        scale(hit.normal, hit.backFace && geometry.doubleSided ? -1 : 1),
        hit.face,
      );
  }
}

/** A mesh's root box will do, and spares a pass over its vertices. */
function quickBounds({ geometry, transform }: Collider): Bounds | undefined {
  if (geometry.type !== "triangleMesh") return geometryBounds(geometry, transform);
  return transformBounds(transform, rootBounds(geometry.mesh.bvh));
}
