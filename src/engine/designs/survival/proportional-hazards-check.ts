import type { TableResult } from '../../../schema/checks.ts';
import { formatRatio } from '../../../schema/effect-figures.ts';
import { formatPValue } from '../../../schema/format.ts';
import { formatDuration } from '../../../schema/survival.ts';
import type { Check, Findings } from '../../checks.ts';
import { STATUS } from '../../data/follow-up.ts';
import { REFERENCES } from '../../methods/references.ts';
import { quantile } from '../../numeric/statistics.ts';
import type { SurvivalEstimate } from './estimation.ts';

const SIGNIFICANCE_LEVEL = 0.05;

function checkProportionalHazards({
  coxModel,
  sections: { hazardRatio },
  timed,
  followUp: { unit },
}: SurvivalEstimate): Findings<TableResult> | undefined {
  if (!hazardRatio) return undefined;
  const { time, status, grid, horizon } = timed.followUp;
  const median = quantile(time.filter((_, row) => status[row] === STATUS.event).sort(), 0.5);
  const cut = grid.find((value) => value >= median) ?? horizon;
  const pValue = coxModel.testProportionality(hazardRatio);
  const periods = [
    ['All follow-up', hazardRatio],
    [`Up to ${formatDuration(cut, unit)}`, coxModel.estimateRatio(-Infinity, cut)],
    [`After ${formatDuration(cut, unit)}`, coxModel.estimateRatio(cut)],
  ] as const;
  return {
    verdict:
      pValue < SIGNIFICANCE_LEVEL
        ? {
            status: 'info',
            message: `The hazard ratio changes over time (${formatPValue(pValue)}), so one ratio misdescribes the effect, and the log-rank test may miss it. The headline and the risk curves do not assume proportional hazards.`,
          }
        : {
            status: 'pass',
            message: `No trend over time was found in the hazard ratio (${formatPValue(pValue)}). The headline does not depend on this.`,
          },
    chart: 'table',
    pValue,
    caption: 'The hazard ratio by period',
    header: ['Period', 'Hazard ratio (95% interval)'],
    rows: periods.flatMap(([label, ratio]) => (ratio ? [[label, formatRatio(ratio)]] : [])),
  };
}

export const proportionalHazardsCheck: Check<SurvivalEstimate, TableResult> = {
  id: 'proportionalHazards',
  title: 'Proportional hazards',
  question: 'Does one hazard ratio describe all of follow-up?',
  passedSummary: 'The hazard ratio shows no trend over time.',
  run: checkProportionalHazards,
  describeMethod: (_, cite) =>
    `Proportional hazards were tested by a trend in the Schoenfeld residuals ${cite(REFERENCES.proportionalHazards)}.`,
};
