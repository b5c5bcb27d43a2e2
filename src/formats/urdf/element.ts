// XML elements that know their file and line, so that each error can name them.

import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { quat } from "gl-matrix";
import { InputError, messageOf, quoted } from "../../core/errors.ts";
import type { Quat } from "../../math/transform.ts";
import { rotationAbout } from "../../math/trig.ts";
import { type Vec3, vec3At } from "../../math/vec3.ts";

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** No robot is larger, and products of such numbers still fit a float32. */
const LARGEST = 1e9;

export class UrdfElement {
  readonly #xml: XmlElement;
  readonly #file: { path: string; text: string };

  constructor(xml: XmlElement, file: { path: string; text: string }) {
    this.#xml = xml;
    this.#file = file;
  }

  static parse(text: string, path: string): UrdfElement {
    // Many files have blank lines or a licence before their declaration, which strict XML forbids.
    text = text.replace(/<\?xml\s[^>]*\?>/, (declaration) => declaration.replace(/[^\n]/g, " "));
    try {
      return new UrdfElement(parseXml(text, { includeOffsets: true }).root!, { path, text });
    } catch (error) {
      const line = error instanceof XmlError ? `:${error.line}` : "";
      const cause = messageOf(error).replace(/ \(line \d+.*/, "");
      throw new InputError(`${path}${line}: not valid XML: ${cause}`);
    }
  }

  get tag(): string {
    return this.#xml.name;
  }

  /** The file, the line and the tag. */
  get place(): string {
    const { path, text } = this.#file;
    return `${path}:${text.slice(0, this.#xml.start).split("\n").length}: <${this.tag}>`;
  }

  error(problem: string): InputError {
    return new InputError(`${this.place}: ${problem}`);
  }

  /** The elements directly inside it: those with this tag, or all. */
  children(tag?: string): UrdfElement[] {
    return this.#xml.children.filter((child) => child instanceof XmlElement)
      .filter(({ name }) => tag === undefined || name === tag)
      .map((child) => new UrdfElement(child, this.#file));
  }

  child(tag: string): UrdfElement | undefined {
    return this.children(tag)[0];
  }

  requiredChild(tag: string): UrdfElement {
    const child = this.child(tag);
    if (!child) throw this.error(`has no <${tag}>`);
    return child;
  }

  /** An attribute, which must be there unless it has a `fallback`. */
  text(attribute: string, fallback?: string): string {
    const value = this.#xml.attributes[attribute] ?? fallback;
    if (value === undefined) throw this.error(`has no ${attribute}`);
    if (value.includes("${")) throw this.error("is a xacro template; run xacro on the file first");
    return value;
  }

  numbers(attribute: string, count: number, fallback?: string): number[] {
    const text = this.text(attribute, fallback), words = text.trim().split(/\s+/);
    if (words.length === count && words.every((word) => DECIMAL.test(word))) {
      return words.map(Number);
    }
    const expected = count === 1 ? "a number" : `${count} numbers`;
    throw this.error(`${attribute}: expected ${expected}, but is ${quoted(text)}`);
  }

  /** Numbers that say where something is or how large. */
  measures(attribute: string, count: number, fallback?: string): number[] {
    const values = this.numbers(attribute, count, fallback);
    if (values.every((value) => Math.abs(value) <= LARGEST)) return values;
    throw this.error(`${attribute}: must be within ±1e9, but is ${quoted(this.text(attribute))}`);
  }

  vector(attribute: string, fallback?: string): Vec3 {
    return vec3At(this.measures(attribute, 3, fallback), 0);
  }

  /** Its <origin>. Roll, pitch and yaw turn about the parent's x, y and z, in that order. */
  origin(): { position: Vec3; rotation: Quat } {
    const origin = this.child("origin");
    const [roll, pitch, yaw] = origin?.vector("rpy", "0 0 0") ?? [0, 0, 0];
    const turn = (axis: Vec3, radians: number) => rotationAbout(axis, radians * 180 / Math.PI);
    const rotation: [number, number, number, number] = [0, 0, 0, 1];
    quat.multiply(rotation, turn([0, 0, 1], yaw), turn([0, 1, 0], pitch));
    quat.multiply(rotation, rotation, turn([1, 0, 0], roll));
    return { position: origin?.vector("xyz", "0 0 0") ?? [0, 0, 0], rotation };
  }
}
