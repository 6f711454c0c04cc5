/** Every power of ten that a double holds exactly. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** The shortest decimal that rounds to a single-precision value: 0.1, not 0.10000000149011612. */
export function widenFloat32(value: number): number {
  if (!Number.isFinite(value) || (Number.isInteger(value) && Math.abs(value) < 2 ** 53))
    return value;
  const exponent = Math.floor(Math.log10(Math.abs(value)));
  for (let digitCount = 6; digitCount <= 9; digitCount++) {
    const scale = POWERS_OF_TEN[digitCount - 1 - exponent];
    const decimal = scale
      ? Math.round(value * scale) / scale
      : Number(value.toPrecision(digitCount));
    if (Math.fround(decimal) === value) return decimal;
  }
  return value;
}
