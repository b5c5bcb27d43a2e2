// Export to Detour: version 7 tiles, in the framing that RecastDemo and recast-navigation load.

import { ArrayBuilder, bytesOf } from "../core/arrays.ts";
import type { Control } from "../core/control.ts";
import { counted, InputError } from "../core/errors.ts";
import { type Bounds, boundsAt, EMPTY_BOUNDS, union } from "../math/bounds.ts";
import type { Vec3 } from "../math/vec3.ts";
import { nextCorner } from "./bake/delaunay.ts";
import { boxTree } from "./detour_tree.ts";
import type { LiveTile, Polygon } from "./query/polygon.ts";
import { edgeOnSide } from "./query/seams.ts";
import { TileMap } from "./query/tile_map.ts";
import { cornersOfPolygon, MAX_CORNERS, type NavMeshData, NONE, SEAM_STRIDE } from "./tile.ts";

const SET_MAGIC = 0x4d534554, SET_VERSION = 1, TILE_MAGIC = 0x444e4156, TILE_VERSION = 7;
const SEAM = 0x8000, WALKABLE_FLAG = 1, OFF_MESH_TYPE = 0x40;
/** A reference has 32 bits, of which the salt needs ten. */
const REFERENCE_BITS = 22;
/** The boxes of a tile's tree have 16 bits, and Detour rounds a query outward. */
const MAX_TREE_STEPS = 65_000;
/** Detour's eight sides, by the sign of z and then of x. 255 is the tile itself. */
const SIDE_TOWARD = [[5, 6, 7], [4, 255, 0], [3, 2, 1]];
const DETOUR_SIDES = [0, 6, 4, 2];

/** An off-mesh link, with both ends on the mesh. */
interface Connection {
  from: Vec3;
  to: Vec3;
  oneWay: boolean;
  area: number;
  home: LiveTile;
  far: LiveTile;
}

/**
 * The bytes of a Detour tile set. Detour has y up, so a z-up mesh stays turned. It cannot follow a
 * link past the next tile, so longer ones are left out, with a warning.
 */
export function exportDetour(
  data: NavMeshData,
  { onWarning }: Pick<Control, "onWarning"> = {},
): Uint8Array {
  const map = new TileMap(data), tiles = map.sortedTiles();
  const connections = connectionsOf(map);
  if (connections.length < data.links.length) {
    const lost = counted(data.links.length - connections.length, "link");
    onWarning?.(`Left out ${lost}: Detour needs both ends on the mesh, in tiles that touch`);
  }
  const bitsFor = (count: number) => 32 - Math.clz32(Math.max(2, count) - 1);
  const fullest = tiles.reduce((most, { polygons }) => Math.max(most, polygons.length), 0);
  const tileBits = bitsFor(tiles.length), polygonBits = bitsFor(fullest + connections.length);
  if (tileBits + polygonBits > REFERENCE_BITS) {
    throw new InputError(
      `Detour cannot number the polygons of ${counted(tiles.length, "tile")}; raise cellSize`,
    );
  }

  const file = new Writer();
  file.ints(SET_MAGIC, SET_VERSION, tiles.length);
  file.floats(0, 0, 0, map.tileWidth, map.tileWidth);
  file.ints(1 << tileBits, 1 << polygonBits);
  tiles.forEach((tile, slot) => {
    const bytes = encodeTile(tile, connections, map);
    // A salt of 0 would load, and then match no reference.
    file.ints(((1 << tileBits) | slot) << polygonBits, bytes.length);
    file.bytes(bytes);
  });
  return file.finish();
}

function connectionsOf(map: TileMap): Connection[] {
  return map.links.all().flatMap((link) => {
    const ends = map.endsOf(link), { oneWay = false, area = 0 } = link;
    if (!ends) return [];
    const [from, to] = ends.map(({ position }) => position);
    const [home, far] = ends.map(({ polygon }) => polygon.tile);
    const span = Math.max(Math.abs(far.data.x - home.data.x), Math.abs(far.data.z - home.data.z));
    return span <= 1 ? [{ from, to, oneWay, area, home, far }] : [];
  });
}

