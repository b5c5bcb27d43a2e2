// Whether an output matches its golden and, if not, where it first differs.

import { Container } from "../container/read.ts";
import { bytesOf, type TypedArray } from "../core/arrays.ts";
import { FormatError, InputError } from "../core/errors.ts";
import { decodeText, parseJson } from "../formats/text.ts";
import { compareImages, type ImageTolerance } from "../image/compare.ts";
import { decodePng, encodePng } from "../image/png.ts";
import type { Expectation } from "./case.ts";

export interface Mismatch {
  /** The place of the first difference, and both values. */
  message: string;
  /** Files that help to see it, by name. */
  evidence: Record<string, Uint8Array>;
}

const EXACT_IMAGE: ImageTolerance = { pixelError: 0, outlierShare: 0, meanError: 0 };

/** Judges by the file's extension. Undefined means that it matches. */
export function judgeOutput(
  name: string,
  actual: Uint8Array,
  expected: Uint8Array,
  { tolerance }: Pick<Expectation, "tolerance">,
): Mismatch | undefined {
  const isImage = name.endsWith(".png"), isJson = /\.jsonl?$/.test(name);
  if (tolerance !== undefined && !(typeof tolerance === "number" ? isJson : isImage)) {
    throw new InputError(`${name}: this kind of tolerance does not apply to this kind of file`);
  }
  if (isImage) {
    return judgeImage(name, actual, expected, tolerance as ImageTolerance ?? EXACT_IMAGE);
  }

  let message: string | undefined;
  if (isJson) {
    message = valueDifference(
      parseOutput(actual, name),
      parseOutput(expected, name),
      tolerance as number ?? 0,
      "",
    );
  } else if (name.endsWith(".kiln")) message = containerDifference(actual, expected);
  else message = elementDifference("the file", actual, expected);
  return message === undefined ? undefined : { message, evidence: { [`actual.${name}`]: actual } };
}

function judgeImage(
  name: string,
  actual: Uint8Array,
  expected: Uint8Array,
  tolerance: ImageTolerance,
): Mismatch | undefined {
  const { mismatch, difference } = compareImages(
    decodePng(actual, name),
    decodePng(expected, name),
    tolerance,
  );
  if (!mismatch) return undefined;
  const evidence = { [`expected.${name}`]: expected, [`actual.${name}`]: actual };
  if (difference) evidence[`difference.${name}`] = encodePng(difference);
  return { message: mismatch, evidence };
}

function containerDifference(
  actualBytes: Uint8Array,
  expectedBytes: Uint8Array,
): string | undefined {
  const byteDifference = elementDifference("the file", actualBytes, expectedBytes);
  if (!byteDifference) return undefined;
  let actual: Container, expected: Container;
  try {
    actual = new Container(actualBytes, "the output");
    expected = new Container(expectedBytes, "the golden");
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return `${error.message.replace("; bake it again", "")}; ${byteDifference}`;
  }

  for (const name of new Set([...expected.arrays.keys(), ...actual.arrays.keys()])) {
    const found = actual.arrays.get(name), wanted = expected.arrays.get(name);
    if (!found || !wanted) return `array "${name}" is ${found ? "not expected" : "missing"}`;
    const difference = elementDifference(`array "${name}"`, found, wanted);
    if (difference) return difference;
  }
  const metadataOf = ({ header: { kind, version, options, info } }: Container) => ({
    kind,
    version,
    options,
    info,
  });
  return valueDifference(metadataOf(actual), metadataOf(expected), 0, "") ?? byteDifference;
}

/** Compares bits, so that a minus zero or another NaN is a difference too. */
function elementDifference(
  what: string,
  actual: TypedArray,
  expected: TypedArray,
): string | undefined {
  if (actual.constructor !== expected.constructor) {
    return `${what} is a ${actual.constructor.name}, not a ${expected.constructor.name}`;
  }
  const actualBytes = bytesOf(actual), expectedBytes = bytesOf(expected);
  const shared = Math.min(actualBytes.length, expectedBytes.length);
  let byte = 0;
  while (byte < shared && actualBytes[byte] === expectedBytes[byte]) byte++;
  const lengths = actual.length === expected.length
    ? ""
    : `has ${actual.length} elements, not ${expected.length}`;
  if (byte === shared) return lengths ? `${what} ${lengths}` : undefined;
  const at = Math.floor(byte / actual.BYTES_PER_ELEMENT);
  return `${what} ${lengths && `${lengths}, and `}first differs at element ${at}: ${
    actual[at]
  }, not ${expected[at]}`;
}

function parseOutput(bytes: Uint8Array, name: string): unknown {
  const text = decodeText(bytes);
  if (name.endsWith(".json")) return parseJson(text, name);
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return Object.fromEntries(
    lines.map((line, i) => [`line ${i + 1}`, parseJson(line, `${name}:${i + 1}`)]),
  );
}

function valueDifference(
  actual: unknown,
  expected: unknown,
  tolerance: number,
  path: string,
): string | undefined {
  const isContainer = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && value !== null;
  if (isContainer(actual) && isContainer(expected)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const difference = valueDifference(
        actual[key],
        expected[key],
        tolerance,
        path ? `${path}.${key}` : key,
      );
      if (difference) return difference;
    }
    return undefined;
  }
  const areNumbers = typeof actual === "number" && typeof expected === "number";
  if (areNumbers ? Math.abs(actual - expected) <= tolerance : actual === expected) return undefined;
  return `${path} is ${JSON.stringify(actual) ?? "missing"}, not ${
    JSON.stringify(expected) ?? "absent"
  }`;
}
