// One group of adopters against its controls, in one period: a doubly robust difference in differences
// (Sant'Anna and Zhao 2020).
import type { Cholesky } from '../../numeric/cholesky.ts';
import { sumByCluster } from '../../numeric/grouping.ts';
import {
  computeLinearPredictor,
  computeMoments,
  computeWeightedGram,
  factorizePenalized,
} from '../../numeric/least-squares.ts';
import { type AdoptionModel, getControlHorizon } from './adoption-model.ts';
import { type AdoptionGroup, MIN_CONTROL_CLUSTERS, type Panel } from './panel.ts';

/** In units. It keeps collinear columns solvable, and shrinks nothing that the controls determine. */
const MIN_RIDGE = 1e-4;
const MAX_LEVERAGE = 0.9;
/** Relative to one unit's noise. A category without controls has 1 / `MIN_RIDGE`. */
const MAX_PREDICTION_VARIANCE = 40;
/** With more effective controls for each column, their leverage is taken as zero. */
const NEGLIGIBLE_LEVERAGE_RATIO = 500;

/** What the comparisons adjust for. Without covariates the basis is the constant alone. */
export interface Adjustment {
  basis: Float32Array[];
  survival?: AdoptionModel;
}

/** Each array has an entry for every unit of the panel. */
export interface Comparison {
  /** The cell's weight for a unit of the group that has like controls, and 0 for any other. */
  treatedWeights: Float64Array;
  /** Weights that give the controls the group's total weight and its means of the basis. */
  controlWeights: Float64Array;
  /** The change since the base period, less that of like controls. For an adopter this is its effect. */
  residuals: Float64Array;
  /** For a control, its residual scaled to the variance of its noise (HC2); 0 for any other unit. */
  errors: Float64Array;
}

/** The controls' weighted regression on the basis, as far as it does not depend on the outcome. */
interface ControlDesign {
  samplingWeights: Float64Array;
  survival?: Float64Array;
  /** They sum to the effective number of controls. */
  weights: Float64Array;
  factor: Cholesky;
  /** 1 / √(1 − leverage); 0 for a unit that is no control, and NaN for one that is fitted almost exactly. */
  inflations: Float64Array;
  /** The units of the group for which the regression is no wild extrapolation. */
  supportedUnits: Int32Array;
}

