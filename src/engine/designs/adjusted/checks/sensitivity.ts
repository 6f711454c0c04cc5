import type { SensitivityResult } from '../../../../schema/checks.ts';
import type { Interval, Verdict } from '../../../../schema/common.ts';
import { formatNumber, formatShare } from '../../../../schema/format.ts';
import type { Request } from '../../../../schema/request.ts';
import { isRiskScale } from '../../../../schema/scale.ts';
import type { Check, Findings } from '../../../checks.ts';
import type { Context } from '../../../context.ts';
import { mean } from '../../../numeric/statistics.ts';
import { quote } from '../../../data/names.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { indicesWhere } from '../../../numeric/arrays.ts';
import { type BenchmarkInput, computeBenchmarks, getConfoundingStrength } from './benchmarks.ts';
import {
  type AdjustedEstimate,
  getPropensity,
  hasObservedOutcome,
  isInContrast,
} from '../estimate.ts';

type Sensitivity = Findings<SensitivityResult>;

/** An effect that is a weighted sum of the outcomes' residuals. */
export interface SensitivityInput extends BenchmarkInput {
  effect: Interval;
  /** The weight of each row's outcome in the effect, up to its sign. */
  getRowWeight: (row: number) => number;
  request: Pick<Request, 'treatment' | 'outcome'>;
  hasKnownPropensity?: boolean;
}

/** A robustness value below this draws a caution, whatever the benchmarks. */
const MIN_ROBUSTNESS = 0.02;
const NO_E_VALUE = 'There is no E-value: an arm has too few events for a risk ratio.';

/**
 * σν: a hidden confounder that explains shares R_y and R_a of the residual variance of the outcome and of the
 * weights biases the estimate by at most σν √(R_y R_a / (1 − R_a)) (Chernozhukov et al. 2022). σ² is
 * the outcome's residual variance, and ν² the mean squared weight.
 */
function computeBiasScale({
  study,
  getRowWeight: getWeight,
  getOutcomeResidual,
}: SensitivityInput): number {
  const { outcome } = study;
  const used = outcome.map((_, row) => (getWeight(row) === 0 ? 0 : (study.weights?.[row] ?? 1)));
  const errors = outcome.map((_, row) => getOutcomeResidual(row) ** 2);
  const squares = used.reduce((sum, share, row) => sum + (share && getWeight(row) ** 2 / share), 0);
  return Math.sqrt(mean(errors, used) * mean(used) * used.length * squares);
}

/** The equal share R_y = R_a at which that bias is `distance`: with f = distance / σν, R² / (1 − R) = f². */
export function computeRobustnessValue(distance: number, scale: number): number {
  return distance > 0 ? 2 / (1 + Math.sqrt(1 + 4 * (scale / distance) ** 2)) : 0;
}

/** RR + √(RR (RR − 1)), for a risk ratio turned to be at least 1 (VanderWeele and Ding 2017). */
export function computeEValue(logRatio: number): number {
  const ratio = Math.exp(Math.abs(logRatio));
  return ratio + Math.sqrt(ratio * (ratio - 1));
}

function describeEValue(
  { headline, request }: AdjustedEstimate,
  clear: boolean,
): Sensitivity['eValue'] {
  const { ratio } = headline.effect;
  if (!ratio) return undefined;
  const logRatio = Math.log(ratio.estimate);
  const lower = logRatio > 0 ? Math.log(ratio.lower) : -Math.log(ratio.upper);
  const [estimate, interval] = [
    computeEValue(logRatio),
    computeEValue(clear ? Math.max(lower, 0) : 0),
  ];
  const forInterval =
    interval > 1
      ? `${formatNumber(interval)} with both could be enough to make the interval include no effect`
      : 'the interval for the risk ratio already includes no effect';
  return {
    estimate,
    interval,
    message: `To explain away the risk ratio of ${formatNumber(Math.exp(logRatio))}, a hidden confounder would need a risk ratio of at least ${formatNumber(estimate)} with both ${quote(request.treatment)} and ${quote(request.outcome)}, beyond the covariates; ${forInterval}. A larger E-value means a sturdier result.`,
  };
}

