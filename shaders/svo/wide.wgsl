// WGSL has no i64. These are signed 64-bit integers, in two's complement.

struct Wide {
  low: u32,
  high: u32,
}

fn wide(value: i32) -> Wide {
  return Wide(bitcast<u32>(value), bitcast<u32>(value >> 31u));
}

fn wideAdd(a: Wide, b: Wide) -> Wide {
  let low = a.low + b.low;
  return Wide(low, a.high + b.high + u32(low < a.low));
}

fn wideNegate(a: Wide) -> Wide {
  return wideAdd(Wide(~a.low, ~a.high), wide(1));
}

// Long multiplication, with the low words as two 16-bit digits each.
fn wideMultiply(a: Wide, factor: i32) -> Wide {
  let b = wide(factor);
  let aDigits = vec2u(a.low & 0xffffu, a.low >> 16u);
  let bDigits = vec2u(b.low & 0xffffu, b.low >> 16u);
  let first = aDigits.y * bDigits.x + ((aDigits.x * bDigits.x) >> 16u);
  let second = aDigits.x * bDigits.y + (first & 0xffffu);
  let carry = aDigits.y * bDigits.y + (first >> 16u) + (second >> 16u);
  return Wide(a.low * b.low, carry + a.low * b.high + a.high * b.low);
}

// -1, 0 or 1.
fn wideSign(a: Wide) -> i32 {
  return select(i32((a.low | a.high) != 0u), -1, bitcast<i32>(a.high) < 0);
}

fn wideAbs(a: Wide) -> Wide {
  if (wideSign(a) < 0) {
    return wideNegate(a);
  }
  return a;
}

fn wideEqual(a: Wide, b: Wide) -> bool {
  return a.low == b.low && a.high == b.high;
}

fn wideMax(a: Wide, b: Wide) -> Wide {
  if (wideSign(wideAdd(a, wideNegate(b))) < 0) {
    return b;
  }
  return a;
}
