// The header and pages of a .sas7bdat file. SAS publishes no specification; this follows Shotwell
// and Cummins, "SAS7BDAT Database Binary Format".
import { Cursor } from '../../binary/cursor.ts';
import { assertFormat, type ByteSource } from '../format.ts';

const MAGIC = 'c2ea8160b31411cfbd92080009c7318c181f1011';
const WIDE_FLAG = 0x33;
const MAX_PAGE_BYTES = 2 ** 26;
/** The page types, in the second byte of the type field. */
const PageKind = { meta: 0, data: 1, mixed: 2, amended: 4 };
const INDEX_PAGE_FLAG = 0x8000;
const DELETED_ROWS_FLAG = 0x80;
const TRUNCATED_SUBHEADER = 1;

export interface Layout {
  isLittleEndian: boolean;
  /** The width of offsets and counts: 4 or 8 bytes. */
  wordLength: number;
  encodingCode: number;
  headerLength: number;
  pageLength: number;
  pageCount: number;
}

export interface Subheader {
  bytes: Buffer;
  /** 0 for none, 4 for a compressed row. */
  compression: number;
  /** In a compressed file, it may be a row. */
  mayBeRow: boolean;
}

export interface Page {
  subheaders: Subheader[];
  hasDeletedRows: boolean;
  /** Uncompressed rows, and whatever follows them. A mixed page's count is in the metadata. */
  rows?: { bytes: Buffer; count?: number };
}

export function readLayout(file: ByteSource): Layout {
  const cursor = new Cursor(file);
  const start = cursor.readBytes(Math.min(file.size, 72));
  assertFormat(start.toString('hex', 12, 32) === MAGIC, 'it does not begin with a SAS header');
  const wordLength = start[32] === WIDE_FLAG ? 8 : 4;
  const isLittleEndian = (cursor.isLittleEndian = start[37] === 1);
  cursor.seek(start[35] === WIDE_FLAG ? 200 : 196);
  const [headerLength, pageLength] = [cursor.readUnsigned(4), cursor.readUnsigned(4)];
  const pageCount = cursor.readUnsigned(wordLength);
  assertFormat(pageLength >= 512 && pageLength <= MAX_PAGE_BYTES, 'its page size is invalid');
  assertFormat(headerLength + pageCount * pageLength <= file.size, 'it ends before its data does');
  const encodingCode = start[70];
  return { isLittleEndian, wordLength, encodingCode, headerLength, pageLength, pageCount };
}

function readSubheaders(bytes: Buffer, cursor: Cursor, count: number, word: number): Subheader[] {
  const subheaders: Subheader[] = [];
  let totalLength = 0;
  for (let index = 0; index < count; index++) {
    const [offset, length] = [cursor.readUnsigned(word), cursor.readUnsigned(word)];
    const [compression, type] = cursor.readBytes(word);
    if (length === 0 || compression === TRUNCATED_SUBHEADER) continue;
    totalLength += length;
    const isWithinPage = offset + length <= bytes.length && totalLength <= bytes.length;
    assertFormat(isWithinPage, 'a subheader lies outside its page');
    const content = bytes.subarray(offset, offset + length);
    subheaders.push({ bytes: content, compression, mayBeRow: type === 1 });
  }
  return subheaders;
}

export function readPage(file: ByteSource, layout: Layout, index: number): Page {
  const { headerLength, pageLength, wordLength, isLittleEndian } = layout;
  const bytes = file.read(headerLength + index * pageLength, pageLength);
  const cursor = new Cursor(bytes, isLittleEndian).seek(4 * wordLength);
  const [type, blockCount, subheaderCount] = [2, 2, 2, 2].map((size) => cursor.readUnsigned(size));
  if (type & INDEX_PAGE_FLAG) return { subheaders: [], hasDeletedRows: false };
  const kind = (type >> 8) & 15;
  assertFormat(Object.values(PageKind).includes(kind), `the page type ${type} is unknown`);
  const hasDeletedRows = (type & DELETED_ROWS_FLAG) !== 0;
  if (kind === PageKind.data) {
    const rows = { bytes: bytes.subarray(cursor.offset), count: blockCount };
    return { subheaders: [], hasDeletedRows, rows };
  }
  const subheaders = readSubheaders(bytes, cursor, subheaderCount, wordLength);
  if (kind !== PageKind.mixed) return { subheaders, hasDeletedRows };
  // SAS aligns the rows to 8 bytes. Stat/Transfer does not, and leaves no blank padding.
  const isPadded =
    cursor.offset % 8 === 4 &&
    (/^(00|20)\1{3}$/.test(bytes.toString('hex', cursor.offset, cursor.offset + 4)) ||
      !isFromStatTransfer(file, layout));
  const rows = { bytes: bytes.subarray(cursor.offset + (isPadded ? 4 : 0)) };
  return { subheaders, hasDeletedRows, rows };
}

/** Stat/Transfer writes a release of SAS without a minor version. */
function isFromStatTransfer(file: ByteSource, { headerLength }: Layout): boolean {
  return /[89]\.0000M0/.test(file.read(0, Math.min(headerLength, 256)).toString('latin1'));
}
