import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import type { BalanceResult } from '../../../../schema/checks.ts';
import type { Verdict } from '../../../../schema/common.ts';
import { formatNumber, formatPValue } from '../../../../schema/format.ts';
import type { Check, Findings } from '../../../checks.ts';
import { getEncoded } from '../../../inference/held-out.ts';
import { estimateDesignEffect } from '../../../numeric/design-effect.ts';
import { createArmIndicator, type LeafAssignment } from '../../../inference/positivity.ts';
import { computeColumnMoments } from '../../../inference/rebalance.ts';
import { listDenseNames } from '../../../data/encoding/dense.ts';
import { quote } from '../../../data/names.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { ByArm } from '../../../inference/effect-summary.ts';
import { getEffectiveSize, isInContrast } from '../estimate.ts';
import { testImbalance } from '../experiment/imbalance.ts';

/** Two groups of rows, and weights that should carry both to one population. */
interface BalanceInput extends LeafAssignment {
  study: ArmResponse;
  contrast: number;
  headline: { parts: ByArm<{ weights: Float64Array }> };
}

type Column = BalanceResult['columns'][number];

/** The customary limit on a standardised difference (Austin 2009). */
const BALANCE_THRESHOLD = 0.1;
const FAILURE_THRESHOLD = 0.25;
const MAX_COLUMNS = 200;

/** The name of a feature's `k`th column in a dense matrix. */
/** For each arm, weights that give every kept leaf of the tree the same size in both. */
function computeLeafWeights(fitted: BalanceInput): Float64Array[] | undefined {
  const { study, tree, leafOfRow } = fitted;
  const sizes = [0, 1].map(() => new Float64Array(tree.nodes.length));
  const getWeight = (row: number): number =>
    +isInContrast(fitted, row) * (study.weights?.[row] ?? 1);
  leafOfRow.forEach((leaf, row) => (sizes[Math.sign(study.arm[row])][leaf] += getWeight(row)));
  const usable = tree.nodes.map(
    ({ excluded }, leaf) => !excluded && sizes[0][leaf] * sizes[1][leaf] > 0,
  );
  if (!usable.includes(true)) return undefined;
  return [0, 1].map((side) =>
    study.outcome.map((_, row) => {
      const leaf = leafOfRow[row];
      if (!usable[leaf] || Math.sign(study.arm[row]) !== side) return 0;
      return (getWeight(row) * (sizes[0][leaf] + sizes[1][leaf])) / sizes[side][leaf];
    }),
  );
}

function getVerdict(columns: Column[], { study, contrast, headline }: BalanceInput): Verdict {
  if (columns.length === 0) return { status: 'info', message: 'There is no covariate to balance.' };
  const worst = columns.reduce((a, b) => (b.weighted > a.weighted ? b : a));
  const { control, treated } = headline.parts;
  const designEffect = estimateDesignEffect(
    createArmIndicator(study, contrast + 1),
    study.clusters,
  );
  const standardError = Math.sqrt(
    designEffect * (1 / getEffectiveSize(control.weights) + 1 / getEffectiveSize(treated.weights)),
  );
  // A randomised trial of this effective size exceeds this in some column one time in twenty.
  const criticalValue = standardError * normalQuantile(1 - 0.025 / columns.length, 0, 1);
  const gap = `${formatNumber(worst.weighted, 2)} standard deviations, in ${quote(worst.name)}`;
  const before = `Before weighting the largest gap was ${formatNumber(columns[0].raw, 2)}, in ${quote(columns[0].name)}.`;
  if (worst.weighted <= BALANCE_THRESHOLD) {
    return {
      status: 'pass',
      message: `After weighting, the arms are alike in every measured covariate: the largest gap is ${gap} (under ${BALANCE_THRESHOLD} counts as balanced). ${before}`,
    };
  }
  if (worst.weighted <= criticalValue) {
    return {
      status: 'info',
      message: `After weighting, the arms still differ by up to ${gap}. That is above the usual limit of ${BALANCE_THRESHOLD}, but no more than chance leaves in a sample of this size, and the estimate adjusts for it. ${before}`,
    };
  }
  return {
    status: worst.weighted > FAILURE_THRESHOLD ? 'fail' : 'caution',
    message: `Weighting does not make the arms alike: they still differ by ${gap} (under ${BALANCE_THRESHOLD} counts as balanced). The estimate relies on the outcome model to bridge that gap, so compare it with the one under overlap weights. ${before}`,
  };
}

/** An imbalance beyond chance has blocked the run, so what is left needs no limit. */
function getRandomisedVerdict({ study }: BalanceInput): Verdict {
  const [{ name, pValue }] = testImbalance(study);
  return {
    status: 'pass',
    message: `The arms differ no more than randomisation allows: the clearest difference is in ${quote(name)} (${formatPValue(pValue)}, corrected for the number of columns). The estimate adjusts for chance differences.`,
  };
}

/** |mean₁ − mean₀| / √((var₁ + var₀) / 2) for each column, always with the unadjusted variances. */
function checkBalance(fitted: BalanceInput): Findings<BalanceResult> {
  const { study, contrast, headline } = fitted;
  const { dense } = getEncoded(study.x);
  const computeMoments = (sides: Float64Array[]): ReturnType<typeof computeColumnMoments>[] =>
    sides.map((weights) => computeColumnMoments(dense, weights));
  const raw = computeMoments(
    [0, contrast + 1].map((level) =>
      study.outcome.map((_, row) => Number(study.arm[row] === level) * (study.weights?.[row] ?? 1)),
    ),
  );
  const weighted = computeMoments([headline.parts.control.weights, headline.parts.treated.weights]);
  const leaves = study.isRandomised ? undefined : computeLeafWeights(fitted);
  const withinLeaves = leaves && computeMoments(leaves);
  const columns = listDenseNames(study.x.features)
    .flatMap((name, j): Column[] => {
      const pooled = (raw[0].variances[j] + raw[1].variances[j]) / 2;
      if (!(pooled > 1e-12)) return [];
      const gap = ([control, treated]: typeof raw): number =>
        Math.abs(treated.means[j] - control.means[j]) / Math.sqrt(pooled);
      return [
        {
          name,
          raw: gap(raw),
          weighted: gap(weighted),
          withinLeaves: withinLeaves && gap(withinLeaves),
        },
      ];
    })
    .sort((a, b) => b.raw - a.raw);
  const worst = (column: Column): number => Math.max(column.raw, column.weighted);
  const shown = new Set(columns.toSorted((a, b) => worst(b) - worst(a)).slice(0, MAX_COLUMNS));
  return {
    verdict: study.isRandomised ? getRandomisedVerdict(fitted) : getVerdict(columns, fitted),
    isRandomised: study.isRandomised || undefined,
    chart: 'balance-plot',
    columns: columns.filter((column) => shown.has(column)),
  };
}

export const balanceCheck: Check<BalanceInput, BalanceResult> = {
  id: 'balance',
  title: 'Balance',
  question: 'Does adjustment make the arms alike?',
  passedSummary: 'Adjustment makes the arms alike.',
  run: checkBalance,
};

export const randomisedBalanceCheck: Check<BalanceInput, BalanceResult> = {
  ...balanceCheck,
  question: 'Did randomisation make the arms alike?',
  passedSummary: 'The arms differ no more than chance allows.',
};
