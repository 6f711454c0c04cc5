import { formatCount } from '../../../schema/format.ts';
import type { ColumnProfile, SheetList } from '../../../schema/profile.ts';
import { createLevelItems, createSection, hasLevel, rankColumns } from '../items.ts';
import { createPick, type Reply, type Step, type StepContext } from '../question.ts';
import { canBeDose, isAmount } from './dose.ts';
import { createSheetQuestion } from './sheet.ts';

function acceptTreatment(treatment: string, { choices, findColumn }: StepContext): Reply {
  const column = findColumn(treatment, ({ distinct }) => distinct >= 2)!;
  const { distinct, levels } = column;
  if (distinct < 2)
    return `${treatment} ${distinct === 0 ? 'is empty' : 'has only one value'}. An effect needs both treated and untreated rows.`;
  // The command line can compare two named levels of a column that has too many to list.
  const hasNamedPair =
    treatment === choices.treatment &&
    choices.control !== undefined &&
    choices.treated !== undefined;
  if (levels.length > 0 || hasNamedPair || canBeDose(column)) return { treatment };
  return `${treatment} has ${formatCount(distinct)} levels. Choose an amount, or a column that says which of a few groups each row is in.`;
}

/** The treatment, if it has more than two levels and no missing-value code or row filter can remove some. */
export function findMultiArmTreatment({
  choices,
  findColumn,
}: StepContext): ColumnProfile | undefined {
  const column = findColumn(choices.treatment);
  return column && column.distinct > 2 && !(choices.missing ?? choices.where) ? column : undefined;
}

export const treatmentStep: Step = {
  label: 'Treatment',
  fields: ['treatment'],
  isIncomplete: ({ choices }) => choices.treatment === undefined,
  ask(context) {
    const { preview, choices } = context;
    const { sheets } = preview;
    const sheetItems = sheets ? [{ label: 'Another sheet…', value: sheets }] : [];
    return createPick<string | SheetList>({
      note: sheets && `[sheet: ${sheets.current}]`,
      placeholder: 'Treatment: which column says who was treated?',
      rows: [
        ...rankColumns(preview, (column) => column.treatmentScore, choices.treatment),
        ...createSection('workbook', sheetItems),
      ],
      accept: (answer) =>
        typeof answer === 'string' ? acceptTreatment(answer, context) : createSheetQuestion(answer),
    });
  },
};

/** A control other than the obvious one is asked for again, so that it never applies unseen. */
export const controlStep: Step = {
  label: 'Control',
  fields: ['control'],
  dependsOn: ['treatment'],
  isIncomplete(context) {
    const { choices, findColumn } = context;
    if (isAmount(context)) return false;
    const hasControl = (column: ColumnProfile): boolean =>
      choices.control === undefined
        ? (column.defaultControl ?? choices.treated) !== undefined
        : hasLevel(column, choices.control);
    const column = findColumn(choices.treatment, hasControl);
    return column !== undefined && !hasControl(column);
  },
  ask(context) {
    const { choices, findColumn, isExplicit } = context;
    if (isAmount(context)) return undefined;
    const isObvious = ({ defaultControl }: ColumnProfile): boolean =>
      !isExplicit &&
      defaultControl !== undefined &&
      (choices.control ?? defaultControl) === defaultControl;
    const column = findColumn(choices.treatment, isObvious);
    if (!column || column.levels.length < 2 || isObvious(column)) return undefined;
    const current = hasLevel(column, choices.control) ? choices.control : column.likelyControl;
    const treated = hasLevel(column, choices.treated) ? choices.treated : undefined;
    return createPick({
      placeholder: `Control: which level of ${column.name} are the others compared with?`,
      rows: createLevelItems(column, current),
      accept: (control) => ({ control, treated: treated === control ? undefined : treated }),
    });
  },
};

export const treatedStep: Step = {
  label: 'Treated level',
  fields: ['treated'],
  dependsOn: ['treatment'],
  describe: (context) =>
    isAmount(context) ? undefined : (context.choices.treated ?? 'every other level'),
  ask({ choices, findColumn }) {
    const column = findColumn(choices.treatment);
    if (!column) return undefined;
    const control = choices.control ?? column.defaultControl;
    return createPick<string | undefined>({
      placeholder: `Treated level: which level of ${column.name} is compared with the control?`,
      rows: [
        { label: 'Every other level', value: undefined },
        ...createLevelItems(column, choices.treated).filter(({ value }) => value !== control),
      ],
      accept: (treated) => ({ treated }),
    });
  },
};
