import type { Interval } from '../../schema/common.ts';
import {
  createStudentInterval,
  estimateUncertainty,
  boundInterval,
} from '../inference/mean-interval.ts';
import { variance } from '../numeric/statistics.ts';
import { countCodes } from '../numeric/grouping.ts';
import type { ArmResponse } from '../data/response.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import type { LeafFit } from './leaf-models.ts';

/** Beyond this, Student's distribution is the normal one. */
const MAX_DEGREES_OF_FREEDOM = 1e6;

/** A leaf in which both arms occur. `members` is every row of the study that falls in it. */
export interface EstimatedLeaf extends LeafFit {
  members: Int32Array;
}

/** Adds up values by independent unit: by cluster if the study has them, otherwise by row. */
class UnitSums {
  private readonly slotIndices: Int32Array;
  private readonly units: Int32Array;
  private readonly sums: Float64Array;
  private count = 0;
  private readonly study: ArmResponse;

  constructor(study: ArmResponse) {
    this.study = study;
    const { clusters, x } = study;
    const unitCount = clusters ? countCodes(clusters) : x.rowCount;
    this.slotIndices = new Int32Array(unitCount).fill(-1);
    this.units = new Int32Array(unitCount);
    this.sums = new Float64Array(unitCount);
  }

  add(row: number, value: number): void {
    const unit = this.study.clusters ? this.study.clusters[row] : row;
    if (this.slotIndices[unit] < 0) {
      this.slotIndices[unit] = this.count;
      this.units[this.count] = unit;
      this.sums[this.count++] = 0;
    }
    this.sums[this.slotIndices[unit]] += value;
  }

  /** The sums so far, in the order that their units were met. Adding starts again from nothing. */
  take(): Float64Array {
    for (let slot = 0; slot < this.count; slot++) this.slotIndices[this.units[slot]] = -1;
    const taken = this.sums.slice(0, this.count);
    this.count = 0;
    return taken;
  }
}

export function getLeafEffect({ outcomes }: LeafFit): number {
  return outcomes.treated - outcomes.control;
}

/** The variance of a unit's mean outcome in one arm of the whole study. */
function estimateArmVariance(study: ArmResponse, arm: number, units: UnitSums): number {
  const sumByUnit = (value: (row: number) => number) => {
    for (let row = 0; row < study.arm.length; row++) {
      if (study.arm[row] === arm) units.add(row, value(row));
    }
    return units.take();
  };
  const sizes = sumByUnit(() => 1);
  return variance(sumByUnit((row) => study.outcome[row]).map((sum, unit) => sum / sizes[unit]));
}

/**
 * Residuals from an arm's own mean lose one degree of freedom: all of them when the leaf has one unit
 * of that arm. It is made up with the arm's variance σ² in the whole study, as σ² (Σ h²)² over the
 * units' coefficients h. So an arm of one row, or with no event, still has an uncertain mean.
 */
function computeVarianceCorrection(
  study: ArmResponse,
  leaf: LeafFit,
  armVariances: number[],
  units: UnitSums,
) {
  return armVariances.reduce((total, spread, treated) => {
    leaf.rows.forEach((row, i) => {
      if (Math.min(study.arm[row], 1) === treated) units.add(row, leaf.coefficients[i]);
    });
    return total + spread * units.take().reduce((sum, value) => sum + value * value, 0) ** 2;
  }, 0);
}

/** The mean effect over some leaves, each weighted by its rows' `target`; undefined if that is all zero. */
export type LeafAverage = (
  leaves: EstimatedLeaf[],
  target: (row: number) => number,
) => Interval | undefined;

/**
 * τ = Σ s_l τ_l, with s_l a leaf's share of the target. A row's influence on it is
 * s_l × coefficient × residual, plus target × (τ_l − τ) / Σ target for the shares themselves.
 */
export function createLeafAverager(
  study: ArmResponse,
  contrast: number,
  all: EstimatedLeaf[],
): LeafAverage {
  const units = new UnitSums(study);
  const armVariances = [0, contrast + 1].map((arm) => estimateArmVariance(study, arm, units));
  const corrections = new Map(
    all.map((leaf) => [leaf, computeVarianceCorrection(study, leaf, armVariances, units)]),
  );

  return (leaves, target) => {
    const masses = leaves.map(({ members }) => members.reduce((sum, row) => sum + target(row), 0));
    const total = masses.reduce((sum, mass) => sum + mass, 0);
    if (total === 0) return undefined;
    const shares = masses.map((mass) => mass / total);
    const estimate = leaves.reduce((sum, leaf, l) => sum + shares[l] * getLeafEffect(leaf), 0);

    let totalCorrection = 0;
    leaves.forEach((leaf, l) => {
      const { rows, members, coefficients, residuals } = leaf;
      const departure = (getLeafEffect(leaf) - estimate) / total;
      for (let i = 0; i < rows.length; i++)
        units.add(rows[i], shares[l] * coefficients[i] * residuals[i]);
      for (let i = 0; i < members.length; i++) {
        const weight = target(members[i]);
        if (weight > 0) units.add(members[i], weight * departure);
      }
      totalCorrection += shares[l] ** 2 * (corrections.get(leaf) ?? 0);
    });
    const seen = estimateUncertainty(units.take());
    const standardError = Math.sqrt(seen.standardError ** 2 + totalCorrection);
    // Satterthwaite's degrees of freedom, with the made-up variance taken as known.
    const freedom = Math.min(
      MAX_DEGREES_OF_FREEDOM,
      seen.freedom * (standardError / seen.standardError) ** 4 || 1,
    );
    return boundInterval(
      createStudentInterval(estimate, { standardError, freedom }),
      getOutcomeKind(study).scale,
    );
  };
}
