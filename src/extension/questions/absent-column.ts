import { isDeepStrictEqual } from 'node:util';
import { distance } from 'fastest-levenshtein';
import type { ColumnProfile } from '../../schema/profile.ts';
import { listAssignedColumns } from './choices.ts';
import { createColumnItem } from './items.ts';
import { createPick, type Step } from './question.ts';
import { mapColumnNames } from './reconcile.ts';

/** Asks which column replaces the first that the answers use and the dataset lacks. */
export const absentColumnStep: Step = {
  label: 'Absent column',
  fields: [],
  isUndoneByBack: true,
  isIncomplete: ({ absentColumns }) => absentColumns.length > 0,
  ask({ absentColumns, answers, choices, preview, undoneAnswer }) {
    const [absentName] = absentColumns;
    if (absentName === undefined) return undefined;
    const usedNames = [...listAssignedColumns(choices), ...(choices.covariates ?? [])];
    const isUnlikely = ({ name, unsuitable }: ColumnProfile): number =>
      Number(unsuitable !== undefined) + Number(choices.declinedColumns?.includes(name) ?? false);
    const candidates = preview.columns
      .filter(({ name }) => name === undoneAnswer || !usedNames.includes(name))
      .sort(
        (a, b) =>
          isUnlikely(a) - isUnlikely(b) ||
          distance(absentName, a.name) - distance(absentName, b.name),
      );
    const removals = [{ label: `Continue without ${absentName}`, value: [absentName] }];
    if (absentColumns.length > 1)
      removals.push({
        label: `Continue without all ${absentColumns.length} absent columns`,
        value: absentColumns,
      });
    return createPick<string | string[]>({
      note: `The dataset no longer has the column ${absentName}.`,
      placeholder: `Renamed column: what is ${absentName} called now?`,
      rows: [...candidates.map((column) => createColumnItem(column)), ...removals].map((row) => ({
        ...row,
        picked: isDeepStrictEqual(row.value, undoneAnswer),
      })),
      accept: (answer) =>
        mapColumnNames(
          answers,
          preview.columns.map(({ name }) => name),
          (name) => {
            if (Array.isArray(answer)) return answer.includes(name) ? undefined : name;
            return name === absentName ? answer : name;
          },
        ),
    });
  },
};
