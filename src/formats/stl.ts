// STL. Its facet normals are often wrong, so only the winding is used.

import { ArrayBuilder, sequence } from "../core/arrays.ts";
import { counted, InputError, quoted } from "../core/errors.ts";
import { checkPositions, type Mesh, type MeshGroup } from "../mesh/mesh.ts";
import { Scanner } from "./scanner.ts";
import { toUtf8 } from "./text.ts";

const COUNT_OFFSET = 80;
const HEADER_BYTES = 84;
const FACET_BYTES = 50;
const NORMAL_BYTES = 12;

/** An ASCII or binary STL file. Each facet has three vertices of its own. */
export function parseStl(bytes: Uint8Array, name: string): Mesh {
  // Many binary files start with "solid" too, so the size is asked first.
  const isWholeBinary = bytes.length === binarySizeOf(bytes);
  const text = isWholeBinary ? undefined : toUtf8(bytes);
  return text && looksLikeAscii(text) ? parseAscii(text, name) : parseBinary(bytes, name);
}

/** The size that the file would have if it were binary. */
function binarySizeOf(bytes: Uint8Array): number {
  if (bytes.length < HEADER_BYTES) return HEADER_BYTES;
  const facets = new DataView(bytes.buffer, bytes.byteOffset).getUint32(COUNT_OFFSET, true);
  return HEADER_BYTES + FACET_BYTES * facets;
}

/** A binary file's facet count has a zero byte, unless it has 16 million facets. */
function looksLikeAscii(text: Uint8Array): boolean {
  const start = String.fromCharCode(...text.subarray(0, HEADER_BYTES + FACET_BYTES));
  return /^\s*(solid|facet)/i.test(start) && !start.includes("\0");
}

function parseBinary(bytes: Uint8Array, name: string): Mesh {
  const size = binarySizeOf(bytes);
  const facets = (size - HEADER_BYTES) / FACET_BYTES;
  // A few spare bytes are padding. A spare facet means that the count is wrong.
  if (bytes.length < size || bytes.length >= size + FACET_BYTES) {
    throw new InputError(
      `${name}: byte ${COUNT_OFFSET}: as a binary STL of ${
        counted(facets, "facet")
      } it would have ` +
        `${counted(size, "byte")}, but it has ${bytes.length.toLocaleString("en-US")}; ` +
        "it is truncated, or not an STL file",
    );
  }

  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const positions = new Float32Array(9 * facets);
  for (let facet = 0; facet < facets; facet++) {
    const corners = HEADER_BYTES + FACET_BYTES * facet + NORMAL_BYTES;
    for (let k = 0; k < 9; k++) positions[9 * facet + k] = view.getFloat32(corners + 4 * k, true);
  }
  checkPositions(positions, name);
  return { positions, indices: sequence(3 * facets) };
}

const STRUCTURE = new Set(["outer", "endloop", "endsolid", "end", "color"]);

function parseAscii(text: Uint8Array, name: string): Mesh {
  const scanner = new Scanner(text, name);
  const positions = new ArrayBuilder<Float32Array>(Float32Array);
  const groups: MeshGroup[] = [];
  /** Where the open facet's coordinates start. */
  let facetStart: number | undefined;

  let keyword = "";
  for (; scanner.nextStatement(); scanner.skipLine()) {
    keyword = scanner.keyword();
    const isInFacet = facetStart !== undefined;
    if (keyword === "vertex" && isInFacet) {
      positions.push3(scanner.finite("x"), scanner.finite("y"), scanner.finite("z"));
    } else if (keyword === "facet" && !isInFacet) {
      facetStart = positions.length;
    } else if (keyword === "endfacet" && isInFacet) {
      const corners = (positions.length - facetStart!) / 3;
      if (corners !== 3) throw scanner.error(`a facet has ${counted(corners, "corner")}, not 3`);
      facetStart = undefined;
    } else if (keyword.startsWith("solid") && !isInFacet) {
      groups.push({ name: scanner.rest(), firstTriangle: positions.length / 9 });
    } else if (!STRUCTURE.has(keyword)) {
      throw scanner.error(`did not expect ${quoted(keyword)} here`);
    }
  }
  if (facetStart !== undefined) throw scanner.error("the file ends inside a facet");
  if (keyword !== "endsolid" && keyword !== "end") {
    throw scanner.error('the file ends before "endsolid"; it is truncated');
  }
  return { positions: positions.finish(), indices: sequence(positions.length / 3), groups };
}
