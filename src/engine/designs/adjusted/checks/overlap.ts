import type { OverlapResult } from '../../../../schema/checks.ts';
import type { Verdict } from '../../../../schema/common.ts';
import type { Effect } from '../../../../schema/effect.ts';
import { formatCount, formatShare } from '../../../../schema/format.ts';
import { formatRowCount } from '../../../../schema/wording.ts';
import type { Check, Findings } from '../../../checks.ts';
import {
  getEffectiveSize,
  type AdjustedEstimate,
  isInContrast,
  getPropensity,
} from '../estimate.ts';

const BIN_COUNT = 20;
/** Overlap is weak when an arm's effective sample size is below this share of its rows… */
const MIN_EFFECTIVE_SHARE = 0.4;
/** …unless that size is at least this multiple of the other arm's, which then limits the precision. */
const SUFFICIENT_SIZE_RATIO = 0.9;

type Sizes = OverlapResult['effectiveSize'];

export function describeExclusion({ excludedRows }: Effect): string {
  return `Not everywhere: the estimate leaves out ${formatRowCount(excludedRows)}.`;
}

function getVerdict(
  { headline, study, contrast, tree }: AdjustedEstimate,
  effective: Sizes,
  population: string,
): Verdict {
  const { effect, kept, comparable } = headline;
  const getWeight = (row: number): number => kept[row] * (study.weights?.[row] ?? 1);
  const unadjusted = (level: number): number => {
    let [sum, squares] = [0, 0];
    study.arm.forEach((arm, row) => {
      if (arm !== level) return;
      sum += getWeight(row);
      squares += getWeight(row) ** 2;
    });
    return (sum * sum) / squares;
  };
  const sizeSentence = `After weighting, the data are worth ${formatCount(effective.treated)} treated and ${formatCount(effective.control)} control rows.`;
  if (effect.excludedRows > 0) {
    const advice =
      effect.estimand === 'ate-comparable'
        ? ' The effect on the treated (ATT) or overlap weights may answer your question with more precision.'
        : '';
    return {
      status: effect.excludedRows > effect.rows ? 'fail' : 'caution',
      message: `${population} Do not apply it to the rows left out. ${sizeSentence}${advice}`,
    };
  }
  const outside = comparable.reduce((count, is) => count + 1 - is, 0);
  const aside =
    outside > 0
      ? ` ${formatRowCount(outside)} (${formatShare(outside / comparable.length)}) have too few counterparts in the other arm for an effect of their own, which this estimand does not need.`
      : tree.excludedRows > 0
        ? ` The tree's stricter rule sets aside ${formatRowCount(tree.excludedRows)}; one arm is scarce among them, but not so scarce that the estimate must leave them out.`
        : '';
  const hasWeakOverlap = (own: number, other: number, level: number): boolean =>
    own < MIN_EFFECTIVE_SHARE * unadjusted(level) && own < SUFFICIENT_SIZE_RATIO * other;
  if (
    hasWeakOverlap(effective.treated, effective.control, contrast + 1) ||
    hasWeakOverlap(effective.control, effective.treated, 0)
  ) {
    return {
      status: 'caution',
      message: `Overlap is thin: a small part of one arm carries most of its weight. ${sizeSentence} The interval allows for this; overlap weights would give a steadier estimate.${aside}`,
    };
  }
  return {
    status: 'pass',
    message: `The rows that the estimate covers have counterparts in the other arm. ${sizeSentence}${aside}`,
  };
}

/** The histogram of propensity scores by arm, and each arm's effective sample size. */
function checkOverlap(fitted: AdjustedEstimate): Findings<OverlapResult> {
  const { study, headline } = fitted;
  const createBins = (): number[] => Array.from({ length: BIN_COUNT }, () => 0);
  const [control, treated] = [createBins(), createBins()];
  const excluded = { control: createBins(), treated: createBins() };
  study.arm.forEach((arm, row) => {
    if (!isInContrast(fitted, row)) return;
    const bin = Math.min(Math.floor(BIN_COUNT * getPropensity(fitted, row)), BIN_COUNT - 1);
    (arm === 0 ? control : treated)[bin]++;
    if (!headline.kept[row]) excluded[arm === 0 ? 'control' : 'treated'][bin]++;
  });
  const sizes = {
    treated: getEffectiveSize(headline.parts.treated.weights),
    control: getEffectiveSize(headline.parts.control.weights),
  };
  const { effect } = headline;
  return {
    verdict: getVerdict(fitted, sizes, effect.population),
    // The population's sentence already stands beside the answer.
    summary:
      effect.excludedRows > 0
        ? getVerdict(fitted, sizes, describeExclusion(effect)).message
        : undefined,
    chart: 'propensity-histogram',
    edges: Array.from({ length: BIN_COUNT + 1 }, (_, k) => k / BIN_COUNT),
    treated,
    control,
    excluded,
    bounds: headline.bounds,
    effectiveSize: sizes,
  };
}

export const overlapCheck: Check<AdjustedEstimate, OverlapResult> = {
  id: 'overlap',
  title: 'Overlap',
  question: 'Can the arms be compared?',
  passedSummary: 'The arms can be compared.',
  run: checkOverlap,
};
