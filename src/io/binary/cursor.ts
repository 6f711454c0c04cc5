import { assertFormat, type ByteSource } from '../formats/format.ts';

const WINDOW_BYTES = 2 ** 16;

type ByteRange = Pick<ByteSource, 'size' | 'read'>;

function wrapBuffer(bytes: Buffer): ByteRange {
  return { size: bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length) };
}

/** Sequential reads from a file or a buffer. A read outside it throws a `FormatError`. */
export class Cursor {
  offset = 0;
  isLittleEndian: boolean;
  private readonly range: ByteRange;
  private window: Buffer = Buffer.alloc(0);
  private windowOffset = 0;

  constructor(input: ByteRange | Buffer, isLittleEndian = true) {
    this.range = input instanceof Uint8Array ? wrapBuffer(input) : input;
    this.isLittleEndian = isLittleEndian;
  }

  get remainingLength(): number {
    return this.range.size - this.offset;
  }

  seek(offset: number): this {
    assertFormat(offset >= 0 && offset <= this.range.size, 'it ends before its data does');
    this.offset = offset;
    return this;
  }

  skip(length: number): this {
    assertFormat(length >= 0, 'a length is negative');
    return this.seek(this.offset + length);
  }

  readBytes(length: number): Buffer {
    const { offset } = this;
    this.skip(length);
    if (offset < this.windowOffset || this.offset > this.windowOffset + this.window.length) {
      const windowLength = Math.min(Math.max(length, WINDOW_BYTES), this.range.size - offset);
      this.window = this.range.read(offset, windowLength);
      this.windowOffset = offset;
    }
    return this.window.subarray(offset - this.windowOffset, this.offset - this.windowOffset);
  }

  readAscii(length: number): string {
    return this.readBytes(length).toString('latin1');
  }

  /** An unsigned integer of 1 to 8 bytes. */
  readUnsigned(length: number): number {
    const bytes = this.readBytes(length);
    const appendByte = (value: number, byte: number): number => 256 * value + byte;
    return this.isLittleEndian ? bytes.reduceRight(appendByte, 0) : bytes.reduce(appendByte, 0);
  }

  readInt32(): number {
    return this.readUnsigned(4) | 0;
  }

  readFloat64(): number {
    const bytes = this.readBytes(8);
    return this.isLittleEndian ? bytes.readDoubleLE() : bytes.readDoubleBE();
  }
}
