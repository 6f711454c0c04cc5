import type { Random } from '../../src/engine/numeric/random.ts';

const BOUNDARY_VALUES = [0, 1, 2, 255, 256, 0x7fff, 0xffff, 1e6, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];

/** A copy with a few bytes changed, a length or an offset set to a boundary value, or a range moved or cut. */
export function mutateBytes(original: Buffer, random: Random): Buffer {
  let bytes = Buffer.from(original);
  /** Most of a page is padding, so offsets are drawn until one is beside a byte in use. */
  const drawOffset = (): number => {
    let offset = 0;
    for (let attempt = 0; attempt < 50; attempt++) {
      offset = random.integer(bytes.length - 8);
      if (bytes.subarray(offset, offset + 4).some((byte) => byte !== 0 && byte !== 0x20)) break;
    }
    return offset;
  };
  for (let remaining = 1 + random.integer(4); remaining > 0 && bytes.length > 16; remaining--) {
    const offset = drawOffset();
    const boundary = BOUNDARY_VALUES[random.integer(BOUNDARY_VALUES.length)];
    const operation = random.integer(20);
    if (operation < 6) bytes[offset] = random.integer(256);
    else if (operation < 10) bytes[offset] ^= 1 << random.integer(8);
    else if (operation < 14) bytes.writeUInt32LE(boundary, offset & ~random.integer(4));
    else if (operation < 16) bytes.writeUInt32BE(boundary, offset);
    else if (operation < 18) bytes.copy(bytes, drawOffset(), offset, offset + random.integer(64));
    else if (operation < 19) bytes = bytes.subarray(0, offset);
    else
      bytes = Buffer.concat([
        bytes.subarray(0, offset),
        bytes.subarray(offset + random.integer(9)),
      ]);
  }
  return bytes;
}
