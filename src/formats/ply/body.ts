import { ArrayBuilder } from "../../core/arrays.ts";
import { counted, InputError, quoted } from "../../core/errors.ts";
import type { Scanner } from "../scanner.ts";
import type { Element, PlyHeader, Property, ScalarType } from "./header.ts";

/** One property of every record of an element. */
export interface Column {
  type: ScalarType;
  /** For a list, the items of all records, one after another. */
  values: Float64Array;
  /** For a list, its length in each record. */
  lengths: Uint32Array;
}

/** An element's columns by property name. */
export interface Table {
  columns: Map<string, Column>;
  /** Names the place of one record, for an error. */
  placeOf(record: number): string;
}

/** Where values come from: lines of text, or bytes. */
interface Source {
  /** The fewest bytes that a value of this type takes. */
  smallestSize(type: ScalarType): number;
  startRecord(): boolean;
  next(type: ScalarType): number;
  endRecord(): void;
  /** The line, for text; the byte offset, for binary. */
  position(): number;
  placeOf(position: number): string;
}

/** Reads all that follows the header, and keeps the properties that `isWanted`. */
export function readPlyBody(
  header: PlyHeader,
  scanner: Scanner,
  bytes: Uint8Array,
  name: string,
  isWanted: (element: string, property: string) => boolean,
): Map<string, Table> {
  scanner.skipLine();
  const source = header.encoding === "ascii"
    ? textSource(scanner, name)
    : binarySource(bytes, scanner.at, header.encoding === "binary_little_endian", name);

  const tables = new Map<string, Table>();
  for (const element of header.elements.filter(({ properties }) => properties.length > 0)) {
    // Refuse an impossible count before any memory is spent on it.
    const smallestRecord = element.properties
      .reduce((sum, { type, lengthType }) => sum + source.smallestSize(lengthType ?? type), 0);
    if (element.count * smallestRecord > bytes.length) {
      throw new InputError(
        `${name}: the header declares ${
          counted(element.count, `${quoted(element.name)} element`)
        }, ` +
          `more than its ${counted(bytes.length, "byte")} can hold; it is truncated or damaged`,
      );
    }
    tables.set(
      element.name,
      readTable(source, element, (property) => isWanted(element.name, property.name)),
    );
  }
  return tables;
}

function readTable(
  source: Source,
  element: Element,
  isWanted: (property: Property) => boolean,
): Table {
  const { properties, count } = element;
  const positions = new Float64Array(count);
  const placeOf = (record: number) =>
    `${source.placeOf(positions[record])}: ${element.name} ${record}`;
  const kept = properties.map((property) =>
    isWanted(property)
      ? {
        values: new ArrayBuilder<Float64Array>(Float64Array, count),
        lengths: new Uint32Array(property.lengthType ? count : 0),
      }
      : undefined
  );

  for (let record = 0; record < count; record++) {
    const hasRecord = source.startRecord();
    positions[record] = source.position();
    if (!hasRecord) {
      throw new InputError(`${placeOf(record)} of ${count} is missing; the file is truncated`);
    }
    for (let i = 0; i < properties.length; i++) {
      const { type, lengthType } = properties[i];
      const column = kept[i];
      const length = lengthType ? source.next(lengthType) : 1;
      if (!Number.isInteger(length) || length < 0) {
        throw new InputError(`${placeOf(record)} has a list of ${length} items`);
      }
      if (column && lengthType) column.lengths[record] = length;
      for (let item = 0; item < length; item++) {
        const value = source.next(type);
        column?.values.push(value);
      }
    }
    source.endRecord();
  }

  const columns = new Map<string, Column>();
  properties.forEach(({ name, type }, i) => {
    if (kept[i]) {
      columns.set(name, { type, values: kept[i].values.finish(), lengths: kept[i].lengths });
    }
  });
  return { columns, placeOf };
}

function textSource(scanner: Scanner, name: string): Source {
  return {
    smallestSize: () => 1,
    startRecord: () => scanner.nextStatement(),
    next: () => scanner.number("a number"),
    endRecord() {
      if (scanner.hasWord()) {
        throw scanner.error("the line has more values than the header declares");
      }
    },
    position: () => scanner.line,
    placeOf: (line) => `${name}:${line}`,
  };
}

function binarySource(
  bytes: Uint8Array,
  start: number,
  littleEndian: boolean,
  name: string,
): Source {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const end = bytes.length;
  let at = start;
  return {
    smallestSize: (type) => type.bytes,
    startRecord: () => at < end,
    next(type) {
      if (at + type.bytes > end) {
        throw new InputError(`${name}: byte ${at}: the file ends inside a record; it is truncated`);
      }
      at += type.bytes;
      return type.read(view, at - type.bytes, littleEndian);
    },
    endRecord() {},
    position: () => at,
    placeOf: (offset) => `${name}: byte ${offset}`,
  };
}
