import { InputError } from '../../schema/errors.ts';
import { isMissing } from '../data/levels.ts';
import { quote } from '../data/names.ts';
import type { Column, Table } from '../data/table.ts';

/** Refuses a table with one row for each event, where the treatment and the outcome never share a row. */
export function checkEventLayout(table: Table, treatment: Column, outcome: Column): void {
  let [hasTreatment, hasOutcome] = [false, false];
  for (let row = 0; row < table.rowCount; row++) {
    const [isTreatmentRow, isOutcomeRow] = [!isMissing(treatment, row), !isMissing(outcome, row)];
    if (isTreatmentRow && isOutcomeRow) return;
    hasTreatment ||= isTreatmentRow;
    hasOutcome ||= isOutcomeRow;
  }
  if (!hasTreatment || !hasOutcome) return;
  const eventColumn = table.columns.find(({ name }) => /^redcap_(event|repeat)/i.test(name));
  const layout = eventColumn
    ? `This is a REDCap export with one row per event (${quote(eventColumn.name)})`
    : 'The table seems to have one row per event or visit';
  throw new InputError(
    'one-row-per-event',
    `No row has both the treatment ${quote(treatment.name)} and the outcome ${quote(outcome.name)}. ${layout}. Reshape it from long to wide, so that each person has one row with the baseline values and the outcome.`,
  );
}
