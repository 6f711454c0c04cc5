import { MILLISECONDS_PER_DAY } from '../../../engine/data/levels.ts';
import { Cursor } from '../../binary/cursor.ts';
import { widenFloat32 } from '../../binary/float32.ts';
import {
  createFloat64Decoder,
  createNumberDecoder,
  createRecordBatches,
  createTextDecoder,
  readRecordBlocks,
  type RecordField,
} from '../../binary/records.ts';
import { checkRowCount } from '../../limits.ts';
import { createDurationMeasure, createTimeMeasure, toDayCount } from '../../measures.ts';
import {
  assertFormat,
  type ByteSource,
  type FileFormat,
  type Measure,
  type TableReader,
} from '../format.ts';
import {
  type Dictionary,
  expectTag,
  type NumberType,
  readDictionary,
  readLabelSets,
  type StorageType,
} from './dictionary.ts';

const WIDTHS = { byte: 1, int: 2, long: 4, float: 4, double: 8, strL: 8 };
const EPOCH = Date.UTC(1960, 0);
const MONTHS_PER_PERIOD: Record<string, number> = { m: 1, q: 3, h: 6 };
/** The codes of `.` by type. Those of `.a` to `.z` follow, in steps of 1 or of 1/4096 of this. */
const MISSING = { byte: 101, int: 32741, long: 2147483621, float: 2 ** 127, double: 2 ** 1023 };

/** `.` is NaN, and `.a` to `.z` take their codes as doubles, so that they keep their labels. */
function toMissingValue(letterIndex: number): number {
  return letterIndex >= 1 && letterIndex <= 26 ? MISSING.double * (1 + letterIndex / 4096) : NaN;
}

function isLetterCode(value: number | string): boolean {
  return (value as number) > MISSING.double;
}

function decodeInteger(value: number, missingCode: number): number {
  return value < missingCode ? value : toMissingValue(value - missingCode);
}

function createNumberReader(
  type: Exclude<NumberType, 'double'>,
  isLittleEndian: boolean,
): (view: DataView, offset: number) => number {
  const missingCode = MISSING[type];
  switch (type) {
    case 'byte':
      return (view, offset) => decodeInteger(view.getInt8(offset), missingCode);
    case 'int':
      return (view, offset) => decodeInteger(view.getInt16(offset, isLittleEndian), missingCode);
    case 'long':
      return (view, offset) => decodeInteger(view.getInt32(offset, isLittleEndian), missingCode);
    case 'float':
      return (view, offset) => {
        const value = view.getFloat32(offset, isLittleEndian);
        if (value < missingCode) return widenFloat32(value);
        return toMissingValue(4096 * (value / missingCode - 1));
      };
  }
}

/** A week, month, quarter or half-year stands for its first day. A year stays a number. */
function findMeasure(displayFormat: string): Measure | undefined {
  const [, period, details] = /^%-?(?:t|(?=d))([cCdwmqh])(.*)/.exec(displayFormat) ?? [];
  if (period === undefined) return undefined;
  if (period === 'd') return createTimeMeasure(MILLISECONDS_PER_DAY, EPOCH);
  if (period.toLowerCase() === 'c') {
    const isTimeOfDay = details !== '' && !/[yndj]|mon/i.test(details);
    return isTimeOfDay ? createDurationMeasure(1) : createTimeMeasure(1, EPOCH);
  }
  const getStart = (count: number): number => {
    if (period !== 'w') return Date.UTC(1960, count * MONTHS_PER_PERIOD[period]);
    const yearCount = Math.floor(count / 52);
    return Date.UTC(1960 + yearCount, 0, 1 + 7 * (count - 52 * yearCount));
  };
  return { isTime: true, convert: (count) => toDayCount(getStart(count)) };
}

