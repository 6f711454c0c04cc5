// SAS transport files of versions 5 and 8, after SAS's "Record Layout of a SAS Data Set in SAS Transport Format".
import { Cursor } from '../../binary/cursor.ts';
import {
  createNumberDecoder,
  createRecordBatches,
  createTextDecoder,
  readRecordBlocks,
  type RecordField,
} from '../../binary/records.ts';
import { type FieldDecoder, loadFieldDecoder } from '../../binary/text.ts';
import { checkColumnCount } from '../../limits.ts';
import { createFileError } from '../../source.ts';
import { assertFormat, type ByteSource, type FileFormat, type TableReader } from '../format.ts';
import { findMeasure } from './display-formats.ts';

const CARD_LENGTH = 80;
const HEADER_PREFIX = 'HEADER RECORD*******';
const SPACE = 0x20;
/** The value of the last bit of a 56-bit fraction, for each excess-64 exponent of 16. */
const FRACTION_SCALES = Array.from({ length: 128 }, (_, exponent) => 2 ** (4 * exponent - 312));

interface Variable {
  name: string;
  label: string;
  displayFormat: string;
  isNumeric: boolean;
  width: number;
}

/** Reads the header record at the next multiple of 80 bytes, which must be of one of `kinds`. */
function readHeaderRecord(cursor: Cursor, ...kinds: string[]): { kind: string; details: string } {
  const card = cursor
    .seek(CARD_LENGTH * Math.ceil(cursor.offset / CARD_LENGTH))
    .readAscii(CARD_LENGTH);
  const kind = card.slice(20, 28).trim();
  assertFormat(
    card.startsWith(HEADER_PREFIX) && kinds.includes(kind),
    `its ${kinds[0]} header record is absent`,
  );
  return { kind, details: card.slice(48) };
}

function readVariable(bytes: Buffer, hasLongName: boolean, decodeField: FieldDecoder): Variable {
  const isNumeric = bytes.readUInt16BE(0) === 1;
  const width = bytes.readUInt16BE(4);
  assertFormat(width > 0 && (!isNumeric || width <= 8), 'a variable has an invalid width');
  return {
    name: (hasLongName && decodeField(bytes, 88, 120)) || decodeField(bytes, 8, 16),
    label: decodeField(bytes, 16, 56),
    displayFormat: decodeField(bytes, 56, 64),
    isNumeric,
    width,
  };
}

/** Reads a member's variables, and leaves `cursor` at its first row. */
function readVariables(file: ByteSource, cursor: Cursor, decodeField: FieldDecoder): Variable[] {
  const member = readHeaderRecord(cursor, 'MEMBER', 'MEMBV8');
  const descriptorLength = member.details.slice(26, 30) === '0136' ? 136 : 140;
  readHeaderRecord(cursor, 'DSCRPTR', 'DSCPTV8');
  const { details } = readHeaderRecord(cursor.skip(2 * CARD_LENGTH), 'NAMESTR', 'NAMSTV8');
  const count = parseInt(details.slice(5, 10));
  assertFormat(count > 0, 'it has no variables');
  checkColumnCount(file.source, count);
  const variables = Array.from({ length: count }, () =>
    readVariable(cursor.readBytes(descriptorLength), member.kind === 'MEMBV8', decodeField),
  );
  const next = readHeaderRecord(cursor, 'OBS', 'OBSV8', 'LABELV8', 'LABELV9');
  if (next.kind.startsWith('OBS')) return variables;
  // Version 8 appends the labels above 40 bytes, and version 9 the long format names too.
  for (let remaining = parseInt(next.details); remaining > 0; remaining--) {
    const variable = variables[cursor.readUnsigned(2) - 1];
    assertFormat(variable, 'a label names an absent variable');
    const [name, label, displayFormat] = Array.from(
      { length: next.kind === 'LABELV8' ? 2 : 4 },
      () => cursor.readUnsigned(2),
    ).map((length) => decodeField(cursor.readBytes(length)));
    variable.name = name || variable.name;
    variable.label = label;
    variable.displayFormat = displayFormat || variable.displayFormat;
  }
  readHeaderRecord(cursor, 'OBS', 'OBSV8');
  return variables;
}

/** An IBM hexadecimal float, cut to `width` bytes. A missing value is `.`, `_` or a letter, then zeros. */
function readIbmFloat(view: DataView, offset: number, width: number): number {
  const first = view.getUint8(offset);
  let high = 0;
  let low = 0;
  for (let k = 1; k < 4; k++) high = 256 * high + (k < width ? view.getUint8(offset + k) : 0);
  for (let k = 4; k < 8; k++) low = 256 * low + (k < width ? view.getUint8(offset + k) : 0);
  if (high === 0 && low === 0)
    return first === 0x2e || first === 0x5f || (first > 0x40 && first <= 0x5a) ? NaN : 0;
  const magnitude = (high * 2 ** 32 + low) * FRACTION_SCALES[first & 0x7f];
  return first & 0x80 ? -magnitude : magnitude;
}

/** The format stores no count of rows. The last is followed by fewer than 80 spaces. */
function countRows(file: ByteSource, dataOffset: number, recordLength: number): number {
  const dataLength = file.size - dataOffset;
  const tailLength = Math.min(dataLength, CARD_LENGTH - 1);
  const tail = file.read(file.size - tailLength, tailLength);
  const paddingLength = tailLength - 1 - tail.findLastIndex((byte) => byte !== SPACE);
  const rowCount = Math.ceil((dataLength - paddingLength) / recordLength);
  assertFormat(
    file.size % CARD_LENGTH === 0 && rowCount * recordLength <= dataLength,
    'it ends within a row',
  );
  return rowCount;
}

function checkSingleMember(file: ByteSource, dataOffset: number): void {
  for (const chunk of file.readChunks(dataOffset, file.size, CARD_LENGTH * 2 ** 14)) {
    if (!chunk.includes(`${HEADER_PREFIX}MEMB`)) continue;
    const predicate = 'holds several datasets. In SAS, export the one that you mean on its own.';
    throw createFileError(file.source, 'several-members', predicate);
  }
}

async function openTransport(file: ByteSource): Promise<TableReader> {
  if (file.read(0, 14).toString('latin1') === '**COMPRESSED**') {
    const predicate =
      'was written by PROC CPORT, whose format is not public. In SAS, export it with the XPORT engine.';
    throw createFileError(file.source, 'unsupported-version', predicate);
  }
  const cursor = new Cursor(file, false);
  readHeaderRecord(cursor, 'LIBRARY', 'LIBV8');
  const decodeField = await loadFieldDecoder();
  const variables = readVariables(file, cursor.skip(2 * CARD_LENGTH), decodeField);
  let recordLength = 0;
  const fields = variables.map((variable): RecordField => {
    const { name: header, label, width } = variable;
    const offset = recordLength;
    recordLength += width;
    if (!variable.isNumeric)
      return { header, label, decode: createTextDecoder(offset, width, decodeField) };
    const decode = createNumberDecoder(offset, (view, start) => readIbmFloat(view, start, width));
    return { header, label, measure: findMeasure(variable.displayFormat), decode };
  });
  checkSingleMember(file, cursor.offset);
  const rowCount = countRows(file, cursor.offset, recordLength);
  const blocks = readRecordBlocks(file, cursor.offset, recordLength, rowCount);
  const batches = createRecordBatches(fields, recordLength, blocks);
  return { fields, expectedRowCount: rowCount, batches, warnings: [] };
}

export const sasTransportFormat: FileFormat = {
  name: 'SAS transport',
  extensions: ['xpt'],
  open: openTransport,
};
