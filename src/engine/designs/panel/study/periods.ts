// The order of a column's periods, whether they are numbers, dates or text.
import { InputError } from '../../../../schema/errors.ts';
import { formatCount } from '../../../../schema/format.ts';
import { normalizeName } from '../../../data/column-kind.ts';
import {
  countLevels,
  type LevelCount,
  listDistinctValues,
  parseTruthValue,
  toCategorical,
} from '../../../data/levels.ts';
import { quote, quoteList } from '../../../data/names.ts';
import type { Column } from '../../../data/table.ts';

export const MAX_PERIOD_COUNT = 1000;

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const SEASONS = new Map(Object.entries({ spring: 1, summer: 2, autumn: 3, fall: 3 }));
const FIRST_PHASE = /^(pre|before|baseline)\b/;
const MIDDLE_PHASE = /^(during|midline)\b/;
const LAST_PHASE = /^(post|after|endline|follow ?up)\b/;
/** Letters that mark the next number as a part of a year: quarter, half, semester, term, month or week. */
const PART_PREFIX = /^(q|qtr|quarter|h|s|t|m|month|w|wk|week|kw)$/;

export interface Periods {
  /** In chronological order. */
  labels: string[];
  /** Each row's index in `labels`, or −1 where missing. */
  codes: Int32Array;
}

/** Numbers to compare in turn, and the rest of the label, which all labels of a column must share. */
interface SortKey {
  numbers: number[];
  template: string;
}

function parsePartName(word: string): number | undefined {
  const month = word.length < 3 ? -1 : MONTHS.findIndex((name) => name.startsWith(word));
  return month >= 0 ? month + 1 : SEASONS.get(word);
}

/** "pre", "post 2" or "follow-up". */
function parsePhase(label: string): SortKey | undefined {
  const text = normalizeName(label)
    .replace(/(\p{L})(\d)/gu, '$1 $2')
    .replace(/^(pre|post)\p{L}+/u, '$1');
  const phase = [FIRST_PHASE, MIDDLE_PHASE, LAST_PHASE].findIndex((pattern) => pattern.test(text));
  const number = /\d+/.exec(text)?.[0];
  // "pre 1" may precede or follow "pre 2".
  if (phase < 0 || (phase === 0 && number !== undefined)) return undefined;
  return { numbers: [phase, Number(number ?? 0)], template: 'phase' };
}

/** "2019Q3", "Q3 2019", "3Q19", "Mar-19", "2019-W05", "2018/19" or "wave 10", with the year first. */
function parseSortKey(label: string): SortKey | undefined {
  const tokens = label.toLowerCase().match(/(?<![\p{L}\d])[-−]\d+|(?<=^t)-\d+|\d+|\p{L}+/gu) ?? [];
  const fields = tokens.flatMap((token, index) => {
    const named = parsePartName(token);
    if (named !== undefined) return { value: named, rank: 2 };
    if (!/\d/.test(token)) return [];
    const isPart =
      PART_PREFIX.test(tokens[index - 1] ?? '') && !(index === 2 && /^\d$/.test(tokens[0]!));
    return {
      value: Number(token.replace('−', '-')),
      rank: /^\d{4}$/.test(token)
        ? 0
        : isPart || (index === 0 && token.length === 1 && tokens[1] === 'q')
          ? 2
          : 1,
    };
  });
  if (fields.length === 0) return undefined;
  return {
    numbers: fields.sort((a, b) => a.rank - b.rank).map(({ value }) => value),
    template: `${fields.length} ${tokens.filter((token) => !/\d/.test(token) && parsePartName(token) === undefined).join(' ')}`,
  };
}

function compareKeys(first: SortKey, second: SortKey): number {
  return first.numbers.map((value, index) => value - second.numbers[index]).find(Boolean) ?? 0;
}

/** The levels in the order of their keys; undefined unless all have one template and no two tie. */
function sortByKey(
  levels: LevelCount[],
  getKey: (level: LevelCount) => SortKey | undefined,
): LevelCount[] | undefined {
  const keyed = levels.flatMap((level) => {
    const key = getKey(level);
    return key ? { level, key } : [];
  });
  if (
    keyed.length < levels.length ||
    keyed.some(({ key }) => key.template !== keyed[0].key.template)
  )
    return undefined;
  keyed.sort((a, b) => compareKeys(a.key, b.key));
  const hasTie = keyed.some(
    ({ key }, index) => index > 0 && compareKeys(key, keyed[index - 1].key) === 0,
  );
  return hasTie ? undefined : keyed.map(({ level }) => level);
}

function createNumberKey(value: number | undefined): SortKey | undefined {
  return value === undefined || Number.isNaN(value)
    ? undefined
    : { numbers: [value], template: 'number' };
}

/** The column's periods in order; undefined if there are too many, or if their labels imply no order. */
export function findPeriods(column: Column): Periods | undefined {
  const values =
    column.kind === 'numeric' ? listDistinctValues(column.values, MAX_PERIOD_COUNT + 1) : undefined;
  if (values && values.length > MAX_PERIOD_COUNT) return undefined;
  const categories = toCategorical(column);
  const levels = countLevels(categories);
  if (levels.length > MAX_PERIOD_COUNT) return undefined;
  // Both `values` and the codes are in order of appearance.
  const sorted = values
    ? levels.toSorted((a, b) => values[a.code] - values[b.code])
    : (sortByKey(levels, ({ label }) => parseSortKey(label)) ??
      sortByKey(levels, ({ label }) => parsePhase(label)) ??
      sortByKey(levels, ({ label }) => createNumberKey(parseTruthValue(label))) ??
      sortByKey(levels, ({ storedValue }) => createNumberKey(storedValue)));
  if (!sorted) return undefined;
  const indexOfCode = new Int32Array(categories.levels.length);
  sorted.forEach(({ code }, index) => (indexOfCode[code] = index));
  return {
    labels: sorted.map(({ label }) => label),
    codes: categories.codes.map((code) => (code < 0 ? -1 : indexOfCode[code])),
  };
}

export function readPeriods(column: Column): Periods {
  const periods = findPeriods(column);
  if (periods && periods.labels.length > 1) return periods;
  const name = quote(column.name);
  if (periods)
    throw new InputError(
      'one-period',
      `The period ${name} has fewer than two values. A panel needs a period before adoption and one after it.`,
    );
  const labels =
    column.kind === 'numeric' ? undefined : countLevels(column).map(({ label }) => label);
  if (!labels || labels.length > MAX_PERIOD_COUNT)
    throw new InputError(
      'too-many-periods',
      `The period ${name} has more than ${formatCount(MAX_PERIOD_COUNT)} different values. Round it to weeks, months or years.`,
    );
  throw new InputError(
    'unordered-periods',
    `The order of the periods in ${name} cannot be told from their labels: ${quoteList(labels)}. Write them all in one form, as numbers, as dates or like 2019Q3.`,
  );
}
