// The subheaders that describe the rows and columns of a .sas7bdat file.
import { Cursor } from '../../binary/cursor.ts';
import type { FieldDecoder } from '../../binary/text.ts';
import { checkColumnCount } from '../../limits.ts';
import { assertFormat, type ByteSource } from '../format.ts';
import { type Decompressor, expandRoss, expandRunLength } from './compression.ts';
import { type Layout, readPage, type Subheader } from './pages.ts';

const SIGNATURES = {
  0xf7f7f7f7: 'rowSize',
  0xf6f6f6f6: 'columnSize',
  0xfffffffd: 'text',
  0xffffffff: 'names',
  0xfffffffc: 'attributes',
  0xfffffbfe: 'format',
  0xfffffc00: 'other',
  0xfffffffe: 'other',
  0xfffffffb: 'other',
  0xfffffffa: 'other',
  0xfffffff9: 'other',
} as const;
type SubheaderKind = (typeof SIGNATURES)[keyof typeof SIGNATURES] | 'row';

export interface Variable {
  name: string;
  label: string;
  displayFormat: string;
  isNumeric: boolean;
  offset: number;
  width: number;
}

export interface Metadata {
  recordLength: number;
  rowCount: number;
  mixedPageRowCount: number;
  decompress?: Decompressor;
  variables: Variable[];
}

export function classifySubheader(subheader: Subheader, layout: Layout): SubheaderKind {
  const { bytes, compression, mayBeRow } = subheader;
  if (compression !== 0 || bytes.length < 2 * layout.wordLength) return mayBeRow ? 'row' : 'other';
  const cursor = new Cursor(bytes, layout.isLittleEndian);
  const first = cursor.readUnsigned(4);
  // An 8-byte signature is sign-extended or zero-extended, so its significant half may be either.
  const second = layout.wordLength === 8 ? cursor.readUnsigned(4) : first;
  const isExtension = (word: number): boolean => word === 0 || word === 0xffffffff;
  const signature = !layout.isLittleEndian && isExtension(first) ? second : first;
  const kind = SIGNATURES[signature as keyof typeof SIGNATURES] as SubheaderKind | undefined;
  const isSizeRecord = kind === 'rowSize' || kind === 'columnSize';
  const isExtended = layout.wordLength === 4 || isExtension(first) || isExtension(second);
  if (kind && (isExtended || isSizeRecord)) return kind;
  return mayBeRow ? 'row' : 'other';
}

/** The metadata subheaders by kind. They precede the rows, and amendments follow them. */
function collectSubheaders(file: ByteSource, layout: Layout): Map<SubheaderKind, Buffer[]> {
  const byKind = new Map<SubheaderKind, Buffer[]>();
  /** Returns whether the page holds rows. */
  const collectPage = (index: number): boolean => {
    const { subheaders, rows } = readPage(file, layout, index);
    const kinds = subheaders.map((subheader) => classifySubheader(subheader, layout));
    kinds.forEach((kind, k) => {
      if (!byKind.has(kind)) byKind.set(kind, []);
      if (kind !== 'row') byKind.get(kind)!.push(subheaders[k].bytes);
    });
    return rows !== undefined || kinds.includes('row');
  };
  const hasRows = (index: number): boolean => {
    const { subheaders, rows } = readPage(file, layout, index);
    return !!rows || subheaders.some((item) => classifySubheader(item, layout) === 'row');
  };
  let firstRowPage = 0;
  while (firstRowPage < layout.pageCount && !collectPage(firstRowPage)) firstRowPage++;
  let firstAmendment = layout.pageCount;
  while (firstAmendment > firstRowPage + 1 && !hasRows(firstAmendment - 1)) firstAmendment--;
  for (let index = firstAmendment; index < layout.pageCount; index++) collectPage(index);
  return byKind;
}

export function readMetadata(
  file: ByteSource,
  layout: Layout,
  decodeField: FieldDecoder,
): Metadata {
  const { wordLength: word, isLittleEndian } = layout;
  const subheaders = collectSubheaders(file, layout);
  const listCursors = (kind: SubheaderKind): Cursor[] =>
    (subheaders.get(kind) ?? []).map((bytes) => new Cursor(bytes, isLittleEndian));
  const [[rowSize], [columnSize]] = [listCursors('rowSize'), listCursors('columnSize')];
  assertFormat(rowSize && columnSize, 'it does not state its size');
  const columnCount = columnSize.seek(word).readUnsigned(word);
  checkColumnCount(file.source, columnCount);

  const texts = (subheaders.get('text') ?? []).map((bytes) => bytes.subarray(word));
  const readText = (cursor: Cursor): string => {
    const [index, offset, length] = [2, 2, 2].map((size) => cursor.readUnsigned(size));
    if (length === 0) return '';
    assertFormat(offset + length <= texts[index]?.length, 'a name lies outside its text block');
    return decodeField(texts[index], offset, offset + length);
  };
  /** A cursor at each entry of the subheaders of `kind`, which have a fixed prefix and suffix. */
  const listEntries = (kind: SubheaderKind, entryLength: number): Cursor[] => {
    const entries: Cursor[] = [];
    for (const cursor of listCursors(kind)) {
      cursor.seek(word + 8);
      while (cursor.remainingLength >= entryLength + word + 4 && entries.length <= columnCount)
        entries.push(new Cursor(cursor.readBytes(entryLength), isLittleEndian));
    }
    return entries;
  };
  const names = listEntries('names', 8);
  const attributes = listEntries('attributes', word + 8);
  const formats = listCursors('format');
  assertFormat(
    columnCount > 0 && names.length === columnCount && attributes.length === columnCount,
    'its list of variables is incomplete',
  );
  const variables = attributes.map((cursor, j): Variable => {
    const format = formats.at(j)?.seek(22 + 3 * word);
    return {
      name: readText(names[j]),
      displayFormat: format ? readText(format) : '',
      label: format ? readText(format) : '',
      offset: cursor.readUnsigned(word),
      width: cursor.readUnsigned(4),
      isNumeric: cursor.skip(2).readUnsigned(1) === 1,
    };
  });
  const method = texts.at(0)?.toString('latin1', 0, 64) ?? '';
  return {
    recordLength: rowSize.seek(5 * word).readUnsigned(word),
    rowCount: rowSize.readUnsigned(word),
    mixedPageRowCount: rowSize.seek(15 * word).readUnsigned(word),
    decompress: method.includes('SASYZCR2')
      ? expandRoss
      : method.includes('SASYZCRL')
        ? expandRunLength
        : undefined,
    variables,
  };
}
