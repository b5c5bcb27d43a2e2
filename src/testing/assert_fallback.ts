// The part of @std/assert that the tests use, over node:assert, for where JSR cannot be reached.
// `deno task test` switches to it by itself. The signatures and meanings are those of the real one.

import nodeAssert from "node:assert/strict";

type ErrorClass<E extends Error> = abstract new (...args: never[]) => E;

export function assert(condition: unknown, message = "Expected a true value"): asserts condition {
  if (!condition) throw new nodeAssert.AssertionError({ message });
}

export function assertEquals<T>(actual: T, expected: T, message?: string): void {
  nodeAssert.deepEqual(
    withoutMinusZero(actual),
    withoutMinusZero(expected),
    ...messageArgument(message),
  );
}

export function assertNotEquals<T>(actual: T, expected: T, message?: string): void {
  nodeAssert.notDeepEqual(
    withoutMinusZero(actual),
    withoutMinusZero(expected),
    ...messageArgument(message),
  );
}

export function assertStrictEquals<T>(actual: unknown, expected: T, message?: string): void {
  nodeAssert.equal(actual, expected, ...messageArgument(message));
}

/** The tolerance is absolute. Without one it is a ten-millionth of the expected value. */
export function assertAlmostEquals(
  actual: number,
  expected: number,
  tolerance?: number,
  message?: string,
): void {
  tolerance ??= Number.isFinite(expected) ? Math.abs(expected * 1e-7) : 1e-7;
  const isNear = Object.is(actual, expected) || Math.abs(actual - expected) <= tolerance;
  assert(isNear, `Expected ${actual} to be within ${tolerance} of ${expected}. ${message ?? ""}`);
}

export function assertStringIncludes(actual: string, expected: string, message?: string): void {
  assert(
    actual.includes(expected),
    `Expected "${actual}" to contain "${expected}". ${message ?? ""}`,
  );
}

export function assertMatch(actual: string, expected: RegExp, message?: string): void {
  nodeAssert.match(actual, expected, ...messageArgument(message));
}

export function assertThrows<E extends Error>(
  work: () => unknown,
  type?: ErrorClass<E>,
  part?: string,
  message?: string,
): E {
  try {
    work();
  } catch (error) {
    return checkedError(error, type, part, message);
  }
  throw new nodeAssert.AssertionError({ message: `Expected a throw. ${message ?? ""}` });
}

export async function assertRejects<E extends Error>(
  work: () => PromiseLike<unknown>,
  type?: ErrorClass<E>,
  part?: string,
  message?: string,
): Promise<E> {
  // As with the real one, a function that throws at once has not rejected.
  const promise = work();
  try {
    await promise;
  } catch (error) {
    return checkedError(error, type, part, message);
  }
  throw new nodeAssert.AssertionError({ message: `Expected a rejection. ${message ?? ""}` });
}

function checkedError<E extends Error>(
  error: unknown,
  type?: ErrorClass<E>,
  part?: string,
  message?: string,
): E {
  if (type && !(error instanceof type)) {
    throw new Error(`Expected a ${type.name}. ${message ?? ""}`, { cause: error });
  }
  if (part !== undefined) assertStringIncludes((error as Error).message, part, message);
  return error as E;
}

function messageArgument(message?: string): [string] | [] {
  return message === undefined ? [] : [message];
}

/** The real assertEquals takes 0 and -0 as equal, and node:assert does not. */
function withoutMinusZero(value: unknown): unknown {
  if (value === 0) return 0;
  if (value instanceof Float32Array || value instanceof Float64Array) {
    return value.map((x) => x + 0);
  }
  if (Array.isArray(value)) return value.map(withoutMinusZero);
  if (
    typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype
  ) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, withoutMinusZero(member)]),
  );
}
