import { quote } from '../../../engine/data/names.ts';
import type { Warning } from '../../../schema/diagnostic.ts';
import { Cursor } from '../../binary/cursor.ts';
import {
  createFloat64Decoder,
  createRecordBatches,
  createTextDecoder,
  type RecordField,
} from '../../binary/records.ts';
import { type FieldDecoder, loadFieldDecoder } from '../../binary/text.ts';
import { createDurationMeasure, createTimeMeasure, createUnitMeasure } from '../../measures.ts';
import {
  assertFormat,
  type ByteSource,
  type FileFormat,
  type Measure,
  type TableReader,
} from '../format.ts';
import { readCases, SYSTEM_MISSING } from './cases.ts';
import { type Dictionary, readDictionary, type Variable } from './dictionary.ts';

/** Each measure, with the codes of the print formats that indicate it. */
const MEASURES: [Measure, number[]][] = [
  [createTimeMeasure(1000, Date.UTC(1582, 9, 14)), [20, 22, 23, 24, 28, 29, 30, 38, 39, 41]],
  [createDurationMeasure(1000), [21, 25, 40]],
  [createUnitMeasure('%'), [31]],
  [createUnitMeasure('$'), [4]],
];

/** The bytes that a string spans: one byte of padding follows each 255. */
function getStoredWidth(width: number): number {
  return width + Math.floor((width - 1) / 255);
}

function createSegmentDecoder(decodeField: FieldDecoder): FieldDecoder {
  return (bytes, start = 0, end = bytes.length) => {
    const segments: Buffer[] = [];
    for (let offset = start; offset < end; offset += 256)
      segments.push(bytes.subarray(offset, Math.min(end, offset + 255)));
    return decodeField(Buffer.concat(segments));
  };
}

function toField(
  variable: Variable,
  { isLittleEndian, slotCount }: Dictionary,
  decodeField: FieldDecoder,
): RecordField {
  const { slot, width, formatType, hasMissingRange } = variable;
  const storedWidth = width === 0 ? 8 : getStoredWidth(width);
  assertFormat(8 * slot + storedWidth <= 8 * slotCount, 'a variable lies outside the case');
  const decodeValue = (bytes: Buffer): number | string =>
    width === 0 ? new Cursor(bytes, isLittleEndian).readFloat64() : decodeField(bytes);
  const missingValues = variable.missingValues.map(decodeValue);
  const [low, high] = hasMissingRange ? missingValues.splice(0, 2) : [NaN, NaN];
  const field = {
    header: decodeField(variable.longName ?? variable.shortName),
    label: variable.label && decodeField(variable.label),
    valueLabels: new Map(
      variable.valueLabels.map(([value, label]) => [decodeValue(value), decodeField(label)]),
    ),
    ...(variable.missingValues.length > 0 && {
      isMissing: (value: number | string) =>
        (value >= low && value <= high) || missingValues.includes(value),
    }),
  };
  if (width > 0) {
    const decodeText = width > 255 ? createSegmentDecoder(decodeField) : decodeField;
    return { ...field, decode: createTextDecoder(8 * slot, storedWidth, decodeText) };
  }
  return {
    ...field,
    measure: MEASURES.find(([, types]) => types.includes(formatType))?.[0],
    decode: createFloat64Decoder(8 * slot, isLittleEndian, SYSTEM_MISSING),
  };
}

function describeWeighting({ header }: RecordField): Warning {
  return {
    code: 'file-weights',
    columns: [header],
    message: `SPSS weights this file's cases by ${quote(header)}. Ceteris does so only if that column is given as the weights or the counts.`,
  };
}

async function openSpss(file: ByteSource): Promise<TableReader> {
  const dictionary = readDictionary(file);
  const { variables, slotCount, weightSlot } = dictionary;
  const decodeField = await loadFieldDecoder(dictionary.encoding);
  const fields = variables.map((variable) => toField(variable, dictionary, decodeField));
  const { blocks, expectedRowCount } = readCases(file, dictionary);
  return {
    fields,
    expectedRowCount,
    batches: createRecordBatches(fields, 8 * slotCount, blocks),
    warnings: fields.filter((_, j) => variables[j].slot === weightSlot - 1).map(describeWeighting),
  };
}

export const spssFormat: FileFormat = { name: 'SPSS', extensions: ['sav', 'zsav'], open: openSpss };
