// The metadata of a .dta file, after Stata's `help dta`, `help dta_117` and `help dta_115`.
import { Cursor } from '../../binary/cursor.ts';
import { type FieldDecoder, loadFieldDecoder } from '../../binary/text.ts';
import { checkColumnCount } from '../../limits.ts';
import { createFileError } from '../../source.ts';
import { assertFormat, type ByteSource } from '../format.ts';

export type NumberType = 'byte' | 'int' | 'long' | 'float' | 'double';
/** A number is the width of a fixed-length string. */
export type StorageType = NumberType | 'strL' | number;

export interface Variable {
  name: string;
  type: StorageType;
  displayFormat: string;
  labelSetName: string;
  label: string;
}

export interface Dictionary {
  release: number;
  isLittleEndian: boolean;
  rowCount: number;
  variables: Variable[];
  decodeField: FieldDecoder;
  dataOffset: number;
  /** From release 117, the offsets of the sections after the data. */
  sections?: { strings: number; labels: number };
}

const NUMBER_TYPES: NumberType[] = ['byte', 'int', 'long', 'float', 'double'];
const SIGNATURE = '<stata_dta><header><release>';

export function expectTag(cursor: Cursor, tag: string): Cursor {
  assertFormat(cursor.readAscii(tag.length) === tag, `the marker ${tag} is absent`);
  return cursor;
}

/** The width of a variable's name, and of a label set's. */
export function getNameWidth(release: number): number {
  return release >= 118 ? 129 : 33;
}

function toStorageType(code: number, release: number): StorageType {
  const isTagged = release >= 117;
  if (code >= 1 && code <= (isTagged ? 2045 : 244)) return code;
  const type = code === 32768 ? 'strL' : NUMBER_TYPES[isTagged ? 65530 - code : code - 251];
  assertFormat(type, `the variable type ${code} is unknown`);
  return type;
}

function checkRelease(file: ByteSource, release: number, supported: number[]): void {
  if (supported.includes(release)) return;
  assertFormat(release >= 102 && release < 130, 'it does not begin with a Stata header');
  const predicate = `is in Stata's format ${release}, and formats 113 to 119 are read. In Stata, save it with "saveold, version(14)".`;
  throw createFileError(file.source, 'unsupported-version', predicate);
}

/** The five lists that describe the variables. From release 117, each is enclosed in tags. */
function readVariables(
  cursor: Cursor,
  release: number,
  count: number,
  decodeField: FieldDecoder,
): Variable[] {
  const readList = <T>(tag: string, length: number, readItem: () => T): T[] => {
    if (release >= 117) expectTag(cursor, `<${tag}>`);
    const items = Array.from({ length }, readItem);
    if (release >= 117) expectTag(cursor, `</${tag}>`);
    return items;
  };
  const readTexts = (tag: string, width: number): string[] =>
    readList(tag, count, () => decodeField(cursor.readBytes(width)));
  const types = readList('variable_types', count, () =>
    toStorageType(cursor.readUnsigned(release >= 117 ? 2 : 1), release),
  );
  const names = readTexts('varnames', getNameWidth(release));
  readList('sortlist', count + 1, () => cursor.skip(release === 119 ? 4 : 2));
  const formats = readTexts('formats', release >= 118 ? 57 : release >= 114 ? 49 : 12);
  const labelSetNames = readTexts('value_label_names', getNameWidth(release));
  const labels = readTexts('variable_labels', release >= 118 ? 321 : 81);
  return types.map((type, j) => ({
    name: names[j],
    type,
    displayFormat: formats[j],
    labelSetName: labelSetNames[j],
    label: labels[j],
  }));
}

