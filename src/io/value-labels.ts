// Numeric columns with value labels, as Stata and SPSS store categories.
import {
  createLevelLookup,
  isNonResponseLabel,
  listDistinctValues,
  toCategorical,
} from '../engine/data/levels.ts';
import { quote } from '../engine/data/names.ts';
import type { Column } from '../engine/data/table.ts';
import type { Warning } from '../schema/diagnostic.ts';
import { Form, parseCell } from './cells.ts';
import { ColumnBuilder } from './column-builder.ts';
import { inferColumn } from './column-type.ts';
import type { FileContext } from './conventions.ts';
import type { Field } from './formats/format.ts';

type Labels = Map<number, string>;

/** The cells `values` of the builder's column, with the labels in place of their numbers. */
function substituteLabels(
  { name, options }: ColumnBuilder,
  values: ArrayLike<number>,
  labels: Labels,
  isCategorical: boolean,
): ColumnBuilder {
  // A label such as "NA" was declared as a level.
  const literals = [...labels.values()].filter(
    (label) => isCategorical && parseCell(label).form === Form.missing,
  );
  const labelled = new ColumnBuilder(name, { ...options, isCategorical, literals }, values.length);
  const cells = Array.from(values, (value) => labels.get(value) ?? value);
  labelled.append(cells, { getRowNumber: (row) => row + 1 });
  return labelled;
}

/** Types the distinct values alone, and then gives each row the level of its value. */
function toLabelledLevels(
  builder: ColumnBuilder,
  distinct: number[],
  labels: Labels,
  file: FileContext,
): Column {
  const values = builder.values.subarray(0, builder.length);
  const column = toCategorical(
    inferColumn(substituteLabels(builder, distinct, labels, true), file),
  );
  const codeOfValue = new Map(distinct.map((value, k) => [value, column.codes[k]]));
  const codes = new Int32Array(values.length);
  for (let row = 0; row < codes.length; row++) codes[row] = codeOfValue.get(values[row]) ?? -1;
  return { ...column, codes, valueLabels: labels, missingCells: undefined };
}

function describeScoredOutcome(name: string, labels: Labels): Warning {
  return {
    code: 'labelled-outcome',
    severity: 'blocking',
    columns: [name],
    message: `The outcome ${quote(name)} has ${labels.size} labelled categories. The mean of their stored numbers makes sense only if they are points on a scale; otherwise make the outcome yes/no.`,
  };
}

/** Labels for most of its values make a column categorical. A few, such as the ends of a scale, do not. */
function areLabelsLevels(
  { options }: ColumnBuilder,
  labels: Labels,
  unlabelledCount: number,
): boolean {
  const { fitted, isCategorical, isQuantity } = options;
  if (fitted?.kind === 'categorical') {
    const findLevel = createLevelLookup(fitted.levels);
    const isFitted = (text: string | number): boolean => findLevel(String(text)) >= 0;
    return [...labels.values()].some(isFitted) || ![...labels.keys()].some(isFitted);
  }
  if (fitted || isCategorical) return !fitted;
  const answerCount = [...labels.values()].filter((label) => !isNonResponseLabel(label)).length;
  return answerCount > unlabelledCount && !(isQuantity && answerCount + unlabelledCount > 2);
}

export function inferLabelledColumn(
  builder: ColumnBuilder,
  field: Field,
  file: FileContext,
): Column {
  const { valueLabels, measure, isMissing } = field;
  const declared = [...(valueLabels ?? [])].filter(
    (entry): entry is [number, string] =>
      typeof entry[0] === 'number' && entry[1].trim() !== '' && !isMissing?.(entry[0]),
  );
  if (declared.length === 0 || measure?.isTime) return inferColumn(builder, file);
  const values = builder.values.subarray(0, builder.length);
  const observed = new Set(listDistinctValues(values, 2 * declared.length + 1));
  const isComplete = observed.size <= 2 * declared.length;
  const labels: Labels = new Map(declared.filter(([value]) => !isComplete || observed.has(value)));
  const unlabelledCount = isComplete ? observed.size - labels.size : Infinity;

  if (areLabelsLevels(builder, labels, unlabelledCount)) {
    const areNumbers = [...labels.values()].every((label) => parseCell(label).form >= Form.number);
    if (areNumbers && !builder.options.isCategorical)
      return inferColumn(substituteLabels(builder, values, labels, false), file);
    const distinct = isComplete ? [...observed] : listDistinctValues(values, Infinity);
    return toLabelledLevels(builder, distinct, labels, file);
  }
  // Among numbers, a label such as "Refused" is read as that word would be in a text file.
  const isNonResponse = ([, label]: [number, string]): boolean => isNonResponseLabel(label);
  const nonResponses: Labels = new Map([...labels].filter(isNonResponse));
  const isNumeric = !builder.options.isCategorical;
  const numbers =
    isNumeric && nonResponses.size > 0
      ? substituteLabels(builder, values, nonResponses, false)
      : builder;
  const column = inferColumn(numbers, file, isNumeric);
  const scores: Labels = new Map([...labels].filter((entry) => !isNonResponse(entry)));
  if (builder.options.isQuantity && scores.size > 2 && unlabelledCount === 0)
    column.warnings?.push(describeScoredOutcome(builder.name, scores));
  return { ...column, valueLabels: labels };
}