/** The long strings, by the variable and the observation that first held each. */
function readLongStrings(file: ByteSource, dictionary: Dictionary): Map<string, string> {
  const { release, isLittleEndian, sections, decodeField } = dictionary;
  const cursor = expectTag(new Cursor(file, isLittleEndian).seek(sections!.strings), '<strls>');
  const strings = new Map([['0,0', '']]);
  while (cursor.readAscii(3) === 'GSO') {
    const key = [cursor.readUnsigned(4), cursor.readUnsigned(release === 117 ? 4 : 8)].join();
    const length = cursor.skip(1).readUnsigned(4);
    strings.set(key, decodeField(cursor.readBytes(length)));
  }
  return strings;
}

function createLongStringDecoder(
  offset: number,
  { release, isLittleEndian }: Dictionary,
  getStrings: () => Map<string, string>,
): RecordField['decode'] {
  // The 8 bytes are split between the two numbers. In format 119, ReadStat keeps the split of 118.
  const variableWidths = release === 117 ? [4] : release === 118 ? [2] : [3, 2];
  return ({ bytes, recordLength, rowCount }) => {
    const cursor = new Cursor(bytes, isLittleEndian);
    return Array.from({ length: rowCount }, (_, row) => {
      const findText = (width: number): string | undefined => {
        const variable = cursor.seek(row * recordLength + offset).readUnsigned(width);
        return getStrings().get(`${variable},${cursor.readUnsigned(8 - width)}`);
      };
      const text = variableWidths.map(findText).find((found) => found !== undefined);
      assertFormat(text !== undefined, 'a long string is absent');
      return text;
    });
  };
}

function getWidth(type: StorageType): number {
  return typeof type === 'number' ? type : WIDTHS[type];
}

function toValueLabels(labelSet: [number, string][] = []): Map<number, string> {
  return new Map([
    ...Array.from(
      'abcdefghijklmnopqrstuvwxyz',
      (letter, k) => [toMissingValue(k + 1), `.${letter}`] as const,
    ),
    ...labelSet.map(([value, label]) => [decodeInteger(value, MISSING.long), label] as const),
  ]);
}

async function openStata(file: ByteSource): Promise<TableReader> {
  const dictionary = await readDictionary(file);
  const { variables, rowCount, dataOffset, isLittleEndian, decodeField } = dictionary;
  assertFormat(variables.length > 0, 'it has no variables');
  const recordLength = variables.reduce((sum, { type }) => sum + getWidth(type), 0);
  const labelSets = readLabelSets(file, dictionary, dataOffset + rowCount * recordLength);
  checkRowCount(file.source, rowCount);
  const valueLabels = new Map([...labelSets].map(([name, set]) => [name, toValueLabels(set)]));
  const defaultLabels = toValueLabels();
  let longStrings: Map<string, string> | undefined;
  const getStrings = (): Map<string, string> => (longStrings ??= readLongStrings(file, dictionary));

  let nextOffset = 0;
  const fields = variables.map((variable): RecordField => {
    const { name: header, label, type } = variable;
    const offset = nextOffset;
    nextOffset += getWidth(type);
    if (typeof type === 'number')
      return { header, label, decode: createTextDecoder(offset, type, decodeField) };
    if (type === 'strL')
      return { header, label, decode: createLongStringDecoder(offset, dictionary, getStrings) };
    return {
      header,
      label,
      measure: findMeasure(variable.displayFormat),
      valueLabels: valueLabels.get(variable.labelSetName) ?? defaultLabels,
      isMissing: isLetterCode,
      decode:
        type === 'double'
          ? createFloat64Decoder(offset, isLittleEndian, MISSING.double)
          : createNumberDecoder(offset, createNumberReader(type, isLittleEndian)),
    };
  });
  const blocks = readRecordBlocks(file, dataOffset, recordLength, rowCount);
  const batches = createRecordBatches(fields, recordLength, blocks);
  return { fields, expectedRowCount: rowCount, batches, warnings: [] };
}

export const stataFormat: FileFormat = { name: 'Stata', extensions: ['dta'], open: openStata };
