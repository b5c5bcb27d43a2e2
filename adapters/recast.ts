// Recast and Detour, through recast-navigation: the walkable surface, and paths on it.
//
//   kiln conform --impl "deno run -RWE adapters/recast.ts"

import { getNavMeshPositionsAndIndices, init, type NavMesh, NavMeshQuery } from "recast-navigation";
import { generateSoloNavMesh, generateTiledNavMesh } from "recast-navigation/generators";
import {
  answer,
  type Instance,
  readJson,
  readJsonLines,
  type Request,
  unsupported,
  write,
  writeJsonLines,
} from "./protocol.ts";

type Point = [number, number, number];

/** Those of docs/navmesh.md. */
const DEFAULTS = {
  cellSize: 0.2,
  cellHeight: 0.1,
  agentHeight: 1.8,
  agentRadius: 0.4,
  agentMaxClimb: 0.5,
  agentMaxSlope: 45,
  tileSize: 32,
  minRegionArea: undefined as number | undefined,
  links: [] as { from: Point; to: Point; oneWay?: boolean }[],
};

type Settings = typeof DEFAULTS;

interface PathQuery {
  op?: string;
  from: Point;
  to: Point;
}

const xyz = ([x, y, z]: Point) => ({ x, y, z });

function settingsOf(options: Partial<Settings>): Settings {
  const unknown = Object.keys(options).find((name) => !(name in DEFAULTS));
  return unknown ? unsupported(`no ${unknown} option`) : { ...DEFAULTS, ...options };
}

/** The package takes whole cells, and the side of a square region. */
function configOf(settings: Settings) {
  const { cellSize, cellHeight, minRegionArea } = settings, ROUNDING = 1e-3;
  return {
    cs: cellSize,
    ch: cellHeight,
    walkableSlopeAngle: settings.agentMaxSlope,
    walkableHeight: Math.ceil(settings.agentHeight / cellHeight - ROUNDING),
    walkableClimb: Math.floor(settings.agentMaxClimb / cellHeight + ROUNDING),
    walkableRadius: Math.ceil(settings.agentRadius / cellSize - ROUNDING),
    minRegionArea: minRegionArea === undefined ? 8 : Math.sqrt(minRegionArea) / cellSize,
    maxEdgeLen: 40,
    offMeshConnections: settings.links.map(({ from, to, oneWay }) => ({
      startPosition: xyz(from),
      endPosition: xyz(to),
      radius: settings.agentRadius,
      bidirectional: !oneWay,
    })),
  };
}

async function bake(settings: Settings): Promise<NavMesh> {
  const positions: number[] = [], indices: number[] = [];
  for (const instance of readJson<Instance[]>("triangles.json")) {
    const first = positions.length / 3;
    for (const index of instance.indices) indices.push(first + index);
    for (const value of instance.positions) positions.push(value);
  }
  await init();
  // A link reaches no further than the next tile, so a mesh with links is made of one.
  const config = configOf(settings);
  const result = settings.links.length > 0
    ? generateSoloNavMesh(positions, indices, config)
    : generateTiledNavMesh(positions, indices, { ...config, tileSize: settings.tileSize });
  if (!result.success) throw new Error(result.error);
  return result.navMesh;
}

function surfaceOf(mesh: NavMesh): string {
  const [positions, indices] = getNavMeshPositionsAndIndices(mesh), lines: string[] = [];
  for (let at = 0; at < positions.length; at += 3) {
    lines.push(`v ${positions.slice(at, at + 3).join(" ")}\n`);
  }
  for (let at = 0; at < indices.length; at += 3) {
    lines.push(`f ${indices.slice(at, at + 3).map((index) => index + 1).join(" ")}\n`);
  }
  return lines.join("");
}

/** The package's own computePath calls a partial path a success. */
function pathOf(query: NavMeshQuery, { from, to }: PathQuery, { agentHeight }: Settings): object {
  const halfExtents = xyz([agentHeight, agentHeight, agentHeight]);
  const [start, end] = [from, to].map((end) => query.findNearestPoly(xyz(end), { halfExtents }));
  if (!start.nearestRef || !end.nearestRef) return { complete: false, length: 0, points: [] };

  const ends = [start.nearestPoint, end.nearestPoint] as const;
  const { polys } = query.findPath(start.nearestRef, end.nearestRef, ...ends);
  const { straightPath, straightPathCount } = query.findStraightPath(...ends, polys);
  const points = Array.from({ length: straightPathCount }, (_, corner) => {
    return [0, 1, 2].map((axis) => straightPath.get(3 * corner + axis));
  });
  const length = points.slice(1).reduce(
    (sum, point, i) => sum + Math.hypot(...point.map((value, axis) => value - points[i][axis])),
    0,
  );
  return { complete: polys.get(polys.size - 1) === end.nearestRef, length, points };
}

function pathsOf(mesh: NavMesh, queries: PathQuery[], settings: Settings): object[] {
  const query = new NavMeshQuery(mesh);
  return queries.map((ends) => pathOf(query, ends, settings));
}

await answer({
  async nav({ options, outputs }: Request<Partial<Settings>>) {
    const settings = settingsOf(options), mesh = await bake(settings);
    if (outputs.includes("walkable.obj")) write("walkable.obj", surfaceOf(mesh));
    if (outputs.includes("paths.jsonl")) {
      writeJsonLines("paths.jsonl", pathsOf(mesh, readJsonLines("queries.jsonl"), settings));
    }
  },

  async query() {
    const queries = readJsonLines<PathQuery>("queries.jsonl");
    const other = queries.find(({ op }) => op !== "path");
    if (other) unsupported(`no ${other.op} query`);
    writeJsonLines("answers.jsonl", pathsOf(await bake(DEFAULTS), queries, DEFAULTS));
  },
});
