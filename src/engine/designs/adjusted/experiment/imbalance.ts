// Under randomisation, a column that was measured before treatment differs between the arms by chance alone.
import { IMBALANCE_CODE } from '../../../../schema/experiment.ts';
import { formatPValue } from '../../../../schema/format.ts';
import { quote, quoteList } from '../../../data/names.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { Detector } from '../../../diagnostics/detector.ts';
import { getEncoded } from '../../../inference/held-out.ts';
import { getOwnPropensities } from '../../../inference/known-propensity.ts';
import { createArmIndicator } from '../../../inference/positivity.ts';
import { estimateDesignEffect } from '../../../numeric/design-effect.ts';
import { sumByCluster } from '../../../numeric/grouping.ts';
import { computeChiSquaredPValue } from '../../../numeric/p-values.ts';
import { mean } from '../../../numeric/statistics.ts';

/** The family-wise share of sound experiments that a detector blocks, at most. */
export const BLOCKING_LEVEL = 0.001;

/** With two arms, the second arm's test mirrors the first. */
function countTestedArms(armCount: number): number {
  return armCount === 2 ? 1 : armCount;
}

/** Bonferroni's correction over `columnCount` columns and the arms. */
export function computeImbalancePValue(
  statistic: number,
  columnCount: number,
  armCount: number,
): number {
  return Math.min(
    1,
    columnCount * countTestedArms(armCount) * computeChiSquaredPValue(statistic, 1),
  );
}

/**
 * Returns a function that gives a column's chi-squared statistic in its most imbalanced arm.
 * The statistic is based on Σ (x − x̄) (1(arm = a) / eₐ − 1). Its variance is the larger of that
 * under the design and the empirical one, since each alone is too small in one tail for a skewed column.
 */
export function createImbalanceTest(
  study: ArmResponse | Pick<ArmResponse, 'arm' | 'armCount' | 'clusters'>,
): (column: Float64Array) => number {
  const { arm, armCount, clusters } = study;
  const ownPropensity =
    'knownPropensity' in study ? study.knownPropensity && getOwnPropensities(study) : undefined;
  const tests = Array.from({ length: countTestedArms(armCount) }, (_, level) => {
    const indicator = createArmIndicator(study, level);
    const share = mean(indicator);
    const residuals = new Float64Array(indicator).map(
      (isMember, row) => isMember / (ownPropensity?.[row] ?? share) - 1,
    );
    return { residuals, unitVariance: (1 / share - 1) * estimateDesignEffect(indicator, clusters) };
  });
  const terms = new Float64Array(arm.length);
  return (column) => {
    const center = mean(column);
    let statistic = 0;
    for (const { residuals, unitVariance } of tests) {
      let [sum, squares, empiricalVariance] = [0, 0, 0];
      for (let row = 0; row < arm.length; row++) {
        terms[row] = (column[row] - center) * residuals[row];
        sum += terms[row];
        squares += (column[row] - center) ** 2;
      }
      const unitSums = sumByCluster(terms, clusters);
      for (let unit = 0; unit < unitSums.length; unit++) empiricalVariance += unitSums[unit] ** 2;
      const variance = Math.max(squares * unitVariance, empiricalVariance);
      statistic = Math.max(statistic, sum ** 2 / variance || 0);
    }
    return statistic;
  };
}

/** For each covariate, the most imbalanced first, the corrected p-value of its worst encoded column. */
export function testImbalance(study: ArmResponse): { name: string; pValue: number }[] {
  const { x, arm, armCount } = study;
  const { values, width, featureIndices } = getEncoded(x).dense;
  const computeStatistic = createImbalanceTest(study);
  const statistics = new Float64Array(x.features.length);
  const column = new Float64Array(arm.length);
  for (let j = 0; j < width; j++) {
    for (let row = 0; row < arm.length; row++) column[row] = values[row * width + j];
    const feature = featureIndices[j];
    statistics[feature] = Math.max(statistics[feature], computeStatistic(column));
  }
  return [...statistics.keys()]
    .sort((j, k) => statistics[k] - statistics[j])
    .map((j) => ({
      name: x.features[j].name,
      pValue: computeImbalancePValue(statistics[j], width, armCount),
    }));
}

/** `whole` includes the rows without an outcome, since their loss can unbalance a sound experiment. */
export const imbalanceDetector: Detector<ArmResponse & { whole?: ArmResponse }> = {
  detect({ study, request, findings }) {
    const isRequested = study.isRandomised || request.allow?.includes(IMBALANCE_CODE);
    if (!isRequested || study.x.features.length === 0) return [];
    const reported = findings.flatMap(({ severity, code, columns = [] }) =>
      severity === 'blocking' && !request.allow?.includes(code) ? columns : [],
    );
    const imbalanced = testImbalance(study.whole ?? study).filter(
      ({ name, pValue }) => pValue < BLOCKING_LEVEL && !reported.includes(name),
    );
    if (imbalanced.length === 0) return [];
    const columns = imbalanced.map(({ name }) => name);
    return [
      {
        code: IMBALANCE_CODE,
        severity: 'blocking',
        columns,
        message: `The arms of ${quote(request.treatment)} differ in ${quoteList(columns)} by more than randomisation allows (${formatPValue(imbalanced[0].pValue)}). A column that was measured after treatment does that, and adjusting for it biases the effect. If it was measured before, assignment depended on it, and the study is analysed as an observational one.`,
        remedies: [
          { label: `Leave out ${columns.join(', ')}`, patch: { exclude: columns } },
          {
            label: 'Measured before treatment: model the assignment',
            patch: { set: { allow: [IMBALANCE_CODE] } },
          },
        ],
      },
    ];
  },
};
