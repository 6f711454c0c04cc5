import type { InputError } from '../../../schema/errors.ts';
import {
  createNumberDecoder,
  createRecordBatches,
  createTextDecoder,
  getBlockLength,
  type RecordField,
} from '../../binary/records.ts';
import { type FieldDecoder, loadFieldDecoder } from '../../binary/text.ts';
import { createFileError } from '../../source.ts';
import { assertFormat, type ByteSource, type FileFormat, type TableReader } from '../format.ts';
import { findMeasure } from './display-formats.ts';
import { classifySubheader, type Metadata, readMetadata, type Variable } from './metadata.ts';
import { type Layout, readLayout, readPage } from './pages.ts';

const COMPRESSED_ROW = 4;
/** 5,000 variables of 3 KB each. */
const MAX_RECORD_BYTES = 2 ** 24;
const ENCODINGS: Record<number, string> = {
  20: 'utf-8',
  // SAS on Windows writes Windows-1252 under the name of Latin-1.
  29: 'windows-1252',
  39: 'iso-8859-11',
  40: 'iso-8859-15',
  118: 'cp950',
  123: 'big5',
  125: 'gb18030',
  126: 'cp936',
  134: 'euc-jp',
  136: 'cp932',
  138: 'shift_jis',
  140: 'euc-kr',
  141: 'cp949',
};

function findEncoding(code: number): string | undefined {
  if (code >= 30 && code <= 37) return `iso-8859-${code - 28}`;
  if (code >= 60 && code <= 68) return `windows-${code + 1190}`;
  return ENCODINGS[code];
}

/** A number of fewer than 8 bytes is a double without its least significant ones. */
function createFloatReader(
  width: number,
  isLittleEndian: boolean,
): (view: DataView, offset: number) => number {
  if (width === 8) return (view, offset) => view.getFloat64(offset, isLittleEndian);
  const padded = new DataView(new ArrayBuffer(8));
  const start = isLittleEndian ? 8 - width : 0;
  return (view, offset) => {
    for (let k = 0; k < width; k++) padded.setUint8(start + k, view.getUint8(offset + k));
    return padded.getFloat64(0, isLittleEndian);
  };
}

function toField(variable: Variable, layout: Layout, decodeField: FieldDecoder): RecordField {
  const { name: header, label, offset, width } = variable;
  if (!variable.isNumeric)
    return { header, label, decode: createTextDecoder(offset, width, decodeField) };
  assertFormat(width >= 2 && width <= 8, 'a variable has an invalid width');
  const decode = createNumberDecoder(offset, createFloatReader(width, layout.isLittleEndian));
  return { header, label, measure: findMeasure(variable.displayFormat), decode };
}

function createDeletedRowsError({ source }: ByteSource): InputError {
  const predicate =
    'holds rows that are marked as deleted. In SAS, copy it with a DATA step, which leaves them out.';
  return createFileError(source, 'deleted-rows', predicate);
}

function* expandRows(
  rows: { bytes: Buffer; compression: number }[],
  { recordLength, decompress }: Metadata,
): Generator<Buffer> {
  const blockRowCount = getBlockLength(recordLength) / recordLength;
  for (let start = 0; start < rows.length; start += blockRowCount) {
    const blockRows = rows.slice(start, start + blockRowCount);
    const block = Buffer.alloc(blockRows.length * recordLength);
    blockRows.forEach(({ bytes, compression }, row) => {
      const record = block.subarray(row * recordLength, (row + 1) * recordLength);
      if (compression === COMPRESSED_ROW) return decompress!(bytes, record);
      assertFormat(bytes.length >= recordLength, 'a row is too short');
      bytes.copy(record);
    });
    yield block;
  }
}

function* readBlocks(file: ByteSource, layout: Layout, metadata: Metadata): Generator<Buffer> {
  const { recordLength, rowCount, mixedPageRowCount, decompress } = metadata;
  let remainingCount = rowCount;
  for (let index = 0; index < layout.pageCount && remainingCount > 0; index++) {
    const { subheaders, rows, hasDeletedRows } = readPage(file, layout, index);
    const packedRows = subheaders
      .filter((subheader) => decompress && classifySubheader(subheader, layout) === 'row')
      .slice(0, remainingCount);
    if (hasDeletedRows || packedRows.some(({ compression }) => compression % COMPRESSED_ROW !== 0))
      throw createDeletedRowsError(file);
    remainingCount -= packedRows.length;
    yield* expandRows(packedRows, metadata);
    if (!rows) continue;
    const count = Math.min(remainingCount, rows.count ?? mixedPageRowCount);
    assertFormat(count * recordLength <= rows.bytes.length, 'a row lies outside its page');
    remainingCount -= count;
    if (count > 0) yield rows.bytes.subarray(0, count * recordLength);
  }
  assertFormat(remainingCount === 0, `${remainingCount} of its ${rowCount} rows are absent`);
}

async function openDataset(file: ByteSource): Promise<TableReader> {
  const layout = readLayout(file);
  const decodeField = await loadFieldDecoder(findEncoding(layout.encodingCode));
  const metadata = readMetadata(file, layout, decodeField);
  const { recordLength, rowCount, variables, decompress } = metadata;
  assertFormat(recordLength > 0 && recordLength <= MAX_RECORD_BYTES, 'its row length is invalid');
  assertFormat(
    variables.every(({ offset, width }) => offset + width <= recordLength),
    'a variable lies outside the row',
  );
  // A compressed row takes at least its entry in the page's index.
  const minRowLength = decompress ? Math.min(recordLength, 3 * layout.wordLength) : recordLength;
  assertFormat(rowCount * minRowLength <= file.size, 'it ends before its data does');
  const fields = variables.map((variable) => toField(variable, layout, decodeField));
  const batches = createRecordBatches(fields, recordLength, readBlocks(file, layout, metadata));
  return { fields, expectedRowCount: rowCount, batches, warnings: [] };
}

export const sasDatasetFormat: FileFormat = {
  name: 'SAS',
  extensions: ['sas7bdat'],
  open: openDataset,
};
