import type { Interval } from '../../../../schema/common.ts';
import { type Covariates, selectCovariateRows } from '../../../data/encoding/covariates.ts';
import { boundInterval } from '../../../inference/mean-interval.ts';
import { gather, indicesWhere } from '../../../numeric/arrays.ts';
import { Random } from '../../../numeric/random.ts';
import { variance, Z_95 } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import { estimateTargetedAverage } from '../targeted-average.ts';
import type { BcfPredictor } from './predictor.ts';

/** Enough rows to measure how the mean effect varies between posterior draws. */
const MAX_VARIANCE_ROWS = 5000;

interface Fitted {
  predictor: BcfPredictor;
  baseline(x: Covariates): Float64Array;
  propensities: Float64Array[];
}

/**
 * The posterior mean weights rows by their information about the effect, so it gets a doubly robust
 * correction. The interval is at least as wide as the posterior's, which also reflects extrapolation.
 */
export function estimatePosteriorAverage(
  study: ArmResponse,
  fitted: Fitted,
  target: Float64Array,
  seed: number,
): Interval {
  const { x } = study;
  const control = fitted.baseline(x);
  const outcome = [
    control,
    fitted.predictor.effects(x).map((effect, row) => control[row] + effect),
  ];
  const { estimate, lower, upper } = estimateTargetedAverage(
    study,
    { propensity: fitted.propensities, outcome },
    target,
  );

  const targeted = indicesWhere(x.rowCount, (row) => target[row] > 0);
  const rows = gather(
    targeted,
    new Random(seed, 'bcf average').sample(targeted.length, MAX_VARIANCE_ROWS),
  );
  const draws = fitted.predictor.computeAverageDraws(
    selectCovariateRows(x, rows),
    gather(target, rows),
  );
  const margin = Z_95 * Math.sqrt(variance(draws));
  return boundInterval(
    {
      estimate,
      lower: Math.min(lower, estimate - margin),
      upper: Math.max(upper, estimate + margin),
    },
    getOutcomeKind(study).scale,
  );
}
