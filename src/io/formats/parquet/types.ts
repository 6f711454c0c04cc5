// Parquet's logical types as cells.
import type { SchemaElement } from 'hyparquet';
import { MILLISECONDS_PER_DAY } from '../../../engine/data/levels.ts';
import { widenFloat32 } from '../../binary/float32.ts';
import { createDurationMeasure, createTimeMeasure } from '../../measures.ts';
import type { Cell, Field } from '../format.ts';

const TICK_MILLISECONDS: Record<string, number> = { MILLIS: 1, MICROS: 1e-3, NANOS: 1e-6 };
/** An interval's month has no fixed length. DuckDB and PostgreSQL take 30 days. */
const DAYS_PER_MONTH = 30;

export interface ParquetField extends Field {
  /** Converts a value that is not null. */
  toCell(value: unknown): Cell;
  /** Every cell is a number. */
  isNumeric: boolean;
}

function toGenericCell(value: unknown): Cell {
  if (typeof value === 'string' || typeof value === 'number') return value;
  if (typeof value === 'boolean') return String(value);
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return JSON.stringify(value, (_, part: unknown) =>
    typeof part === 'bigint' ? String(part) : part,
  );
}

/** An unscaled integer, or its bytes in big-endian two's complement. */
function toDecimalCell(value: unknown, scale: number): Cell {
  const unscaled =
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString('hex')}`))
      : BigInt(value as bigint);
  if (scale <= 0) return toGenericCell(unscaled);
  const toString = (): string => {
    const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0');
    return `${unscaled < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  };
  return { value: Number(`${unscaled}e-${scale}`), toString };
}

function toIntervalMilliseconds(value: unknown): number {
  const bytes = Buffer.from(value as Uint8Array);
  const [months, days, milliseconds] = [0, 4, 8].map((offset) => bytes.readUInt32LE(offset));
  return (DAYS_PER_MONTH * months + days) * MILLISECONDS_PER_DAY + milliseconds;
}

/** The fields for a type that the library would reject, round, or leave without its unit. */
function findConversion(element: SchemaElement): Partial<ParquetField> | undefined {
  const { converted_type: legacy = '', logical_type: logical } = element;
  const [legacyName, legacyUnit] = legacy.split('_');
  const name = logical?.type ?? legacyName;
  const tick = TICK_MILLISECONDS[logical && 'unit' in logical ? logical.unit : legacyUnit];
  if (name === 'TIME') return { measure: createDurationMeasure(tick) };
  if (name === 'TIMESTAMP') return { measure: createTimeMeasure(tick) };
  if (name === 'DATE') return { measure: createTimeMeasure(MILLISECONDS_PER_DAY) };
  if (name === 'INTERVAL')
    return { measure: createDurationMeasure(1), toCell: toIntervalMilliseconds };
  if (name !== 'DECIMAL') return undefined;
  const scale = Math.min(400, logical?.type === 'DECIMAL' ? logical.scale : (element.scale ?? 0));
  return { isNumeric: false, toCell: (value) => toDecimalCell(value, scale) };
}

/** Removes from `element` any annotation that is converted here, so that the library returns raw values. */
export function createField(element: SchemaElement, durationTick?: number): ParquetField {
  const field = { header: element.name, isNumeric: true, toCell: Number };
  const { type } = element;
  if (type === undefined || element.repetition_type === 'REPEATED')
    return { ...field, isNumeric: false, toCell: toGenericCell };
  const conversion = findConversion(element);
  if (conversion) {
    element.converted_type = element.logical_type = undefined;
    return { ...field, ...conversion };
  }
  if (durationTick) return { ...field, measure: createDurationMeasure(durationTick) };
  if (type === 'INT96') return { ...field, measure: createTimeMeasure(1) };
  if (type === 'FLOAT') return { ...field, toCell: (value) => widenFloat32(value as number) };
  if (type === 'DOUBLE' || type === 'INT32') return field;
  return { ...field, isNumeric: false, toCell: toGenericCell };
}
