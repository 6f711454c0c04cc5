// The effect on compliers means little if the instrument pushes some rows the other way (Angrist, Imbens and Rubin 1996).
import type { TableResult } from '../../../schema/checks.ts';
import type { Interval } from '../../../schema/common.ts';
import { formatCount, formatEffect, formatPValue } from '../../../schema/format.ts';
import { getFirstStageScale } from '../../../schema/instrument-wording.ts';
import type { Check, Findings } from '../../checks.ts';
import { quote } from '../../data/names.ts';
import { applySidakCorrection } from '../../effects/heterogeneity/score-tests.ts';
import { summarizeScores } from '../../inference/effect-summary.ts';
import { gather } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { listCovariateGroups } from '../exposure/covariate-groups.ts';
import { scaleInterval } from '../exposure/slope.ts';
import type { InstrumentEstimate } from './estimation.ts';

const MIN_GROUP_ROWS = 30;
const SHOWN_GROUP_COUNT = 5;
const SIGNIFICANCE_LEVEL = 0.05;

interface GroupTest {
  getRule: () => string;
  rowCount: number;
  firstStage: Interval;
  /** One-sided, against a first stage of the usual sign. */
  pValue: number;
}

function testGroups({ study, offer, form }: InstrumentEstimate): GroupTest[] {
  const { x, clusters } = study.whole;
  const sign = Math.sign(form.treatment.estimate);
  const tests = listCovariateGroups(x).flatMap(({ getRule, rows: members }) => {
    const rows = members.filter((row) => offer.target[row] > 0);
    if (rows.length < MIN_GROUP_ROWS) return [];
    const weights = gather(offer.target, rows);
    const spread = form.relativeVariance ? mean(gather(form.relativeVariance, rows), weights) : 1;
    if (!(spread > 0)) return [];
    const summary = summarizeScores(gather(form.treatment.scores, rows), {
      scale: { name: 'difference', factor: 1 },
      weights,
      clusters: clusters && gather(clusters, rows),
    });
    const half = summary.pValue! / 2;
    return [
      {
        getRule,
        rowCount: rows.length,
        firstStage: scaleInterval(summary, study.treatmentStep / spread),
        pValue: sign * summary.estimate < 0 ? half : 1 - half,
        strength: sign * summary.estimate,
      },
    ];
  });
  return tests.toArray().sort((a, b) => a.pValue - b.pValue || a.strength - b.strength);
}

function checkMonotonicity(estimate: InstrumentEstimate): Findings<TableResult> | undefined {
  const tests = testGroups(estimate);
  if (tests.length === 0) return undefined;
  const { request, sections } = estimate;
  const [instrument, treatment] = [quote(request.instrument!), quote(request.treatment)];
  const pValue = applySidakCorrection(tests[0].pValue, tests.length);
  const scale = getFirstStageScale(sections.compliance!);
  return {
    verdict:
      pValue < SIGNIFICANCE_LEVEL
        ? {
            status: 'fail',
            message: `${instrument} moves ${treatment} the other way where ${tests[0].getRule()} (${formatPValue(pValue)}). Such rows count negatively in the estimate, which then need not be anybody’s effect. Analyse that group and the rest separately.`,
          }
        : {
            status: 'pass',
            message: `${instrument} does not move ${treatment} the other way in any of ${formatCount(tests.length)} groups that one covariate defines. Single rows still could (monotonicity).`,
          },
    chart: 'table',
    caption: 'The groups with the least evidence of the usual first stage',
    header: ['Group', 'Rows', `Effect on ${request.treatment} (95% interval)`],
    rows: tests
      .slice(0, SHOWN_GROUP_COUNT)
      .map(({ getRule, rowCount, firstStage }) => [
        getRule(),
        formatCount(rowCount),
        formatEffect(firstStage, scale),
      ]),
  };
}

export const monotonicityCheck: Check<InstrumentEstimate, TableResult> = {
  id: 'monotonicity',
  title: 'Monotonicity',
  question: 'Does the instrument push every group the same way?',
  passedSummary: 'No group was found that the instrument pushes the other way.',
  run: checkMonotonicity,
  describeMethod: () =>
    'The sign of the first stage was tested in subgroups of each covariate, with Šidák’s correction.',
};
