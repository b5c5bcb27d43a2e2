// Text as editors and exporters save it.

import { InputError, messageOf, quoted } from "../core/errors.ts";

/** The text as UTF-8 with no byte-order mark, also where it was saved as UTF-16. */
export function toUtf8(bytes: Uint8Array): Uint8Array {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return bytes.subarray(3);
  const encoding = utf16Kind(bytes);
  return encoding ? new TextEncoder().encode(new TextDecoder(encoding).decode(bytes)) : bytes;
}

/** With no mark, UTF-16 still shows in that these formats start with ASCII. */
function utf16Kind([a, b, c, d]: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if ((a === 0xff && b === 0xfe) || (a > 0 && b === 0 && c > 0 && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b > 0 && c === 0 && d > 0)) return "utf-16be";
  return undefined;
}

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true });

/** UTF-8 or, failing that, the Windows code page that older exporters write names in. */
export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return STRICT_UTF8.decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** A whole text file. */
export function decodeText(bytes: Uint8Array): string {
  return decodeUtf8(toUtf8(bytes));
}

/** Parses JSON, or throws one line that names `where` and, if the parser tells, the line. */
export function parseJson(text: string, where: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (text.trim() === "") throw new InputError(`${where}: is empty, not JSON`);
    const cause = messageOf(error).replace(/,? (\.\.\.)?".*$/, "");
    const line = text.trim().includes("\n") ? `:${faultyLine(text, cause)}` : "";
    const problem = decimalCommaProblem(text, cause) ?? cause.replace(/ in JSON at.*/, "");
    throw new InputError(`${where}${line}: not valid JSON: ${problem}`);
  }
}

/** The parser takes the 5 of `"radius": 1,5` for the next member, and stops there. */
function decimalCommaProblem(text: string, cause: string): string | undefined {
  const at = Number(cause.match(/at position (\d+)/)?.[1]);
  const whole = text.slice(Math.max(0, at - 30), at).match(/-?\d+,$/);
  const fraction = text.slice(at, at + 30).match(/^\d+/);
  if (!whole || !fraction) return undefined;
  return `found ${quoted(whole[0] + fraction[0])}; write decimals with a point, not a comma`;
}

/** The parser gives no position for some faults. Those are in the shortest start that shows them. */
function faultyLine(text: string, cause: string): number {
  const stated = cause.match(/\(line (\d+)/);
  if (stated) return Number(stated[1]);
  let sound = 0, faulty = text.length;
  while (faulty - sound > 1 && cause.startsWith("Unexpected token")) {
    const middle = (sound + faulty) >>> 1;
    try {
      JSON.parse(text.slice(0, middle));
      sound = middle;
    } catch (error) {
      if (messageOf(error).startsWith(cause)) faulty = middle;
      else sound = middle;
    }
  }
  return text.slice(0, faulty).split("\n").length;
}

/** The lines of a stream of UTF-8 or UTF-16, without their ends, each as soon as it is whole. */
export async function* textLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let pending = "";
  let endedInReturn = false;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(utf16Kind(chunk) ?? "utf-8");
    const text = decoder.decode(chunk, { stream: true });
    // A chunk may end between the two characters of a CRLF.
    const lines = text.slice(endedInReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    endedInReturn = text.endsWith("\r");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    yield* lines;
  }
  if (pending !== "") yield pending;
}
