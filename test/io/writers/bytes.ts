/** Builders of fixed-width fields in one byte order. */
export function createPacker(isLittleEndian) {
  const order = (bytes) => (isLittleEndian ? bytes.reverse() : bytes);
  return {
    integer: (value, length) =>
      order(
        Buffer.from(
          BigInt.asUintN(8 * length, BigInt(value))
            .toString(16)
            .padStart(2 * length, '0'),
          'hex',
        ),
      ),
    double: (value) => {
      const bytes = Buffer.alloc(8);
      bytes.writeDoubleBE(value);
      return order(bytes);
    },
  };
}

/** Nested lists of buffers and text, as one buffer. */
export function joinBytes(...parts) {
  return Buffer.concat(parts.flat(Infinity).map((part) => Buffer.from(part)));
}

export function padBytes(content, length, fill = 0) {
  const bytes = Buffer.alloc(length, fill);
  Buffer.from(content).copy(bytes);
  return bytes;
}

/** A header and rows as columns. Text takes 16 bytes, and null is a missing number. */
export function toColumns([header, ...rows]) {
  return header.map((name, j) => {
    const isText = typeof rows[0][j] === 'string';
    return { name, isText, width: isText ? 16 : 8 };
  });
}
