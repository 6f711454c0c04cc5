// Number formats, which say both how a cell is displayed and what its number means.
import { MILLISECONDS_PER_DAY } from '../../../engine/data/levels.ts';
import { parseCell } from '../../cells.ts';
import { DURATION_UNIT, PERCENTAGE, toDayCount, toMinutes } from '../../measures.ts';
import type { Cell, Measure, TypedCell } from '../format.ts';
import type { Archive } from './archive.ts';

/** Turns a stored number into a cell. */
export type CellStyle = (stored: number) => Cell;

/** The serial number of 1970-01-01, and of 1904-01-01, in the 1900 date system. */
export const UNIX_EPOCH_SERIAL = 25_569;
export const SERIAL_OF_1904 = 1462;
/** The 1900 system counts a 29 February 1900. */
const FIRST_TRUE_SERIAL = 61;
/** Excel shows these built-in formats in the reader's locale, so they get an unambiguous one. */
const LOCALE_DATE_FORMATS = new Map([
  ...[14, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58].map((id) => [id, 'yyyy-mm-dd'] as const),
  [22, 'yyyy-mm-dd hh:mm'],
]);
const MAX_PATTERN_LENGTH = 255;

type NumberFormatter = typeof import('numfmt');

interface Style extends Measure {
  display(stored: number): string;
}

class StyledCell implements TypedCell {
  private readonly stored: number;
  private readonly style: Style;

  constructor(stored: number, style: Style) {
    this.stored = stored;
    this.style = style;
  }

  get value(): number {
    return this.style.convert(this.stored);
  }

  get isTime(): boolean | undefined {
    return this.style.isTime;
  }

  get unit(): string | undefined {
    return this.style.unit;
  }

  toString(): string {
    return this.style.display(this.stored);
  }
}

function convertSerial(serial: number): number {
  const days = serial - UNIX_EPOCH_SERIAL + (serial < FIRST_TRUE_SERIAL ? 1 : 0);
  return toDayCount(days * MILLISECONDS_PER_DAY);
}

function createStyle(numfmt: NumberFormatter, pattern: string, serialOffset: number): Style {
  const display = (stored: number): string =>
    numfmt.format(pattern, stored, { throws: false, nbsp: false }).trim();
  const { isDate, isPercent } = numfmt.getFormatInfo(pattern);
  if (isPercent) return { ...PERCENTAGE, display };
  if (!isDate) return { unit: parseCell(display(1234)).unit, convert: (value) => value, display };
  const { year, month, day } = numfmt.getFormatDateInfo(pattern);
  if (!year && !month && !day) {
    const convert = (days: number): number => toMinutes(Math.round(days * MILLISECONDS_PER_DAY));
    return { unit: DURATION_UNIT, convert, display };
  }
  return {
    isTime: true,
    convert: (serial) => convertSerial(serial + serialOffset),
    display: (serial) => display(serial + serialOffset),
  };
}

function toCellStyle(numfmt: NumberFormatter, pattern: string, serialOffset: number): CellStyle {
  const isUsable = pattern.length <= MAX_PATTERN_LENGTH && numfmt.isValidFormat(pattern);
  if (!isUsable || /^(general|@|)$/i.test(pattern)) return (stored) => stored;
  const style = createStyle(numfmt, pattern, serialOffset);
  // Padding with zeros marks a code, such as the postal code 02134.
  if (/^00+$/.test(pattern))
    return (stored) => (Number.isInteger(stored) ? style.display(stored) : stored);
  return (stored) => new StyledCell(stored, style);
}

/** The style of each cell format, by its index. */
export async function readStyles(
  archive: Archive,
  path: string,
  serialOffset: number,
): Promise<CellStyle[]> {
  const numfmt = await import('numfmt');
  const patterns = new Map<number, string>(LOCALE_DATE_FORMATS);
  const formatIds: number[] = [];
  let section = '';
  await archive.parse(path, {
    onOpen(name, getAttributes, decode) {
      if (/^(numFmts|cellXfs|cellStyleXfs|dxfs)$/.test(name)) section = name;
      if (section === 'cellXfs' && name === 'xf') formatIds.push(Number(getAttributes().numFmtId));
      if (section !== 'numFmts' || name !== 'numFmt') return;
      const { numFmtId, formatCode = '' } = getAttributes();
      patterns.set(Number(numFmtId), decode(formatCode));
    },
  });
  const getPattern = (id: number): string => patterns.get(id) ?? numfmt.getFormatFromId(id) ?? '';
  const styles = new Map(
    [...new Set(formatIds)].map((id) => [id, toCellStyle(numfmt, getPattern(id), serialOffset)]),
  );
  return formatIds.map((id) => styles.get(id)!);
}