function getVerdict(
  { hasKnownPropensity, request }: SensitivityInput,
  { robustness, robustnessOfInterval, benchmarks }: Omit<Sensitivity, 'verdict' | 'chart'>,
): Verdict {
  if (hasKnownPropensity) {
    return {
      status: 'info',
      message:
        'The treatment was assigned with a known probability. If that assignment was followed, there is no hidden confounder to allow for.',
    };
  }
  if (robustnessOfInterval === 0) {
    return {
      status: 'info',
      message:
        'The interval already includes zero, so there is no clear effect for a hidden confounder to remove. One could still be masking a real effect.',
    };
  }
  const needed = `To remove the effect, a hidden confounder would have to explain at least ${formatShare(robustness)} of the variation that the covariates leave in both ${quote(request.treatment)} and ${quote(request.outcome)} (${formatShare(robustnessOfInterval)} to make the interval reach zero).`;
  const [strongest] = benchmarks;
  const status = robustnessOfInterval < MIN_ROBUSTNESS ? 'caution' : 'pass';
  if (!strongest || getConfoundingStrength(strongest) === 0) {
    return {
      status: status === 'pass' ? 'info' : status,
      message: `${needed} No measured covariate is tied to both, so none offers a comparison. Unless treatment was randomised, ask whether anything unmeasured could be that strong.`,
    };
  }
  const toStrength = (share: number): number => share / Math.sqrt(1 - share);
  const strength = getConfoundingStrength(strongest);
  // The benchmark is itself estimated. By the delta method its variance is R_a + R_y times the
  // estimate's, so the interval of the bias-adjusted estimate is wider by √(1 + R_a + R_y).
  const margin =
    (toStrength(robustness) - toStrength(robustnessOfInterval)) *
    Math.sqrt(1 + strongest.treatmentShare + strongest.outcomeShare);
  const benchmarkClause = `One as strong as ${quote(strongest.name)}, the strongest measured (${formatShare(strongest.treatmentShare)} of the treatment, ${formatShare(strongest.outcomeShare)} of the outcome),`;
  if (strength + margin >= toStrength(robustness)) {
    const damage =
      strength >= toStrength(robustness)
        ? 'could remove the effect'
        : 'could not remove the effect, but could make the interval reach zero';
    return {
      status: 'caution',
      message: `${needed} ${benchmarkClause} ${damage}. Rely on the result only if you are confident that nothing so important went unmeasured.`,
    };
  }
  const stronger =
    status === 'pass'
      ? 'A stronger one could be'
      : 'But the interval ends so near zero that even a weak one could make it reach zero';
  return {
    status,
    message: `${needed} ${benchmarkClause} would not be enough for either. ${stronger}, and the data cannot show whether one exists.`,
  };
}

/** How strong an unmeasured confounder would have to be, against the measured ones. */
export function assessSensitivity(input: SensitivityInput, seed: number): Sensitivity {
  const { estimate, lower, upper } = input.effect;
  const scale = computeBiasScale(input);
  const findings = {
    robustness: computeRobustnessValue(Math.abs(estimate), scale),
    robustnessOfInterval: computeRobustnessValue(Math.max(lower, -upper, 0), scale),
    benchmarks: computeBenchmarks(input, seed),
  };
  return { verdict: getVerdict(input, findings), chart: 'sensitivity-contour', ...findings };
}

function checkSensitivity(fitted: AdjustedEstimate, { seed }: Context): Sensitivity {
  const {
    study,
    nuisances,
    request,
    headline: { effect, kept, parts },
  } = fitted;
  const { arm, outcome } = study;
  const isUsed = (row: number): boolean =>
    kept[row] === 1 && isInContrast(fitted, row) && hasObservedOutcome(nuisances, row);
  const input: SensitivityInput = {
    study,
    request,
    effect,
    rows: indicesWhere(arm.length, isUsed),
    getRowWeight: (row) => parts.control.weights[row] + parts.treated.weights[row],
    getTreatment: (row) => Math.sign(arm[row]),
    getTreatmentResidual: (row) => Math.sign(arm[row]) - getPropensity(fitted, row),
    getOutcomeResidual: (row) => outcome[row] - nuisances.outcome[arm[row]][row],
    hasKnownPropensity: study.knownPropensity !== undefined,
  };
  const findings = assessSensitivity(input, seed);
  if (!isRiskScale(fitted.problem.scale)) return findings;
  const eValue = describeEValue(fitted, effect.lower > 0 || effect.upper < 0);
  return { ...findings, eValue, notes: [eValue?.message ?? NO_E_VALUE] };
}

export const sensitivityCheck: Check<AdjustedEstimate, SensitivityResult> = {
  id: 'sensitivity',
  title: 'Hidden confounding',
  question: 'Would it survive a hidden confounder?',
  passedSummary: 'It would survive a hidden confounder as strong as any measured covariate.',
  run: checkSensitivity,
  describeMethod: (result, cite) =>
    `Sensitivity to hidden confounding is given as a robustness value ${cite(REFERENCES.sensitivity)}${result.eValue ? ` and an E-value ${cite(REFERENCES.eValue)}` : ''}.`,
};
