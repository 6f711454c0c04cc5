// Values that stand for "no answer" in the treatment, the outcome, the instrument or a covariate.
import { formatDeclaration } from '../../schema/declaration.ts';
import { createOverride, type Remedy, type Warning } from '../../schema/diagnostic.ts';
import { normalizeName, summarizeColumn } from '../data/column-kind.ts';
import { MIN_LEVEL_ROWS } from '../data/encoding/encode-levels.ts';
import { countLevels, isNonResponseLabel, listDistinctValues } from '../data/levels.ts';
import { findColumn, pluralize, quote, quoteList } from '../data/names.ts';
import type { Column, NumericColumn } from '../data/table.ts';
import { listEventCandidates } from '../outcomes/binary.ts';
import { findAdjacentCodes } from './adjacent-codes.ts';
import { findMissingCodes } from './code-search.ts';
import type { TableDetector, TableInput } from './detector.ts';
import { hasZeroCode } from './zero-code.ts';

const CODE = 'missing-code';
/** Prices and payments cluster at 99 and 999. */
const PRICE_NAME = /price|cost|fee|amount|spend|spent|revenue|sales|paid|payment|order|charge/;

interface CodeCount {
  label: string;
  n: number;
}

function countNumericCodes(column: NumericColumn, input: TableInput): CodeCount[] {
  const { treatment, outcome, sampleRows } = input;
  const { name, values, time, valueLabels } = column;
  if (time) return [];
  const separated = [
    ...(column !== treatment && hasZeroCode(column, sampleRows) ? [0] : []),
    ...findMissingCodes(values, sampleRows, !PRICE_NAME.test(normalizeName(name))),
  ];
  const isSearched = separated.length === 0 && column !== treatment && column !== outcome;
  return (isSearched ? findAdjacentCodes(column, outcome, sampleRows) : separated)
    .filter((code) => !valueLabels?.has(code) || isNonResponseLabel(valueLabels.get(code)!))
    .map((code) => ({
      label: String(code),
      n: values.reduce((sum, value) => sum + Number(value === code), 0),
    }));
}

/** In a categorical covariate a code is a level of its own, and is not reported. */
function countCodes(column: Column, input: TableInput): CodeCount[] {
  const { request, treatment, outcome } = input;
  const isCovariate =
    input.covariates.includes(column) && column !== treatment && column !== outcome;
  if (isCovariate) {
    if (column.kind === 'categorical' || request.categorical.includes(column.name)) return [];
    const codes = countNumericCodes(column, input);
    return codes.length > 0 && summarizeColumn(column).kind === 'numeric' ? codes : [];
  }
  // With both arms named, no other value of the treatment is used. An amount uses them all.
  const hasArms = !request.dose && request.instrument === undefined;
  if (column === treatment && hasArms && request.treated !== undefined) return [];
  const namedLabel =
    column === treatment ? request.control : column === outcome ? request.event : undefined;
  if (column.kind === 'numeric')
    return countNumericCodes(column, input).filter(({ label }) => label !== namedLabel);
  const levels = countLevels(column);
  const codes = levels.filter(({ label }) => label !== namedLabel && isNonResponseLabel(label));
  return levels.length - codes.length >= 2 ? codes : [];
}

function createRemedies(column: Column, labels: string[], input: TableInput): Remedy[] {
  const missing = [formatDeclaration(column.name, labels)];
  const label = `${labels.join(', ')} ${labels.length > 1 ? 'mean' : 'means'} "no answer"`;
  const needsEvent = column === input.outcome && input.request.event === undefined;
  const answers =
    needsEvent && column.kind === 'numeric'
      ? listDistinctValues(column.values, labels.length + 3).filter(
          (value) => !labels.includes(String(value)),
        )
      : [];
  const events = listEventCandidates(column.name, answers);
  const declarations = events?.map((event) => ({
    label: `${label}, and ${event} means yes`,
    patch: { set: { missing, event } },
  }));
  return [
    ...(declarations ?? [{ label, patch: { set: { missing } } }]),
    { ...createOverride(CODE), label: 'The values are real' },
  ];
}

function describeCodes(column: Column, codes: CodeCount[], input: TableInput): Warning {
  const labels = codes.map(({ label }) => label);
  const rowCount = codes.reduce((sum, { n }) => sum + n, 0);
  // An overridden diagnostic is saved in the result, which holds no rare value.
  const isRedacted =
    input.request.allow?.includes(CODE) && codes.some(({ n }) => n < MIN_LEVEL_ROWS);
  const listed = column.kind === 'numeric' ? labels.join(', ') : quoteList(labels);
  return {
    code: CODE,
    severity: 'blocking',
    columns: [column.name],
    message: `Column ${quote(column.name)} holds ${isRedacted ? 'a value' : listed} in ${pluralize(rowCount, 'row')}, which looks like a code for "no answer". Taken as a real value, it would distort the effect.`,
    remedies: isRedacted ? [] : createRemedies(column, labels, input),
  };
}

function listSearchedColumns(input: TableInput): Column[] {
  const instrument = findColumn(input.table, input.request.instrument);
  return [input.outcome, input.treatment, ...(instrument ? [instrument] : []), ...input.covariates];
}

export const missingCodeDetector: TableDetector = {
  detect: (input) =>
    listSearchedColumns(input).flatMap((column) => {
      const codes = countCodes(column, input);
      return codes.length > 0 ? describeCodes(column, codes, input) : [];
    }),
};
