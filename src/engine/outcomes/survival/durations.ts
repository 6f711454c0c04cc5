// Follow-up times from a column of durations, or from a start and an end.
import { createBlockingError, InputError } from '../../../schema/errors.ts';
import { formatCount } from '../../../schema/format.ts';
import { normalizeName } from '../../data/column-kind.ts';
import { countSpellings } from '../../data/levels.ts';
import { pluralize, quote } from '../../data/names.ts';
import { getFileRowNumber, type Column, type NumericColumn, type Table } from '../../data/table.ts';
import { indicesWhere } from '../../numeric/arrays.ts';

export interface Durations {
  /** From 0 up, or NaN where missing. */
  values: Float64Array;
  unit?: string;
}

const UNIT_NAME = /(?:^| )(minute|hour|day|week|month|year)s?(?: |$)/;
const START_NAME = /start|entry|enrol|random|index|begin|baseline|diagnos|admi|sign ?up|join/;
const BIRTH_NAME = /birth|dob|born/;

function validateNumeric(column: Column, role: string): NumericColumn {
  // A time such as ">60" or "12+" is censored there, and must not be taken as missing.
  const unreadable = countSpellings(column).find(({ kind }) => kind !== 'missing');
  if (column.kind === 'numeric' && !unreadable) return column;
  const example = column.kind === 'numeric' ? unreadable!.text : (column.levels[0] ?? '');
  throw new InputError(
    'bad-time',
    `The ${role} ${quote(column.name)} holds text such as ${quote(example)}. It must hold plain numbers or dates, with any censoring in the outcome.`,
  );
}

/** The columns of dates that precede `end` in nearly every row, the likeliest start of follow-up first. */
export function listStartColumns({ columns }: Table, end: NumericColumn): NumericColumn[] {
  const rankName = ({ name }: Column): number =>
    Number(START_NAME.test(normalizeName(name))) - Number(BIRTH_NAME.test(normalizeName(name)));
  return columns
    .filter((column): column is NumericColumn => column.kind === 'numeric' && column.time === true)
    .filter(({ values, fault }) => {
      const count = (sign: number): number =>
        indicesWhere(values.length, (row) => sign * (end.values[row] - values[row]) > 0).length;
      return !fault && count(1) > 20 * count(-1);
    })
    .sort((a, b) => rankName(b) - rankName(a));
}

export function inferTimeUnit({
  name,
  label = '',
  time,
  format,
}: NumericColumn): string | undefined {
  if (time) return 'days';
  if (format?.unit === 'minutes') return format.unit;
  const unit = UNIT_NAME.exec(normalizeName(`${name} ${label}`))?.[1];
  return unit && `${unit}s`;
}

export function readDurations(table: Table, timeColumn: Column, startColumn?: Column): Durations {
  const end = validateNumeric(timeColumn, 'follow-up time');
  const start = startColumn && validateNumeric(startColumn, 'start of follow-up');
  if (end.time && !start) {
    throw createBlockingError({
      code: 'no-start',
      columns: [end.name],
      message: `${quote(end.name)} holds dates, so it gives the end of follow-up. Name the column with its start.`,
      remedies: listStartColumns(table, end).map(({ name }) => ({
        label: `Follow-up starts at ${name}`,
        patch: { set: { start: name } },
      })),
    });
  }
  if (start && Boolean(start.time) !== Boolean(end.time)) {
    throw new InputError(
      'bad-time',
      `The start ${quote(start.name)} and the end ${quote(end.name)} must both be dates or both be numbers. A duration needs no start.`,
    );
  }
  // Rounding keeps equal differences of decimals tied.
  const values = start
    ? end.values.map((value, row) => Math.round((value - start.values[row]) * 1e9) / 1e9)
    : end.values;
  const negativeRows = indicesWhere(values.length, (row) => values[row] < 0);
  if (negativeRows.length === 0) return { values, unit: inferTimeUnit(end) };
  const fault = start ? `is before the start ${quote(start.name)}` : 'is negative';
  const code = values[negativeRows[0]];
  const isCode = !start && negativeRows.every((row) => values[row] === code);
  throw createBlockingError({
    code: 'negative-time',
    columns: [end.name],
    message: `The follow-up time ${quote(end.name)} ${fault} in ${pluralize(negativeRows.length, 'row')}, first in data row ${formatCount(getFileRowNumber(table, negativeRows[0]))}. Correct or remove those rows.`,
    remedies: isCode
      ? [{ label: `${code} means missing`, patch: { set: { missing: [`${end.name}=${code}`] } } }]
      : [],
  });
}
