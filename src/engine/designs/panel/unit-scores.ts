// One doubly robust score for each unit, whose mean given x is the effect on adopters with those covariates.
import { type Covariates, selectFeatures } from '../../data/encoding/covariates.ts';
import { limitsModerators, type Sample } from '../../data/sample.ts';
import type { EffectProblem } from '../../effects/problem.ts';
import { getEncoded } from '../../inference/held-out.ts';
import { fitLinear, predictLinear } from '../../learners/linear/index.ts';
import { indicesWhere, tabulate } from '../../numeric/arrays.ts';
import { sumByGroup } from '../../numeric/grouping.ts';
import { mean } from '../../numeric/statistics.ts';
import { addScaled } from '../../numeric/vectors.ts';
import { type AdoptionModel, getControlHorizon, MAX_COMPARABLE_ODDS } from './adoption-model.ts';
import type { Aggregate } from './aggregate.ts';
import { listCohorts, type Panel } from './panel.ts';
import type { TreatedCells } from './treated-cells.ts';
import { sampleUnits } from './trend-basis.ts';

/** A unit that is less likely than this to adopt, relative to the mean, has no effect of its own. */
const MIN_RELATIVE_PROPENSITY = 0.05;
/** Rounds of backfitting between the effects of exposure and of the covariates. */
const BACKFITTING_ROUNDS = 2;

export interface UnitScores extends Pick<
  EffectProblem,
  'pseudoOutcome' | 'ratioScores' | 'residuals' | 'comparable'
> {
  /** Proportional to the inverse of each score's variance given x. */
  precision: Float64Array;
  /** P(adopter | x). */
  propensity: Float64Array;
  /** The expected number of treated cells, given x. */
  exposure: Float64Array;
}

/** Each unit's weighted effects, less `pilot` and less the mean that remains at each exposure. */
function removeExposureEffects(
  cells: TreatedCells,
  pilot: Float64Array,
  periodCount: number,
): Float64Array {
  const { units, exposures, weights, effects } = cells;
  const [sums, totals] = [0, 1].map(() => new Float64Array(2 * periodCount));
  for (let cell = 0; cell < units.length; cell++) {
    sums[exposures[cell]] += weights[cell] * (effects[cell] - pilot[units[cell]]);
    totals[exposures[cell]] += weights[cell];
  }
  const remainders = new Float64Array(pilot.length);
  for (let cell = 0; cell < units.length; cell++) {
    const exposureEffect = sums[exposures[cell]] / totals[exposures[cell]];
    remainders[units[cell]] +=
      weights[cell] * (effects[cell] - pilot[units[cell]] - exposureEffect);
  }
  return remainders;
}

/** How the adopters' effects vary with `x` at equal exposure, centred on the treated cells. */
function fitPilot(
  panel: Panel,
  x: Covariates,
  cells: TreatedCells,
  weights: Float64Array,
  seed: number,
): Float64Array {
  let pilot: Float64Array = new Float64Array(panel.unitCount);
  if (x.features.length === 0) return pilot;
  const { dense } = getEncoded(x);
  const allUnits = indicesWhere(panel.unitCount, () => true);
  const rows = sampleUnits(
    allUnits.filter((unit) => weights[unit] > 0),
    seed,
  );
  for (let round = 0; round < BACKFITTING_ROUNDS; round++) {
    const target = removeExposureEffects(cells, pilot, panel.periodCount).map(
      (sum, unit) => pilot[unit] + sum / weights[unit],
    );
    const model = fitLinear(
      dense,
      { loss: 'squared', target, rows, weights, clusters: panel.clusters },
      { flexible: true },
    );
    pilot = predictLinear(model, dense, allUnits);
  }
  const center = mean(pilot, weights);
  return pilot.map((value) => value - center);
}