function computeSum(values: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

/** A control that is alone in its category has no residual, so it is given the root mean square of the others. */
function computeErrors(residuals: Float64Array, inflations: Float64Array): Float64Array {
  const errors = new Float64Array(residuals.length);
  let [squares, count, hasExactFit] = [0, 0, false];
  for (let unit = 0; unit < errors.length; unit++) {
    errors[unit] = inflations[unit] * residuals[unit];
    hasExactFit ||= Number.isNaN(errors[unit]);
    if (!(inflations[unit] > 0)) continue;
    squares += errors[unit] * errors[unit];
    count++;
  }
  return hasExactFit
    ? errors.map((error) => (Number.isNaN(error) ? Math.sqrt(squares / count) : error))
    : errors;
}

/** φᵀ G⁻¹ φ for a unit's values φ of the basis, of which most may be zero. */
function createPredictionVariance(
  basis: Float32Array[],
  factor: Cholesky,
): (unit: number) => number {
  const { length: size } = basis;
  const inverse = factor.inverse();
  const [values, indices] = [new Float64Array(size), new Int32Array(size)];
  return (unit) => {
    let [count, sum] = [0, 0];
    for (let j = 0; j < size; j++) {
      const value = basis[j][unit];
      if (value === 0) continue;
      let offDiagonal = 0;
      for (let k = 0; k < count; k++) offDiagonal += inverse[j * size + indices[k]] * values[k];
      sum += value * (2 * offDiagonal + value * inverse[j * size + j]);
      values[count] = value;
      indices[count++] = j;
    }
    return sum;
  };
}

/** Compares one group with its controls in any period. Consecutive periods with the same controls share a fit. */
export class GroupComparer {
  private design: ControlDesign | undefined;
  private readonly panel: Panel;
  private readonly adjustment: Adjustment;
  private readonly group: AdoptionGroup;

  constructor(panel: Panel, adjustment: Adjustment, group: AdoptionGroup) {
    this.panel = panel;
    this.adjustment = adjustment;
    this.group = group;
  }

  /** Undefined if the period has no unit of the group, or too few controls. */
  compare(period: number): Comparison | undefined {
    const { panel, group } = this;
    const { unitCount } = panel;
    const { basis } = this.adjustment;
    const isObserved = (unit: number): boolean => panel.weights[period][unit] > 0;
    if (!group.units.some(isObserved)) return undefined;
    const design = this.getControlDesign(period);
    if (!design?.supportedUnits.some(isObserved)) return undefined;
    const treatedWeights = new Float64Array(unitCount);
    for (const unit of design.supportedUnits) treatedWeights[unit] = panel.weights[period][unit];
    const [current, base] = [panel.outcome[period], panel.outcome[group.basePeriod]];
    const [changes, weighted] = [new Float64Array(unitCount), new Float64Array(unitCount)];
    for (let unit = 0; unit < unitCount; unit++)
      weighted[unit] = design.weights[unit] * (changes[unit] = current[unit] - base[unit]);
    const slopes = design.factor.solve(computeMoments(basis, weighted));
    const tilt = design.factor.solve(computeMoments(basis, treatedWeights));
    const controlWeights = computeLinearPredictor(basis, tilt, weighted.fill(0));
    for (let unit = 0; unit < unitCount; unit++) controlWeights[unit] *= design.weights[unit];
    const residuals = computeLinearPredictor(
      basis,
      slopes.map((slope) => -slope),
      changes,
    );
    return {
      treatedWeights,
      controlWeights,
      residuals,
      errors: computeErrors(residuals, design.inflations),
    };
  }

  private getControlDesign(period: number): ControlDesign | undefined {
    const { panel, group, design } = this;
    const { unitCount, adoption, clusters } = panel;
    const horizon = getControlHorizon(panel, group.adoption, period);
    const [current, base] = [panel.weights[period], panel.weights[group.basePeriod]];
    const survival = this.adjustment.survival?.[horizon];
    const samplingWeights = new Float64Array(unitCount);
    const seenClusters = new Set<number>();
    let isUnchanged = design !== undefined && design.survival === survival;
    for (let unit = 0; unit < unitCount; unit++) {
      if (adoption[unit] > horizon && base[unit] > 0) samplingWeights[unit] = current[unit];
      isUnchanged &&= samplingWeights[unit] === design!.samplingWeights[unit];
      if (seenClusters.size < MIN_CONTROL_CLUSTERS && samplingWeights[unit] > 0)
        seenClusters.add(clusters ? clusters[unit] : unit);
    }
    if (seenClusters.size < MIN_CONTROL_CLUSTERS) return undefined;
    return isUnchanged
      ? design
      : (this.design = this.createControlDesign(samplingWeights, survival));
  }

  /** Each control's odds of being in the group's cohort, truncated at √n times their mean (Ionides 2008). */
  private computeOddsWeights(
    samplingWeights: Float64Array,
    controlSurvival: Float64Array,
  ): Float64Array {
    const survival = this.adjustment.survival!;
    const [before, after] = [survival[this.group.adoption - 1], survival[this.group.adoption]];
    const odds = new Float64Array(samplingWeights.length);
    let count = 0;
    for (let unit = 0; unit < odds.length; unit++) {
      if (samplingWeights[unit] === 0) continue;
      odds[unit] = Math.max((before[unit] - after[unit]) / controlSurvival[unit], 1e-12);
      count++;
    }
    const maxOdds = computeSum(odds) / Math.sqrt(count);
    for (let unit = 0; unit < odds.length; unit++)
      odds[unit] = samplingWeights[unit] * Math.min(odds[unit], maxOdds);
    return odds;
  }

  private createControlDesign(
    samplingWeights: Float64Array,
    survival?: Float64Array,
  ): ControlDesign {
    const { basis } = this.adjustment;
    const { unitCount, clusters } = this.panel;
    const weights = survival
      ? this.computeOddsWeights(samplingWeights, survival)
      : samplingWeights.slice();
    const total = computeSum(weights);
    let squares = 0;
    for (let unit = 0; unit < unitCount; unit++) squares += weights[unit] * weights[unit];
    const effectiveCount = (total * total) / squares;
    for (let unit = 0; unit < unitCount; unit++) weights[unit] *= total / squares;
    // The ridge grows once the columns are over half as many as the controls.
    const controlCount = weights.reduce((count, weight) => count + Number(weight > 0), 0);
    const ridge = MIN_RIDGE + basis.length * Math.max(basis.length / controlCount - 0.5, 0) ** 2;
    const penalties = basis.map((_, j) => (j === 0 ? 0 : ridge));
    const factor = factorizePenalized(computeWeightedGram(basis, weights), penalties);
    const getVariance = createPredictionVariance(basis, factor);

    const inflations = new Float64Array(unitCount);
    const clusterWeights = clusters && sumByCluster(weights, clusters);
    const isNegligible = effectiveCount > NEGLIGIBLE_LEVERAGE_RATIO * basis.length;
    for (let unit = 0; unit < unitCount; unit++) {
      if (weights[unit] === 0) continue;
      const own = isNegligible ? 0 : weights[unit] * getVariance(unit);
      const shared = clusterWeights
        ? (clusterWeights[clusters[unit]] - weights[unit]) / effectiveCount
        : 0;
      inflations[unit] =
        own > MAX_LEVERAGE ? NaN : 1 / Math.sqrt(1 - Math.min(own + shared, MAX_LEVERAGE));
    }
    const hasResiduals = inflations.some((inflation) => inflation > 0);
    const supportedUnits = this.group.units.filter(
      (unit) => hasResiduals && getVariance(unit) <= MAX_PREDICTION_VARIANCE,
    );
    return { samplingWeights, survival, weights, factor, inflations, supportedUnits };
  }
}
