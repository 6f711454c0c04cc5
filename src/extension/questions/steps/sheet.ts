import type { SheetList } from '../../../schema/profile.ts';
import { createPick, type Question, type Step } from '../question.ts';

/** An answer that changes `sheet` makes the caller of the state machine start again on that sheet. */
export function createSheetQuestion({ names, current }: SheetList): Question {
  return createPick({
    placeholder: 'Sheet: which one holds the data?',
    rows: names.map((name) => ({ label: name, picked: name === current, value: name })),
    accept: (sheet) => (sheet === current ? {} : { sheet }),
  });
}

export const sheetStep: Step = {
  label: 'Sheet',
  fields: ['sheet'],
  describe: ({ preview }) => preview.sheets?.current,
  ask: ({ preview }) => preview.sheets && createSheetQuestion(preview.sheets),
};
