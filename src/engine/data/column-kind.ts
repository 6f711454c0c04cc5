import type { ColumnKind } from '../../schema/profile.ts';
import { countByGroup, groupByValue } from '../numeric/grouping.ts';
import { countLevels, listDistinctValues, isMissing } from './levels.ts';
import { type Column, getValuesOrCodes, type NumericColumn } from './table.ts';

const MAX_DISTINCT_COUNT = 100_000;
/** A column with no more values than this is never taken for an identifier or for free text. */
const LOW_CARDINALITY = 20;
/** With more distinct values than this share of the rows, a column labels rows and not groups of them. */
const MAX_GROUP_SHARE = 0.8;
/** A column of mostly unique values still has groups if values of this many rows hold this share of them. */
const MIN_FREQUENT = { rows: 5, share: 0.05 };
/** Fewer integers than this stay numbers whatever their name: trees tell them apart. */
const MIN_CODE_COUNT = 10;

const ID_WORD = /(^| )(id|ids|uuid|guid|identifier|seqn|mrn|pid|uid|ptid|idno|idnum)( |$)/;
const UNIT_NAME =
  /^(subject|subj|usubj|patient|pat|participant|person|respondent|customer|user|case|record|row|obs|household|hh|family|cluster|school|hospital|clinic|village|serial) ?(id|no|nr|num|number|code|key)?$/;
/** A name that ends like this holds codes, as `billing_zip` does and `hospital_days` does not. */
const CODE_NAME =
  /(^| )(zip|zip[35]|zipcode|postcode|code|fips|plz|site|centre|center|hospital|clinic|provider|store|branch|county|district|tract|municipality)$/;
/** What pandas, R and this reader call a column of row labels. */
const INDEX_NAME = /^(unnamed:? \d+|index|idx|rownames?|no|nr|#|\.\.\.1|__index_level_\d+__)$/i;

/** A column's name as lower-case words: `patientID` and `patient_id` give `patient id`. */
export function normalizeName(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

export function isIdentifierName(name: string): boolean {
  const words = normalizeName(name);
  return ID_WORD.test(words) || UNIT_NAME.test(words);
}

function isCodeName(name: string): boolean {
  return isIdentifierName(name) || CODE_NAME.test(normalizeName(name));
}

export function isIntegerColumn({ values }: NumericColumn): boolean {
  return values.every((value) => Number.isNaN(value) || Number.isInteger(value));
}

export interface ColumnSummary {
  kind: ColumnKind;
  distinct: number;
  missing: number;
  /** Why it cannot serve as a covariate, as a phrase that follows "it". */
  unsuitable?: string;
  repeatedIdentifier: boolean;
}

function hasFrequentValues(column: Column, recorded: number): boolean {
  const frequentRowCount = countByGroup(
    groupByValue(getValuesOrCodes(column).filter((_, row) => !isMissing(column, row))),
  )
    .filter((size) => size >= MIN_FREQUENT.rows)
    .reduce((sum, size) => sum + size, 0);
  return frequentRowCount >= MIN_FREQUENT.share * recorded;
}

function inferKind(
  column: Column,
  distinct: number,
  recorded: number,
  missing: number,
): ColumnKind {
  // A value that is either present or blank, such as a ticked box, still tells rows apart.
  if (distinct === 0 || (distinct === 1 && missing === 0)) return 'constant';
  if (distinct <= 2) return 'binary';
  const many = distinct > LOW_CARDINALITY;
  // Past `MAX_DISTINCT_COUNT` values, a column is too large to be a category whatever repeats in it.
  const nearlyUnique =
    many &&
    (distinct > MAX_GROUP_SHARE * MAX_DISTINCT_COUNT ||
      (distinct > MAX_GROUP_SHARE * recorded && !hasFrequentValues(column, recorded)));
  if (column.kind === 'categorical') {
    if (!nearlyUnique) return 'categorical';
    const spaced = column.levels.filter((level) => level.includes(' ')).length;
    return spaced > column.levels.length / 2 ? 'text' : 'identifier';
  }
  if (column.time) return 'time';
  const isIndex =
    INDEX_NAME.test(column.name) && distinct === Math.min(recorded, MAX_DISTINCT_COUNT);
  if (isIndex || (nearlyUnique && isIdentifierName(column.name)))
    return isIntegerColumn(column) ? 'identifier' : 'numeric';
  // Hospitals or postcodes are groups to adjust for, whether they have names or numbers.
  const holdsCodes = distinct >= MIN_CODE_COUNT && !nearlyUnique && isCodeName(column.name);
  return holdsCodes && isIntegerColumn(column) ? 'categorical' : 'numeric';
}

export function summarizeColumn(column: Column): ColumnSummary {
  const rowCount = column.kind === 'numeric' ? column.values.length : column.codes.length;
  let missing = 0;
  for (let row = 0; row < rowCount; row++) if (isMissing(column, row)) missing++;
  const recorded = rowCount - missing;
  const named = isCodeName(column.name) || INDEX_NAME.test(column.name);
  const distinct =
    column.kind === 'numeric'
      ? listDistinctValues(column.values, named ? MAX_DISTINCT_COUNT : LOW_CARDINALITY + 1).length
      : countLevels(column).length;
  const kind = inferKind(column, distinct, recorded, missing);
  const reasons: Partial<Record<ColumnKind, string>> = {
    constant: distinct === 0 ? 'is empty' : 'has the same value in every row',
    identifier: 'is an identifier, with a different value in nearly every row',
    text: 'is free text',
  };
  const repeats =
    distinct > LOW_CARDINALITY && distinct < Math.min(0.95 * recorded, MAX_DISTINCT_COUNT);
  return {
    kind,
    distinct,
    missing,
    unsuitable: reasons[kind],
    repeatedIdentifier:
      repeats && isIdentifierName(column.name) && kind !== 'numeric' && kind !== 'time',
  };
}
