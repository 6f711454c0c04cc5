import { createBlockingError, InputError } from '../../schema/errors.ts';
import type { Request } from '../../schema/request.ts';
import {
  compareLabels,
  countLevels,
  listDistinctValues,
  type LevelCount,
  getLevelKey,
  findNamedLevel,
  toCategorical,
  parseTruthValue,
} from '../data/levels.ts';
import { pluralize, quote, quoteList } from '../data/names.ts';
import type { CategoricalColumn, Column } from '../data/table.ts';

export const MAX_ARMS = 20;
const CONTROL_WORD =
  /^(controls?|control (group|arm)|ctrl|placebo|sham|untreated|unexposed|not treated|no treatment|usual care|holdout)$/;
/** Labels that suggest the control without settling it. */
const LIKELY_CONTROL = /^(no|non|none|not|obs|observation|standard|usual|baseline|reference)\b/i;

/** The level that is plainly the control, if exactly one is. */
export function inferControl(labels: string[]): string | undefined {
  const hasYes = labels.some((label) => parseTruthValue(label) === 1);
  const candidates = labels.filter((label) => {
    const key = getLevelKey(label);
    return CONTROL_WORD.test(key) || key === '0' || (hasYes && parseTruthValue(label) === 0);
  });
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** The level whose label settles or suggests that it is the control. */
export function suggestControl(labels: string[]): string | undefined {
  return inferControl(labels) ?? labels.find((label) => LIKELY_CONTROL.test(label));
}

function createArmCountError({ name }: Column, maxLevelCount: number): InputError {
  return new InputError(
    'continuous-treatment',
    `The treatment ${quote(name)} has more than ${pluralize(maxLevelCount, 'different value')}. Choose an amount, or a column that says which group each row is in, or cut this one into a few groups.`,
  );
}

/** The treatment as levels, and those of them that are compared, the control first. */
export function chooseArms(
  column: Column,
  request: Pick<Request, 'control' | 'treated'>,
): { treatment: CategoricalColumn; arms: LevelCount[] } {
  const { name } = column;
  const onePair = request.control !== undefined && request.treated !== undefined;
  const maxLevelCount = onePair ? 50 * MAX_ARMS : MAX_ARMS;
  if (
    column.kind === 'numeric' &&
    listDistinctValues(column.values, maxLevelCount + 1).length > maxLevelCount
  ) {
    throw createArmCountError(column, maxLevelCount);
  }
  const treatment = toCategorical(column);
  const levels = countLevels(treatment).sort((a, b) => compareLabels(a.label, b.label));
  if (levels.length > maxLevelCount) throw createArmCountError(column, maxLevelCount);
  if (levels.length < 2) {
    const found = levels.length === 0 ? 'is empty' : `has only one arm, ${quote(levels[0].label)}`;
    throw new InputError(
      'one-arm',
      `The treatment ${quote(name)} ${found}. An effect needs both treated and untreated rows: check the column, and any filter applied to the file.`,
    );
  }

  const treated =
    request.treated === undefined
      ? undefined
      : findNamedLevel(name, levels, request.treated, 'the treated level');
  const others = levels.filter((level) => level !== treated).map((level) => level.label);
  const controlLabel = request.control ?? (others.length === 1 ? others[0] : inferControl(others));
  if (controlLabel === undefined) {
    throw createBlockingError({
      code: 'control-needed',
      columns: [name],
      message: `Which level of ${quote(name)} is the control? Name one of ${quoteList(others)}.`,
      remedies: others
        .toSorted((a, b) => Number(LIKELY_CONTROL.test(b)) - Number(LIKELY_CONTROL.test(a)))
        .map((control) => ({ label: `${control} is the control`, patch: { set: { control } } })),
    });
  }
  const control = findNamedLevel(name, levels, controlLabel, 'the control');
  if (control === treated) {
    throw new InputError(
      'role-clash',
      `${quote(control.label)} is both the control and the treated level. Name two different levels of ${quote(name)}.`,
    );
  }
  const compared = treated ? [treated] : levels.filter((level) => level !== control);
  return { treatment, arms: [control, ...compared] };
}