/** E[weight of treated cells | x] for each unit of sampling weight, and P(control | x) averaged over those cells. */
function predictRoles(
  panel: Panel,
  survival: AdoptionModel,
  overall: Aggregate,
): Record<'exposure' | 'controlShare', Float64Array> {
  const { unitCount, periodCount, adoption, unitWeights } = panel;
  const [exposure, controlShare] = [0, 1].map(() => new Float64Array(unitCount));
  const [cellWeights, cohortWeights] = [overall.weights, unitWeights].map((values) =>
    sumByGroup({ codes: adoption, count: periodCount + 1 }, values),
  );
  for (const cohort of listCohorts(panel)) {
    const cellsPerUnit = cellWeights[cohort] / cohortWeights[cohort];
    addScaled(
      addScaled(exposure, survival[cohort - 1], cellsPerUnit),
      survival[cohort],
      -cellsPerUnit,
    );
  }
  const horizonSizes = new Float64Array(periodCount);
  for (const [group, periods] of overall.periodsOfGroup)
    for (const period of periods)
      horizonSizes[getControlHorizon(panel, group.adoption, period)] += group.units.length;
  const total = horizonSizes.reduce((a, b) => a + b);
  horizonSizes.forEach(
    (size, horizon) => size > 0 && addScaled(controlShare, survival[horizon], size / total),
  );
  return { exposure, controlShare };
}

/**
 * ψ = τ + f(x) + (Σ treated residuals − Σ control residuals) / E[treated weight | x], where f is a pilot. Effects
 * are compared at equal time since adoption, so a covariate that only predicts early adoption moderates nothing.
 */
export function computeUnitScores(
  panel: Panel,
  sample: Sample,
  {
    survival,
    isMatched,
    overall,
    cells,
  }: { survival: AdoptionModel; isMatched: Uint8Array; overall: Aggregate; cells: TreatedCells },
  seed: number,
): UnitScores {
  const { unitCount, periodCount, unitWeights } = panel;
  const average = mean(cells.effects, cells.weights);
  const { exposure, controlShare } = predictRoles(panel, survival, overall);
  const minExposure = MIN_RELATIVE_PROPENSITY * mean(exposure);
  const propensity = survival[periodCount - 1].map((value) => 1 - value);
  const maxOdds = MAX_COMPARABLE_ODDS * Math.max(1, mean(propensity) / mean(controlShare));
  const comparable = isMatched.map((is, unit) =>
    Number(is && exposure[unit] >= minExposure && propensity[unit] <= maxOdds * controlShare[unit]),
  );
  const precision = propensity.map((value, unit) => 1 / (1 / value + 1 / controlShare[unit]));

  const computeScores = (pilot: Float64Array): Float64Array => {
    const remainders = removeExposureEffects(cells, pilot, periodCount);
    return tabulate(
      unitCount,
      (unit) =>
        average +
        pilot[unit] +
        (remainders[unit] - cells.controlTerms[unit]) /
          (unitWeights[unit] * Math.max(exposure[unit], minExposure)),
    );
  };
  const moderators = limitsModerators(sample)
    ? selectFeatures(sample.x, sample.moderators)
    : sample.x;
  const nullScores = computeScores(new Float64Array(unitCount));
  // With one cohort and controls that are never treated, this is the adoption indicator less its propensity.
  const treatment = precision.map((value, unit) =>
    overall.weights[unit] > 0 ? value / propensity[unit] : -value / controlShare[unit],
  );
  return {
    pseudoOutcome: computeScores(fitPilot(panel, moderators, cells, overall.weights, seed)),
    ratioScores: {
      numerator: overall.effects.map(
        (sum, unit) => (sum - cells.controlTerms[unit]) / unitWeights[unit],
      ),
      denominator: overall.weights.map((sum, unit) => sum / unitWeights[unit]),
    },
    residuals: {
      outcome: treatment.map(
        (value, unit) => average * value + ((nullScores[unit] - average) * precision[unit]) / value,
      ),
      treatment,
      treatmentVariance: precision,
      weights: unitWeights.map((weight, unit) => weight * comparable[unit]),
    },
    comparable,
    precision,
    propensity,
    exposure,
  };
}
