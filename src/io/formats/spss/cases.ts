// The cases of an SPSS system file, as blocks of uncompressed records.
import { inflateSync } from 'node:zlib';
import { Cursor } from '../../binary/cursor.ts';
import { getBlockLength, readRecordBlocks } from '../../binary/records.ts';
import { assertFormat, type ByteSource } from '../format.ts';
import { rethrowAsFormatError } from '../library-error.ts';
import type { Dictionary } from './dictionary.ts';

export const SYSTEM_MISSING = -Number.MAX_VALUE;
const Code = { padding: 0, end: 252, literal: 253, spaces: 254, missing: 255 };
/** SPSS writes blocks of 4 MB. */
const MAX_ZLIB_BLOCK_BYTES = 2 ** 26;

interface ZlibBlock {
  offset: number;
  length: number;
  inflatedLength: number;
}

function listZlibBlocks(file: ByteSource, { dataOffset, isLittleEndian }: Dictionary): ZlibBlock[] {
  const cursor = new Cursor(file, isLittleEndian);
  const trailerOffset = cursor.seek(dataOffset + 8).readUnsigned(8);
  const count = cursor.seek(trailerOffset + 20).readUnsigned(4);
  assertFormat(24 * count <= cursor.remainingLength, 'it ends before its data does');
  let previousEnd = dataOffset;
  return Array.from({ length: count }, () => {
    const offset = cursor.skip(8).readUnsigned(8);
    const [inflatedLength, length] = [cursor.readUnsigned(4), cursor.readUnsigned(4)];
    const isValid = offset >= previousEnd && inflatedLength <= MAX_ZLIB_BLOCK_BYTES;
    assertFormat(isValid, 'its index of compressed blocks is invalid');
    previousEnd = offset + length;
    return { offset, length, inflatedLength };
  });
}

function* inflateBlocks(file: ByteSource, blocks: ZlibBlock[]): Generator<Buffer> {
  for (const { offset, length, inflatedLength } of blocks) {
    try {
      yield inflateSync(file.read(offset, length), { maxOutputLength: inflatedLength + 1 });
    } catch (error) {
      rethrowAsFormatError(error);
    }
  }
}

/** The chunks as 32-bit words, each chunk cut at a multiple of 8 bytes. */
function* alignChunks(chunks: Iterable<Buffer>): Generator<Int32Array> {
  let remainder: Buffer = Buffer.alloc(0);
  for (const chunk of chunks) {
    if (remainder.length === 0 && (chunk.length | chunk.byteOffset) % 8 === 0) {
      yield new Int32Array(chunk.buffer, chunk.byteOffset, chunk.length / 4);
      continue;
    }
    const bytes = new Uint8Array(remainder.length + chunk.length);
    bytes.set(remainder);
    bytes.set(chunk, remainder.length);
    remainder = Buffer.from(bytes.subarray(bytes.length & ~7));
    yield new Int32Array(bytes.buffer, 0, 2 * (bytes.length >> 3));
  }
}

/** The 8 bytes that each code stands for, as two words. */
function createCodeTable({ bias, isLittleEndian }: Dictionary): Int32Array {
  const table = new Int32Array(2 * 256);
  const view = new DataView(table.buffer);
  for (let code = 1; code < Code.end; code++)
    view.setFloat64(8 * code, code - bias, isLittleEndian);
  view.setFloat64(8 * Code.missing, SYSTEM_MISSING, isLittleEndian);
  return table.fill(0x20202020, 2 * Code.spaces, 2 * Code.spaces + 2);
}

/** Expands groups of 8 one-byte codes, each followed by the 8-byte literals that it calls for. */
class BytecodeDecoder {
  private readonly chunks: Iterator<Int32Array>;
  private readonly table: Int32Array;
  private readonly codeWords = new Int32Array(2);
  private readonly codes = new Uint8Array(this.codeWords.buffer);
  private codeIndex = 8;
  private input: Int32Array = new Int32Array(0);
  private inputIndex = 0;

  constructor(chunks: Iterable<Buffer>, dictionary: Dictionary) {
    this.chunks = alignChunks(chunks);
    this.table = createCodeTable(dictionary);
  }

