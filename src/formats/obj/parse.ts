// Wavefront OBJ: the statements of one file.

import { ArrayBuilder } from "../../core/arrays.ts";
import type { Control } from "../../core/control.ts";
import { counted, InputError, quoted } from "../../core/errors.ts";
import { srgbToLinear } from "../../image/color.ts";
import { type CornerAttribute, meshFromPolygons, NO_VALUE } from "../../mesh/from_polygons.ts";
import type { Mesh, MeshGroup } from "../../mesh/mesh.ts";
import { Scanner } from "../scanner.ts";
import { toUtf8 } from "../text.ts";

export interface ParsedObj {
  mesh: Mesh;
  /** The text of each mtllib statement. */
  libraries: string[];
  /** What the mesh's material indices name. Faces before any usemtl have the name "". */
  materialNames: string[];
}

/** Statements that say nothing about triangles or their colour. */
const HARMLESS = new Set(
  "s l p vp mg lod bevel c_interp d_interp usemap maplib shadow_obj trace_obj".split(" "),
);

/** One of the file's lists (v, vt or vn), and the faces' references into it. */
class IndexedList {
  readonly values = new ArrayBuilder<Float32Array>(Float32Array);
  readonly indices = new ArrayBuilder<Uint32Array>(Uint32Array);
  readonly #noun: string;
  readonly #width: number;
  // A face may come before the vertices that it uses, so the highest is checked at the end.
  #highest = 0;
  #lineOfHighest = 0;

  constructor(noun: string, width: number) {
    this.#noun = noun;
    this.#width = width;
  }

  get count(): number {
    return this.values.length / this.#width;
  }

  /** Reads a reference, which counts from 1 or, if negative, back from the latest entry. */
  readIndex(scanner: Scanner): void {
    const written = scanner.integer("an index");
    if (written === 0 || -written > this.count) {
      throw scanner.error(
        `a face uses ${this.#noun} ${written}, but ${this.count} come before it, counted from 1`,
      );
    }
    if (written > this.#highest) {
      this.#highest = written;
      this.#lineOfHighest = scanner.line;
    }
    this.indices.push(written < 0 ? this.count + written : written - 1);
  }

  /** Why the references cannot be followed, if they cannot. */
  problem(name: string): string | undefined {
    if (this.#highest <= this.count) return undefined;
    return `${name}:${this.#lineOfHighest}: a face uses ${this.#noun} ${this.#highest} of only ${this.count}`;
  }

  /** The list as an attribute. Exporters that leave one out often still refer to it. */
  attribute(name: string, control: Control): CornerAttribute | undefined {
    const problem = this.problem(name);
    if (problem && this.count > 0) throw new InputError(problem);
    if (problem) control.onWarning?.(`${problem}; going on without them`);
    const indices = this.indices.finish();
    const isUsed = !problem && indices.some((index) => index !== NO_VALUE);
    return isUsed ? { values: this.values.finish(), indices } : undefined;
  }
}

class ObjParser {
  readonly #name: string;
  readonly #control: Control;
  readonly #scanner: Scanner;
  readonly #positions = new IndexedList("vertex", 3);
  readonly #uvs = new IndexedList("texture coordinate", 2);
  readonly #normals = new IndexedList("normal", 3);
  readonly #colors = new ArrayBuilder<Float32Array>(Float32Array);
  readonly #faceSizes = new ArrayBuilder<Uint32Array>(Uint32Array);
  readonly #faceMaterials = new ArrayBuilder<Uint16Array>(Uint16Array);
  readonly #materials = new Map<string, number>();
  readonly #libraries: string[] = [];
  readonly #groups: MeshGroup[] = [];
  /** The first complaint of each kind. */
  readonly #oddities = new Map<string, string>();
  #material = "";
  #triangles = 0;

  constructor(bytes: Uint8Array, name: string, control: Control) {
    this.#name = name;
    this.#control = control;
    this.#scanner = new Scanner(toUtf8(bytes), name, "wavefront");
  }

  parse(): ParsedObj {
    const scanner = this.#scanner;
    for (; scanner.nextStatement(); scanner.skipLine()) {
      const keyword = scanner.keyword();
      if (keyword === "v") this.#readVertex();
      else if (keyword === "f") this.#readFace();
      else if (keyword === "vt") this.#readUv();
      else if (keyword === "vn") this.#readNormal();
      else if (keyword === "usemtl") this.#material = scanner.rest();
      else if (keyword === "mtllib") this.#libraries.push(scanner.rest());
      else if (keyword === "g" || keyword === "o") this.#startGroup(scanner.rest());
      else this.#skipStatement(keyword);
    }
    const materialNames = this.#materials.size > 0 ? [...this.#materials.keys()] : [""];
    return { mesh: this.#finishMesh(), libraries: this.#libraries, materialNames };
  }

  /** "v x y z", then a weight, which only curves use, or a colour. */
  #readVertex(): void {
    const scanner = this.#scanner;
    this.#positions.values.push3(scanner.finite("x"), scanner.finite("y"), scanner.finite("z"));
    if (!scanner.hasWord()) return;
    const red = scanner.finite("a weight or a colour");
    if (!scanner.hasWord()) return;
    this.#padColors(this.#positions.count - 1);
    this.#colors.push3(red, scanner.finite("green"), scanner.finite("blue"));
  }