async function readUntaggedDictionary(file: ByteSource): Promise<Dictionary> {
  const cursor = new Cursor(file);
  const [release, byteOrder, fileType] = cursor.readBytes(4);
  assertFormat(byteOrder <= 2 && fileType === 1, 'it does not begin with a Stata header');
  checkRelease(file, release, [113, 114, 115]);
  const isLittleEndian = (cursor.isLittleEndian = byteOrder === 2);
  const variableCount = cursor.readUnsigned(2);
  checkColumnCount(file.source, variableCount);
  const rowCount = cursor.readUnsigned(4);
  const decodeField = await loadFieldDecoder();
  // The dataset's label and timestamp come next.
  const variables = readVariables(cursor.skip(81 + 18), release, variableCount, decodeField);
  // Expansion fields have a type and a length, and end with type 0.
  for (let type = 1; type !== 0;) {
    type = cursor.readUnsigned(1);
    const length = cursor.readUnsigned(4);
    cursor.skip(length);
  }
  return { release, isLittleEndian, rowCount, variables, decodeField, dataOffset: cursor.offset };
}

async function readTaggedDictionary(file: ByteSource): Promise<Dictionary> {
  const cursor = expectTag(new Cursor(file), SIGNATURE);
  const release = Number(cursor.readAscii(3));
  checkRelease(file, release, [117, 118, 119]);
  const isLittleEndian = expectTag(cursor, '</release><byteorder>').readAscii(3) === 'LSF';
  cursor.isLittleEndian = isLittleEndian;
  const variableCount = expectTag(cursor, '</byteorder><K>').readUnsigned(release === 119 ? 4 : 2);
  checkColumnCount(file.source, variableCount);
  const rowCount = expectTag(cursor, '</K><N>').readUnsigned(release === 117 ? 4 : 8);
  cursor.skip(expectTag(cursor, '</N><label>').readUnsigned(release === 117 ? 1 : 2));
  cursor.skip(expectTag(cursor, '</label><timestamp>').readUnsigned(1));
  expectTag(cursor, '</timestamp></header><map>');
  const [data, strings, labels] = Array.from({ length: 14 }, () => cursor.readUnsigned(8)).slice(9);
  expectTag(cursor, '</map>');
  const decodeField = await loadFieldDecoder(release >= 118 ? 'utf-8' : undefined);
  const variables = readVariables(cursor, release, variableCount, decodeField);
  const dataOffset = expectTag(cursor.seek(data), '<data>').offset;
  const sections = { strings, labels };
  return { release, isLittleEndian, rowCount, variables, decodeField, dataOffset, sections };
}

export function readDictionary(file: ByteSource): Promise<Dictionary> {
  const isTagged = file.read(0, 1).toString('latin1') === SIGNATURE[0];
  return isTagged ? readTaggedDictionary(file) : readUntaggedDictionary(file);
}

/** Each label set by its name. `dataEnd` is the offset just past the last row. */
export function readLabelSets(
  file: ByteSource,
  { release, isLittleEndian, decodeField, sections }: Dictionary,
  dataEnd: number,
): Map<string, [number, string][]> {
  const cursor = new Cursor(file, isLittleEndian).seek(dataEnd);
  if (sections) expectTag(expectTag(cursor, '</data>').seek(sections.labels), '<value_labels>');
  const labelSets = new Map<string, [number, string][]>();
  while (sections ? cursor.readAscii(5) === '<lbl>' : cursor.remainingLength > 0) {
    const tableLength = cursor.readUnsigned(4);
    const name = decodeField(cursor.readBytes(getNameWidth(release)));
    const table = new Cursor(cursor.skip(3).readBytes(tableLength), isLittleEndian);
    if (sections) expectTag(cursor, '</lbl>');
    const [count, textLength] = [table.readUnsigned(4), table.readUnsigned(4)];
    assertFormat(8 * count <= table.remainingLength, 'a table of value labels is too short');
    const offsets = Array.from({ length: count }, () => table.readUnsigned(4));
    const values = Array.from({ length: count }, () => table.readInt32());
    const text = table.readBytes(textLength);
    assertFormat(
      offsets.every((offset) => offset <= textLength),
      'a value label lies outside its table',
    );
    // Only the start of a label can serve as a level.
    const readLabel = (offset: number): string =>
      decodeField(text, offset, Math.min(textLength, offset + 1024));
    labelSets.set(
      name,
      values.map((value, k) => [value, readLabel(offsets[k])]),
    );
  }
  if (sections) expectTag(cursor, 'ue_labels></stata_dta>');
  return labelSets;
}