  /** Fills `output`, and returns the count of words written, which is lower at the end of the data. */
  fill(output: Int32Array): number {
    const { codes, codeWords, table } = this;
    let length = 0;
    while (length < output.length) {
      if (this.codeIndex === 8) {
        length = this.expandWholeGroups(output, length);
        if (length === output.length) break;
        if (!this.copySlot(codeWords, 0)) break;
        this.codeIndex = 0;
      }
      const code = codes[this.codeIndex];
      if (code === Code.end) break;
      this.codeIndex++;
      if (code === Code.padding) continue;
      if (code === Code.literal) {
        assertFormat(this.copySlot(output, length), 'it ends before its data does');
      } else {
        output[length] = table[2 * code];
        output[length + 1] = table[2 * code + 1];
      }
      length += 2;
    }
    return length;
  }

  /** The fast path, for groups that cross the end of neither the input chunk nor `output`. */
  private expandWholeGroups(output: Int32Array, start: number): number {
    const { input, table } = this;
    const bytes = new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
    let [index, length] = [this.inputIndex, start];
    while (index + 18 <= input.length && length + 16 <= output.length) {
      const [groupIndex, groupLength] = [index, length];
      index += 2;
      for (let k = 0; k < 8; k++) {
        const code = bytes[4 * groupIndex + k];
        if (code === Code.literal) {
          output[length++] = input[index++];
          output[length++] = input[index++];
        } else if (code === Code.end) {
          this.inputIndex = groupIndex;
          return groupLength;
        } else if (code !== Code.padding) {
          output[length++] = table[2 * code];
          output[length++] = table[2 * code + 1];
        }
      }
    }
    this.inputIndex = index;
    return length;
  }

  private copySlot(target: Int32Array, index: number): boolean {
    while (this.inputIndex === this.input.length) {
      const next = this.chunks.next();
      if (next.done) return false;
      this.input = next.value;
      this.inputIndex = 0;
    }
    target[index] = this.input[this.inputIndex++];
    target[index + 1] = this.input[this.inputIndex++];
    return true;
  }
}

function* expandBytecode(chunks: Iterable<Buffer>, dictionary: Dictionary): Generator<Buffer> {
  const { rowCount, slotCount } = dictionary;
  const recordLength = 8 * slotCount;
  const decoder = new BytecodeDecoder(chunks, dictionary);
  let decodedRowCount = 0;
  for (;;) {
    const output = new Int32Array(getBlockLength(recordLength) / 4);
    const length = 4 * decoder.fill(output);
    if (length === 0) break;
    assertFormat(length % recordLength === 0, 'it ends within a case');
    decodedRowCount += length / recordLength;
    yield Buffer.from(output.buffer, 0, length);
  }
  assertFormat(
    rowCount < 0 || decodedRowCount === rowCount,
    `it holds ${decodedRowCount} cases, and its header says ${rowCount}`,
  );
}

export function readCases(
  file: ByteSource,
  dictionary: Dictionary,
): { blocks: Iterable<Buffer>; expectedRowCount: number } {
  const { compression, rowCount, slotCount, dataOffset } = dictionary;
  const zlibBlocks = compression === 2 ? listZlibBlocks(file, dictionary) : undefined;
  const dataLength =
    zlibBlocks?.reduce((sum, block) => sum + block.inflatedLength, 0) ?? file.size - dataOffset;
  const recordLength = 8 * slotCount;
  const minRecordLength = compression === 0 ? recordLength : slotCount;
  assertFormat(rowCount * minRecordLength <= dataLength, 'it ends before its data does');
  const expectedRowCount = rowCount < 0 ? Math.ceil(dataLength / recordLength) : rowCount;
  if (compression === 0) {
    const blocks = readRecordBlocks(file, dataOffset, recordLength, expectedRowCount);
    return { blocks, expectedRowCount };
  }
  const chunks = zlibBlocks ? inflateBlocks(file, zlibBlocks) : file.readChunks(dataOffset);
  return { blocks: expandBytecode(chunks, dictionary), expectedRowCount };
}
