import type { ColumnProfile, DatasetProfile } from '../../schema/profile.ts';
import { inferControl, MAX_ARMS, suggestControl } from './arms.ts';
import { summarizeColumn, normalizeName } from '../data/column-kind.ts';
import {
  compareLabels,
  countLevels,
  getRange,
  listDistinctValues,
  toCategorical,
} from '../data/levels.ts';
import type { Column, Table } from '../data/table.ts';
import { isStatusName } from '../diagnostics/other-designs/follow-up-time.ts';
import { listPanelLayouts } from '../diagnostics/other-designs/panel.ts';
import { inferEvent, listEventCandidates } from '../outcomes/binary.ts';
import { createTimeFinder } from '../outcomes/survival/suggestions.ts';

const MAX_DISTINCT_COUNT = 100_000;
/** The layout of a panel is sought for this many of the yes/no columns. The analysis finds that of any other. */
const MAX_PANEL_TREATMENTS = 5;
const TREATMENT_NAME =
  /(^| )(treat\w*|trt|tx|arm|intervention|expos\w+|assign\w*|variant|condition|group|drug|therapy|program\w*|segment)( |$)|^[atwzd]$/;
const DOSE_NAME = /(^| )(dos(e|age)|treat\w*|expos\w+|intensity)( |$)/;
const OUTCOME_NAME =
  /(^| )(outcome|response|result|target|change|death|died|dead|mortality|surviv\w+|conver\w+|revenue|spend|sales|churn\w*|event|post|after|final)( |$)|^y$/;

function isRowNumber(values: Float64Array): boolean {
  return values.length > MAX_ARMS && values.every((value, row) => value === values[0] + row);
}

function suggestEvent(column: Column, levels: ColumnProfile['levels']): string | undefined {
  if (levels.length !== 2) return undefined;
  if (column.kind !== 'numeric') return inferEvent(levels)?.label;
  return listEventCandidates(column.name, [...listDistinctValues(column.values, 2)])?.[0];
}

/** `position` runs from 0 for the first column to 1 for the last, where outcomes tend to stand. */
function profileColumn(
  column: Column,
  position: number,
  complete: boolean,
  likelyTime?: string,
): ColumnProfile {
  const summary = summarizeColumn(column);
  const numbers = column.kind === 'numeric' ? column.values : undefined;
  const distinct = numbers
    ? listDistinctValues(numbers, MAX_DISTINCT_COUNT).length
    : summary.distinct;
  const levels = (distinct > MAX_ARMS ? [] : countLevels(toCategorical(column)))
    .map(({ label, n }) => ({ label, n }))
    .sort((a, b) => compareLabels(a.label, b.label));
  const control = inferControl(levels.map(({ label }) => label));
  const rowNumber = summary.kind === 'numeric' && isRowNumber(numbers!);
  const kind = rowNumber ? 'identifier' : summary.kind;
  // A sorted file may begin with one arm, so its start proves nothing about a constant.
  const undecided = kind === 'constant' && !complete;
  const unsuitable = rowNumber ? 'numbers the rows' : undecided ? undefined : summary.unsuitable;

  const words = normalizeName(column.name);
  const isDose = kind === 'numeric' && DOSE_NAME.test(words);
  const canTreat = undecided || isDose || (distinct >= 2 && distinct <= MAX_ARMS);
  const treatmentScore =
    1 / Math.max(2, distinct) +
    (control ? 0.5 : 0) +
    (isDose || TREATMENT_NAME.test(words) ? 2 : 0);
  const canRespond = undecided || (distinct >= 2 && (numbers !== undefined || distinct === 2));
  const outcomeScore =
    kind === 'identifier' || kind === 'time'
      ? 0.01
      : 1 +
        position +
        (OUTCOME_NAME.test(words) || (likelyTime && isStatusName(column.name)) ? 2 : 0);
  return {
    name: column.name,
    label: column.label,
    kind,
    distinct,
    missing: summary.missing,
    levels,
    range: numbers && distinct > 0 ? getRange(numbers) : undefined,
    unsuitable: unsuitable && `It ${unsuitable}`,
    isUnusable: !undecided && summary.unsuitable !== undefined,
    repeatedIdentifier: summary.repeatedIdentifier,
    defaultControl: control,
    likelyControl: suggestControl(levels.map(({ label }) => label)),
    likelyEvent: suggestEvent(column, levels),
    likelyTime,
    treatmentScore: canTreat ? treatmentScore : 0,
    outcomeScore: canRespond ? outcomeScore : 0,
  };
}

export function profileTable(table: Table, complete: boolean): DatasetProfile {
  const { length } = table.columns;
  const findTime = createTimeFinder(table);
  const columns = table.columns.map((column, j) =>
    profileColumn(column, (j + 1) / length, complete, findTime(column)),
  );
  const treatments = columns
    .filter(({ distinct }) => distinct === 2)
    .sort((a, b) => b.treatmentScore - a.treatmentScore)
    .slice(0, MAX_PANEL_TREATMENTS)
    .map(({ name }) => name);
  return {
    complete,
    rows: table.rowCount,
    columns,
    panels: complete ? listPanelLayouts(table, treatments) : undefined,
  };
}