  #padColors(vertices: number): void {
    while (this.#colors.length < 3 * vertices) this.#colors.push(NaN);
  }

  // Exporters write NaN for the uvs and normals of degenerate faces, and those count as zero.
  #readUv(): void {
    const scanner = this.#scanner;
    this.#uvs.values.push(scanner.number("u") || 0);
    this.#uvs.values.push(1 - (scanner.hasWord() ? scanner.number("v") || 0 : 0));
  }

  #readNormal(): void {
    for (let axis = 0; axis < 3; axis++) {
      this.#normals.values.push(this.#scanner.number("a normal's component") || 0);
    }
  }

  /** Each corner is "v", "v/vt", "v//vn" or "v/vt/vn". */
  #readFace(): void {
    const scanner = this.#scanner;
    let size = 0;
    for (; scanner.hasWord(); size++) {
      this.#positions.readIndex(scanner);
      this.#readOptionalIndex(this.#uvs);
      this.#readOptionalIndex(this.#normals);
    }
    if (size < 3) this.#note("short face", `skipping a face of only ${counted(size, "corner")}`);
    this.#faceSizes.push(size);
    this.#faceMaterials.push(this.#materialIndex());
    this.#triangles += Math.max(0, size - 2);
  }

  #readOptionalIndex(list: IndexedList): void {
    const scanner = this.#scanner;
    if (scanner.accept("/") && !scanner.isAtWordEnd() && !scanner.isAt("/")) {
      list.readIndex(scanner);
    } else list.indices.push(NO_VALUE);
  }

  #materialIndex(): number {
    if (!this.#materials.has(this.#material)) {
      if (this.#materials.size > 0xffff) throw this.#scanner.error("over 65,536 materials");
      this.#materials.set(this.#material, this.#materials.size);
    }
    return this.#materials.get(this.#material)!;
  }

  #startGroup(name: string): void {
    if (this.#groups.at(-1)?.firstTriangle === this.#triangles) this.#groups.pop();
    this.#groups.push({ name, firstTriangle: this.#triangles });
  }

  #skipStatement(keyword: string): void {
    if (!HARMLESS.has(keyword)) this.#note("unknown", `unknown statement ${quoted(keyword)}`);
    this.#scanner.rest();
  }

  #note(kind: string, problem: string): void {
    if (!this.#oddities.has(kind)) this.#oddities.set(kind, `${this.#scanner.place}: ${problem}`);
  }

  #finishMesh(): Mesh {
    const name = this.#name;
    const problem = this.#positions.problem(name);
    if (problem) throw new InputError(problem);
    if (this.#positions.count === 0 && this.#oddities.has("unknown")) {
      throw new InputError(
        `${this.#oddities.get("unknown")}, and no vertex: this is not an OBJ file`,
      );
    }
    for (const oddity of this.#oddities.values()) this.#control.onWarning?.(oddity);

    const mesh = meshFromPolygons({
      positions: this.#positions.values.finish(),
      corners: this.#positions.indices.finish(),
      sizes: this.#faceSizes.finish(),
      colors: this.#finishColors(),
      uvs: this.#uvs.attribute(name, this.#control),
      normals: this.#normals.attribute(name, this.#control),
      materialIndices: this.#materials.size > 1 ? this.#faceMaterials.finish() : undefined,
    });
    const groups = this.#groups.filter((group) => group.firstTriangle < this.#triangles);
    return groups.length > 0 ? { ...mesh, groups } : mesh;
  }

  /** Colours are sRGB, from 0 to 1 or, if any is well above that, to 255. The default is white. */
  #finishColors(): Float32Array | undefined {
    if (this.#colors.length === 0) return undefined;
    this.#padColors(this.#positions.count);
    const colors = this.#colors.finish();
    const full = colors.some((value) => value >= 2) ? 255 : 1;
    return colors.map((value) => Number.isNaN(value) ? 1 : srgbToLinear(value / full));
  }
}

export function parseObj(bytes: Uint8Array, name: string, control: Control = {}): ParsedObj {
  return new ObjParser(bytes, name, control).parse();
}
