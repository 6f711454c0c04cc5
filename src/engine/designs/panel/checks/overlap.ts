import type { OverlapResult } from '../../../../schema/checks.ts';
import type { Verdict } from '../../../../schema/common.ts';
import { formatCount } from '../../../../schema/format.ts';
import type { Check, Findings } from '../../../checks.ts';
import { pluralize } from '../../../data/names.ts';
import { countEffectiveClusters } from '../aggregate.ts';
import type { PanelEstimate } from '../estimation.ts';

const BIN_COUNT = 20;
/** Overlap is thin if the controls' effective size is below this share of both their number and the adopters'. */
const MIN_EFFECTIVE_SHARE = 0.25;

function checkOverlap({ study, averages, scores }: PanelEstimate): Findings<OverlapResult> {
  const createBins = (): number[] => Array.from({ length: BIN_COUNT }, () => 0);
  const [control, treated] = [createBins(), createBins()];
  const excluded = { control: createBins(), treated: createBins() };
  study.units.arm.forEach((arm, unit) => {
    const bin = Math.min(Math.floor(BIN_COUNT * scores.propensity[unit]), BIN_COUNT - 1);
    (arm === 0 ? control : treated)[bin]++;
    excluded.treated[bin] += 1 - averages.isMatched[unit];
  });
  const { controlWeights } = averages.overall;
  const effectiveSize = {
    treated: countEffectiveClusters(averages.overall.weights),
    control: countEffectiveClusters(controlWeights),
  };
  const controlCount = controlWeights.filter((weight) => weight !== 0).length;
  const unmatchedCount = excluded.treated.reduce((a, b) => a + b);
  const sizes = `After weighting, the effective sample size is ${formatCount(effectiveSize.treated)} adopters and ${formatCount(effectiveSize.control)} control units.`;
  const verdict: Verdict =
    unmatchedCount > 0
      ? {
          status: unmatchedCount > averages.effect.unitCount ? 'fail' : 'caution',
          message: `The estimate leaves out ${pluralize(unmatchedCount, 'adopter')} with covariates that no control unit has. ${sizes}`,
        }
      : effectiveSize.control < MIN_EFFECTIVE_SHARE * Math.min(controlCount, effectiveSize.treated)
        ? {
            status: 'caution',
            message: `Overlap is thin: a few control units carry most of the weight. ${sizes} The interval allows for this.`,
          }
        : {
            status: 'pass',
            message: `The adopters have control units with like covariates, and the weights match their means. ${sizes}`,
          };
  const edges = Array.from({ length: BIN_COUNT + 1 }, (_, k) => k / BIN_COUNT);
  return {
    verdict,
    chart: 'propensity-histogram',
    edges,
    treated,
    control,
    excluded,
    bounds: [0, 1],
    effectiveSize,
  };
}

export const adoptionOverlapCheck: Check<PanelEstimate, OverlapResult> = {
  id: 'overlap',
  title: 'Overlap',
  question: 'Do the adopters have control units like them?',
  passedSummary: 'The adopters have control units like them.',
  run: checkOverlap,
};