function encodeTile(tile: LiveTile, all: Connection[], map: TileMap): Uint8Array {
  const { settings } = map.header;
  const { data, polygons } = tile, { cellSize, cellHeight, tileSize } = settings;
  const own = all.filter(({ home }) => home === tile);
  const vertexCount = data.vertices.length / 3;
  // Each edge takes a slot, each portal over a seam one more, and each end of a link two.
  const linkSlots =
    polygons.reduce((sum, p) => sum + p.cornerCount + 2 * map.portalsOf(p).length, 0) +
    4 * all.filter(({ home, far }) => home === tile || far === tile).length;
  const { min, max }: Bounds = polygons.map(({ box }) => boundsAt(box, 0)).reduce(
    union,
    EMPTY_BOUNDS,
  );
  const worldX = (cells: number) => (data.x * tileSize + cells) * cellSize;
  const worldZ = (cells: number) => (data.z * tileSize + cells) * cellSize;
  const origin = [worldX(0), min[1], worldZ(0)];
  const stepsPerUnit = Math.min(1 / cellSize, MAX_TREE_STEPS / (max[1] - min[1]));
  const tree = boxTree(polygons.map(({ box }) => box), origin, stepsPerUnit);

  const out = new Writer();
  out.ints(TILE_MAGIC, TILE_VERSION, data.x, data.z, 0, 0);
  out.ints(polygons.length + own.length, vertexCount + 2 * own.length, linkSlots, polygons.length);
  out.ints(data.detailVertices.length / 3, data.detailTriangles.length / 3, tree.length);
  out.ints(own.length, polygons.length);
  out.floats(settings.agentHeight, settings.agentRadius, settings.agentMaxClimb);
  out.floats(...origin, worldX(tileSize), max[1], worldZ(tileSize), stepsPerUnit);

  for (let at = 0; at < data.vertices.length; at += 3) {
    const [x, y, z] = data.vertices.subarray(at);
    out.floats(worldX(x), y * cellHeight, worldZ(z));
  }
  for (const { from, to } of own) out.floats(...from, ...to);
  polygons.forEach(({ area }, index) => {
    const corners = cornersOfPolygon(data, index);
    writePolygon(out, corners, neighborsOf(tile, index, corners, tileSize), area);
  });
  own.forEach(({ area }, i) => {
    writePolygon(out, [vertexCount + 2 * i, vertexCount + 2 * i + 1], [], OFF_MESH_TYPE | area);
  });
  out.bytes(new Uint8Array(12 * linkSlots));
  writeDetail(out, polygons);
  for (const { box, index } of tree) {
    out.shorts(...box);
    out.ints(index);
  }
  own.forEach(({ from, to, oneWay, far }, i) => {
    out.floats(...from, ...to, Math.max(settings.agentRadius, cellSize));
    out.shorts(polygons.length + i);
    out.bytes([oneWay ? 0 : 1, SIDE_TOWARD[far.data.z - data.z + 1][far.data.x - data.x + 1]]);
    out.ints(i);
  });
  return out.finish();
}

/** For each edge: 0 for a wall, a polygon's number plus one, or the side of a seam. */
function neighborsOf(
  { data }: LiveTile,
  polygon: number,
  corners: number[],
  size: number,
): number[] {
  const neighbors = corners.map((_, edge) => {
    const neighbor = data.neighbors[MAX_CORNERS * polygon + edge];
    return neighbor === NONE ? 0 : neighbor + 1;
  });
  for (let at = 0; at < data.seams.length; at += SEAM_STRIDE) {
    const [side, , , , owner] = data.seams.subarray(at);
    if (owner !== polygon) continue;
    neighbors[edgeOnSide(data, polygon, corners.length, side, size)] = SEAM | DETOUR_SIDES[side];
  }
  return neighbors;
}

function writePolygon(out: Writer, corners: number[], neighbors: number[], area: number): void {
  const padded = (list: number[]) => Array.from({ length: MAX_CORNERS }, (_, i) => list[i] ?? 0);
  out.ints(0);
  out.shorts(...padded(corners), ...padded(neighbors), WALKABLE_FLAG);
  out.bytes([corners.length, area]);
}

function writeDetail(out: Writer, polygons: Polygon[]): void {
  let firstVertex = 0, firstTriangle = 0;
  for (const { points, cornerCount, triangles } of polygons) {
    const vertices = points.length / 3 - cornerCount;
    out.ints(firstVertex, firstTriangle);
    out.bytes([vertices, triangles.length / 3, 0, 0]);
    firstVertex += vertices;
    firstTriangle += triangles.length / 3;
  }
  for (const { points, cornerCount } of polygons) out.floats(...points.slice(3 * cornerCount));
  for (const { triangles } of polygons) {
    const edges = new Set(
      Array.from(triangles, (from, at) => `${from} ${triangles[nextCorner(at)]}`),
    );
    const isOutline = (at: number) => +!edges.has(`${triangles[nextCorner(at)]} ${triangles[at]}`);
    for (let at = 0; at < triangles.length; at += 3) {
      const flags = isOutline(at) | (isOutline(at + 1) << 2) | (isOutline(at + 2) << 4);
      out.bytes([...triangles.slice(at, at + 3), flags]);
    }
  }
}

/** Appends little-endian numbers. */
class Writer {
  readonly #bytes = new ArrayBuilder(Uint8Array);

  bytes(values: Iterable<number>): void {
    for (const value of values) this.#bytes.push(value);
  }

  shorts(...values: number[]): void {
    this.bytes(bytesOf(new Uint16Array(values)));
  }

  ints(...values: number[]): void {
    this.bytes(bytesOf(new Int32Array(values)));
  }

  floats(...values: number[]): void {
    this.bytes(bytesOf(new Float32Array(values)));
  }

  finish(): Uint8Array {
    return this.#bytes.finish();
  }
}
