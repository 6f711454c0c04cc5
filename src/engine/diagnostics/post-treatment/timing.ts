// What a column's name says about when it was measured.
import { normalizeName } from '../../data/column-kind.ts';

export interface Timing {
  /** The name without its marks of time: `sbp` for `sbp_week12`. */
  stem: string;
  phase?: 'baseline' | 'later';
  /** The largest number in the name. */
  number?: number;
  /** Whether `number` counts days, weeks or months since the start, or is a calendar year. */
  numberKind?: 'elapsed' | 'year';
}

const BASELINE_WORD =
  /^(baseline|base|bl|pre|before|prior|previous|prev|past|last|initial|start|entry|screening|admission|history|lag|lagged|pretest|preop|pretreatment)$/;
const LATER_WORD =
  /^(post|after|followup|fu|final|end|endline|midline|later|next|exit|discharge|posttest|postop|posttreatment)$/;
const ELAPSED_WORD = /^(d|days?|w|wks?|weeks?|m|mo|mos|months?|yrs?|years?)$/;
const FILLER_WORD = /^(at|t|time|visit|wave|round|change|diff|delta|gain|loss|treatment)$/;
/** Names that only number the columns. */
const GENERIC_STEM = /^(.?|var|variable|col|column|item|feature|feat|field|cov|covariate|pc)$/;
/** A number such as 82 or 2019, and no count of weeks. */
const YEAR = /^((19|20)\d\d|[6-9]\d)$/;

export function parseTiming(name: string): Timing {
  const words =
    normalizeName(name)
      .replace(/follow up/g, 'followup')
      .match(/\d+|[^\d ]+/g) ?? [];
  const numbers = words.filter((word) => /^\d/.test(word));
  const hasUnit = (word: string): boolean => numbers.length > 0 && ELAPSED_WORD.test(word);
  const isMark = (word: string): boolean =>
    hasUnit(word) ||
    [/^\d/, BASELINE_WORD, LATER_WORD, FILLER_WORD].some((mark) => mark.test(word));
  const stem = words.filter((word) => !isMark(word)).join(' ');
  if (GENERIC_STEM.test(stem) && numbers.length > 0) return { stem: '' };
  const number = numbers.length > 0 ? Math.max(...numbers.map(Number)) : undefined;
  const isBaseline = number === 0 || words.some((word) => BASELINE_WORD.test(word));
  const isLater = words.some((word) => LATER_WORD.test(word));
  return {
    stem,
    phase: isBaseline ? 'baseline' : isLater ? 'later' : undefined,
    number,
    numberKind: words.some(hasUnit) ? 'elapsed' : YEAR.test(String(number)) ? 'year' : undefined,
  };
}

/** Positive if the names say that `a` was measured after `b`, negative if before, and 0 if they do not say. */
export function compareTimings(a: Timing, b: Timing): number {
  const getRank = ({ phase, numberKind }: Timing): number =>
    phase === 'baseline' ? -1 : Number(phase === 'later' || numberKind === 'elapsed');
  const areComparable = a.stem !== '' && a.stem === b.stem && a.numberKind === b.numberKind;
  return getRank(a) - getRank(b) || (areComparable && a.number! - b.number!) || 0;
}

/** Whether the names say that the covariate precedes the treatment, or is the outcome's earlier reading. */
export function isNamedAsBaseline(covariate: Timing, outcome: Timing): boolean {
  if (covariate.phase) return covariate.phase === 'baseline';
  const isSameQuantity = covariate.stem !== '' && covariate.stem === outcome.stem;
  return (
    isSameQuantity && covariate.numberKind !== 'elapsed' && compareTimings(covariate, outcome) < 0
  );
}
