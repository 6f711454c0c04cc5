// What the editor suggests for a time-to-event outcome.
import { InputError } from '../../../schema/errors.ts';
import type { Request } from '../../../schema/request.ts';
import type { FollowUpSuggestions } from '../../../schema/survival.ts';
import { normalizeName } from '../../data/column-kind.ts';
import { applyDeclarations } from '../../data/declarations.ts';
import { selectColumnRows, toCategorical } from '../../data/levels.ts';
import { getColumns } from '../../data/names.ts';
import type { Column, Table } from '../../data/table.ts';
import {
  classifyFollowUp,
  isDuration,
  isDurationName,
  isFollowUpName,
  isStatus,
  isStatusName,
} from '../../diagnostics/other-designs/follow-up-time.ts';
import { Random } from '../../numeric/random.ts';
import { applyRowFilter } from '../../study/row-filter.ts';
import { listStartColumns, readDurations } from './durations.ts';
import { suggestHorizons } from './horizon.ts';
import { describeReading, listLevels, listStatusReadings } from './status.ts';

const SAMPLE_ROW_COUNT = 2000;
const MAX_CANDIDATES = 8;
const END_DATE_NAME =
  /(^| )(end|ended|exit|stop|last|event|death|censor\w*|fu|follow ?up|outcome)( |$)/;

/** A look-up of the column that seems to hold a status's follow-up time. It considers only names that suggest one. */
export function createTimeFinder(table: Table): (status: Column) => string | undefined {
  const rows = new Random(1, 'follow-up').sample(table.rowCount, SAMPLE_ROW_COUNT);
  const usable = table.columns.filter(({ fault }) => !fault);
  const durations = usable
    .filter(({ name }) => isDurationName(name))
    .sort((a, b) => Number(isFollowUpName(b.name)) - Number(isFollowUpName(a.name)))
    .slice(0, MAX_CANDIDATES)
    .map((column) => selectColumnRows(column, rows))
    .filter(isDuration);
  const endDate = usable.find(
    (column) =>
      column.kind === 'numeric' &&
      column.time &&
      END_DATE_NAME.test(normalizeName(column.name)) &&
      listStartColumns(table, column).length > 0,
  );
  return (whole) => {
    if (!endDate && durations.length === 0) return undefined;
    const status = selectColumnRows(whole, rows);
    if (!isStatus(status)) return undefined;
    // Among several endpoints, os_time goes with os_status.
    const words = new Set(normalizeName(status.name).split(' '));
    const sharesWord = ({ name }: Column): number =>
      Number(
        normalizeName(name)
          .split(' ')
          .some((word) => words.has(word)),
      );
    const duration = durations
      .toSorted((a, b) => sharesWord(b) - sharesWord(a))
      .find((time) => classifyFollowUp(time, status, false) === 'censored');
    return (duration ?? (isStatusName(status.name) ? endDate : undefined))?.name;
  };
}

/** The answers that the data allow, once the request names a follow-up time. */
export function suggestFollowUp(undeclared: Table, request: Request): FollowUpSuggestions {
  const suggestions: FollowUpSuggestions = { starts: [], readings: [], horizons: [] };
  try {
    const { table } = applyRowFilter(applyDeclarations(undeclared, request), request);
    const names = [request.treatment, request.outcome, request.time!, request.start];
    const [treatment, outcome, time, start] = getColumns(
      table,
      names.filter((name) => name !== undefined),
    );
    const labels = listLevels(outcome).map(({ label }) => label);
    if (time.kind === 'numeric' && time.time) {
      suggestions.starts = listStartColumns(table, time).map(({ name }) => name);
      if (!start && suggestions.starts.length > 0) return suggestions;
    }
    const { values, unit } = readDurations(table, time, start);
    const readings = listStatusReadings(outcome, values, {});
    return {
      ...suggestions,
      unit,
      readings: readings.map((reading) => ({
        ...reading,
        label: describeReading(reading, labels),
      })),
      horizons: suggestHorizons(values, toCategorical(treatment).codes, unit),
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The run asks any question that has remedies.
    const isAnswerable = error.diagnostics.some(({ remedies }) => remedies.length > 0);
    return { ...suggestions, refusal: isAnswerable ? undefined : error.message };
  }
}
