// Tables of fixed-length records, which Stata, SPSS and SAS all write.
import type { Batch, ByteSource, Cells, Field } from '../formats/format.ts';
import type { FieldDecoder } from './text.ts';

/** A block is traversed once for each column, so it should fit the processor's cache. */
const BATCH_BYTES = 2 ** 18;
const TEXT_CACHE_SIZE = 256;

/** Whole records, one after another. */
export interface RecordBlock {
  bytes: Buffer;
  view: DataView;
  recordLength: number;
  rowCount: number;
}

export interface RecordField extends Field {
  decode(block: RecordBlock): Cells;
}

export function createNumberDecoder(
  offset: number,
  readValue: (view: DataView, offset: number) => number,
): RecordField['decode'] {
  return ({ view, recordLength, rowCount }) => {
    const values = new Float64Array(rowCount);
    for (let row = 0; row < rowCount; row++)
      values[row] = readValue(view, row * recordLength + offset);
    return values;
  };
}

/** The commonest type has a loop of its own, in which no value is boxed by a call. */
export function createFloat64Decoder(
  offset: number,
  isLittleEndian: boolean,
  missingCode: number,
): RecordField['decode'] {
  return ({ view, recordLength, rowCount }) => {
    const values = new Float64Array(rowCount);
    for (let row = 0; row < rowCount; row++) {
      const value = view.getFloat64(row * recordLength + offset, isLittleEndian);
      values[row] = value === missingCode ? NaN : value;
    }
    return values;
  };
}

/** Most text columns repeat a few values, so a field whose bytes equal an earlier row's reuses its string. */
export function createTextDecoder(
  offset: number,
  width: number,
  decodeField: FieldDecoder,
): RecordField['decode'] {
  return ({ bytes, recordLength, rowCount }) => {
    const texts: string[] = [];
    const rowOfHash = new Int32Array(TEXT_CACHE_SIZE);
    for (let row = 0; row < rowCount; row++) {
      const start = row * recordLength + offset;
      let hash = 0;
      for (let k = 0; k < width; k++) hash = (31 * hash + bytes[start + k]) & (TEXT_CACHE_SIZE - 1);
      const earlierRow = rowOfHash[hash];
      const earlierStart = earlierRow * recordLength + offset;
      let equalLength = 0;
      while (
        equalLength < width &&
        bytes[start + equalLength] === bytes[earlierStart + equalLength]
      )
        equalLength++;
      const isRepeat = row > 0 && equalLength === width;
      texts.push(isRepeat ? texts[earlierRow] : decodeField(bytes, start, start + width));
      rowOfHash[hash] = row;
    }
    return texts;
  };
}

/** The length of a block of whole records. */
export function getBlockLength(recordLength: number): number {
  return recordLength * Math.max(1, Math.floor(BATCH_BYTES / recordLength));
}

export function readRecordBlocks(
  file: ByteSource,
  offset: number,
  recordLength: number,
  rowCount: number,
): Iterable<Buffer> {
  return file.readChunks(offset, offset + rowCount * recordLength, getBlockLength(recordLength));
}

export function* createRecordBatches(
  fields: RecordField[],
  recordLength: number,
  blocks: Iterable<Buffer>,
): Generator<Batch> {
  let rowsBefore = 0;
  for (const bytes of blocks) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const block = { bytes, view, recordLength, rowCount: bytes.length / recordLength };
    const firstRowNumber = rowsBefore + 1;
    rowsBefore += block.rowCount;
    yield {
      rowCount: block.rowCount,
      getRowNumber: (row) => firstRowNumber + row,
      readColumn: (index) => fields[index].decode(block),
    };
  }
}
