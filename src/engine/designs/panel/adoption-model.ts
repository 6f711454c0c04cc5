// The probability of adopting in each period, given the covariates: a discrete-time hazard model.
import type { Covariates } from '../../data/encoding/covariates.ts';
import { fitRidge } from '../../learners/linear/ridge.ts';
import { gatherSample } from '../../learners/problem.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { estimateDesignEffect } from '../../numeric/design-effect.ts';
import { computeLinearPredictor } from '../../numeric/least-squares.ts';
import { clamp, mean, sigmoid } from '../../numeric/statistics.ts';
import { countClusters, listCohorts, type Panel } from './panel.ts';
import { sampleUnits } from './trend-basis.ts';

/** A smaller cohort has one hazard for all units. */
const MIN_MODELLED_CLUSTERS = 5;
const MIN_PROBABILITY = 1e-6;
/** An adopter has no counterpart if its odds of being in its cohort, and not a control, exceed this… */
export const MAX_COMPARABLE_ODDS = 100;
/** …or if its level of a category has this many adopters and no control. */
const MIN_UNMATCHED_ADOPTERS = 5;

/** `survival[t][unit]` is P(untreated in period t | x). Periods without a cohort share their predecessor's array. */
export type AdoptionModel = Float64Array[];

function fitHazard(
  panel: Panel,
  basis: Float32Array[],
  cohort: number,
  seed: number,
): Float64Array {
  const { unitCount, adoption, unitWeights: weights, clusters } = panel;
  const atRisk = indicesWhere(unitCount, (unit) => adoption[unit] >= cohort);
  const target = new Float64Array(adoption).map((period) => Number(period === cohort));
  const members = atRisk.filter((unit) => adoption[unit] === cohort);
  if (basis.length === 1 || countClusters(clusters, members) < MIN_MODELLED_CLUSTERS)
    return target.fill(mean(gather(target, atRisk), gather(weights, atRisk)));
  const rows = sampleUnits(atRisk, seed);
  const designEffect = estimateDesignEffect(target, clusters);
  const sample = gatherSample({ loss: 'logistic', target, rows, weights, designEffect });
  const { coefficients } = fitRidge(
    basis.map((column) => gather(column, rows)),
    1,
    sample,
  );
  return computeLinearPredictor(basis, coefficients, new Float64Array(unitCount)).map((logOdds) =>
    clamp(sigmoid(logOdds), MIN_PROBABILITY, 1 - MIN_PROBABILITY),
  );
}

export function fitAdoptionModel(panel: Panel, basis: Float32Array[], seed: number): AdoptionModel {
  const cohorts = new Set(listCohorts(panel));
  let survival = new Float64Array(panel.unitCount).fill(1);
  return Array.from({ length: panel.periodCount }, (_, period) => {
    if (!cohorts.has(period)) return survival;
    const hazard = fitHazard(panel, basis, period, seed);
    return (survival = survival.map((value, unit) => Math.max(value * (1 - hazard[unit]), 1e-100)));
  });
}

/** The last period through which a control of `cohort` in `period` must be untreated. */
export function getControlHorizon(panel: Panel, cohort: number, period: number): number {
  return panel.usesNeverTreatedOnly ? panel.periodCount - 1 : Math.max(cohort, period);
}

/** 0 for each adopter that no control resembles. */
export function findMatchedUnits(panel: Panel, survival: AdoptionModel, x: Covariates): Uint8Array {
  const { adoption, referenceAdoption, unitCount } = panel;
  const isMatched = new Uint8Array(unitCount).fill(1);
  if (x.features.length === 0) return isMatched;
  for (const cohort of listCohorts(panel)) {
    const horizon = getControlHorizon(panel, cohort, cohort);
    const members = indicesWhere(unitCount, (unit) => adoption[unit] === cohort);
    const controls = indicesWhere(unitCount, (unit) => adoption[unit] > horizon);
    const maxOdds = MAX_COMPARABLE_ODDS * Math.max(1, members.length / controls.length);
    for (const unit of members) {
      const odds = (survival[cohort - 1][unit] - survival[cohort][unit]) / survival[horizon][unit];
      if (odds > maxOdds) isMatched[unit] = 0;
    }
  }
  x.features.forEach((feature, j) => {
    if (feature.kind === 'numeric' && feature.grid.length > 2) return;
    const levels = new Map<number, { latest: number; size: number }>();
    x.columns[j].forEach((value, unit) => {
      const { latest, size } = levels.get(value) ?? { latest: 0, size: 0 };
      levels.set(value, { latest: Math.max(latest, adoption[unit]), size: size + 1 });
    });
    x.columns[j].forEach((value, unit) => {
      const { latest, size } = levels.get(value)!;
      const isUnmatched =
        adoption[unit] < referenceAdoption && latest <= getControlHorizon(panel, adoption[unit], 0);
      if (isUnmatched && size >= MIN_UNMATCHED_ADOPTERS) isMatched[unit] = 0;
    });
  });
  return isMatched;
}
