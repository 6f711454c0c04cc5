import type { TableResult } from '../../../../schema/checks.ts';
import type { Verdict } from '../../../../schema/common.ts';
import { formatCount, formatEffect, formatShare } from '../../../../schema/format.ts';
import type { Check, Findings } from '../../../checks.ts';
import { quote, quoteList } from '../../../data/names.ts';
import { mean } from '../../../numeric/statistics.ts';
import type { AdjustedEstimate } from '../estimate.ts';
import type { Missingness } from '../missing/missingness.ts';

const MAX_COLUMNS = 30;
/** Caution when more than `share` of the rows have a probability of an observed outcome below `probability`. */
const RARELY_OBSERVED = { probability: 0.05, share: 0.05 };

const HANDLING_LABELS = {
  outcome: 'weighting',
  confounder: 'complete rows, weighted',
  covariate: 'a level of its own',
};

export const NO_HARMFUL_GAPS: Verdict = {
  status: 'pass',
  message:
    'Every row has an outcome, and no covariate with gaps was found to confound enough to matter.',
};

function getVerdict(
  { headline, nuisances, contrast, problem, target }: AdjustedEstimate,
  { arms, columns }: Missingness,
): Verdict {
  const levels = [0, contrast + 1];
  const outcome = columns.find(({ role }) => role === 'outcome');
  const confounders = columns.flatMap(({ name, role }) => (role === 'confounder' ? name : []));
  const shares = levels.map((level) => formatShare((outcome?.counts[level] ?? 0) / arms[level].n));
  const losses = `The outcome is missing in ${shares[1]} of the rows with ${quote(arms[levels[1]].level)} and ${shares[0]} of those with ${quote(arms[0].level)}.`;
  const { bounds } = headline.effect;
  if (bounds) {
    return {
      status: 'caution',
      message: `${losses} So the arms may have lost different kinds of row, and the answer carries bounds (Lee bounds). If the covariates and the arm explain who is missing, the effect is ${formatEffect(bounds.missingAtRandom, problem.scale)}; the data cannot confirm that.`,
    };
  }
  const probability = nuisances.observation?.probability;
  const isRarelyObserved = target.map((_, row) =>
    Number(levels.some((level) => (probability?.[level][row] ?? 1) < RARELY_OBSERVED.probability)),
  );
  const rareShare = mean(isRarelyObserved, target);
  if (rareShare > RARELY_OBSERVED.share) {
    return {
      status: 'caution',
      message: `${losses} About ${formatShare(rareShare)} of the rows are of a kind that hardly ever has an outcome, so their effect is extrapolated from the others.`,
    };
  }
  const assumptions = [
    outcome &&
      `${losses} The estimate assumes that the covariates and the arm explain who is missing (missing at random).`,
    confounders.length > 0 &&
      `The gaps in ${quoteList(confounders)} would leave confounding, so only complete rows are compared. Their weights assume that the other columns explain who has a gap.`,
  ].filter(Boolean);
  if (assumptions.length > 0) return { status: 'info', message: assumptions.join(' ') };
  return NO_HARMFUL_GAPS;
}

/** The table of missing values in the arms `levels`. */
export function tabulateMissingness(
  { arms, columns }: Missingness,
  levels: number[],
  treatment: string,
): Omit<Findings<TableResult>, 'verdict'> {
  const hiddenCount = columns.length - MAX_COLUMNS;
  return {
    notes: hiddenCount > 0 ? [`${formatCount(hiddenCount)} more covariates have fewer gaps.`] : [],
    chart: 'table',
    caption: 'Missing values by column and arm',
    header: [
      'Column',
      ...levels.map((level) => `${treatment} = ${arms[level].level}`),
      'Handled by',
    ],
    rows: columns
      .slice(0, MAX_COLUMNS)
      .map(({ name, role, counts }) => [
        name,
        ...levels.map(
          (level) =>
            `${formatCount(counts[level])} (${formatShare(counts[level] / arms[level].n)})`,
        ),
        HANDLING_LABELS[role],
      ]),
  };
}

function checkMissingness(estimate: AdjustedEstimate): Findings<TableResult> | undefined {
  const { missingness, contrast, request } = estimate;
  if (!missingness) return undefined;
  return {
    verdict: getVerdict(estimate, missingness),
    ...tabulateMissingness(missingness, [0, contrast + 1], request.treatment),
  };
}

export const missingnessCheck: Check<AdjustedEstimate, TableResult> = {
  id: 'missingness',
  title: 'Missing values',
  question: 'Are the missing values harmless?',
  passedSummary: 'The gaps in the covariates leave no detectable confounding.',
  run: checkMissingness,
};
