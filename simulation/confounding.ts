import { tabulate } from '../src/engine/numeric/arrays.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { mean, sigmoid } from '../src/engine/numeric/statistics.ts';
import type { ArmResponse } from '../src/engine/data/response.ts';
import { type Design, simulate, type Simulation } from './process.ts';
import { paperDesign } from './paper.ts';

export const linear: Design = {
  name: 'linear confounding',
  covariates: (random) => Array.from({ length: 6 }, () => random.normal()),
  propensity: (x) => sigmoid(0.7 * x[0] - 0.5 * x[1] + 0.3 * x[2]),
  baseline: (x) => 2 * x[0] - x[1] + x[2] + 0.5 * x[3],
  effect: () => 1,
  noise: () => 1,
};

export const interaction: Design = {
  ...linear,
  name: 'confounding through an interaction',
  propensity: (x) => sigmoid(0.8 * x[0] * x[1] + 0.3 * x[2]),
  baseline: (x) => 1.5 * x[0] * x[1] + x[2] + Math.sin(2 * x[3]),
};

export const rareTreatment: Design = {
  ...linear,
  name: '5% treated',
  propensity: (x) => sigmoid(-3.17 + 0.6 * x[0] - 0.4 * x[1]),
};

const rareRisk = (x: number[], arm: number) => sigmoid(-4.2 + 0.7 * x[0] + 0.5 * x[3] + 0.5 * arm);

export const rareOutcome: Design = {
  ...linear,
  name: 'a rare outcome',
  baseline: (x) => rareRisk(x, 0),
  effect: (x) => rareRisk(x, 1) - rareRisk(x, 0),
  noise: undefined,
};

export const weakOverlap: Design = {
  ...linear,
  name: 'weak overlap',
  propensity: (x) => sigmoid(1.8 * x[0] - x[1]),
  baseline: (x) => 2 * x[0] + 0.5 * x[0] ** 2 - x[1] + x[2],
};

export const thinOverlap: Design = {
  ...weakOverlap,
  name: 'thin overlap',
  propensity: (x) => sigmoid(1.3 * x[0] - 0.7 * x[1]),
};

/** Nobody with x1 above 0.8 is treated, and there the effect would be far larger. */
export const neverTreated: Design = {
  ...linear,
  name: 'a group that is never treated',
  propensity: (x) => (x[0] > 0.8 ? 0 : sigmoid(0.5 * x[1])),
  effect: (x) => (x[0] > 0.8 ? 6 : 1),
};

const eligible = (x: number[]) => x[0] > -0.5 && x[1] < 0.6;

/** Those whom a guideline names are mostly treated, and differ in their outcome. */
export const guideline: Design = {
  ...linear,
  name: 'confounding by a guideline',
  propensity: (x) => (eligible(x) ? 0.75 : 0.25),
  baseline: (x) => 2 * Number(eligible(x)) + 0.5 * x[0] + x[3],
};

const severity = (x: number[]) => sigmoid(2 * (x[0] + x[1] - x[2]));

export const riskScore: Design = {
  ...linear,
  name: 'confounding by a saturating risk score',
  propensity: (x) => 0.2 + 0.6 * severity(x),
  baseline: (x) => 3 * severity(x),
};

export const skewed: Design = {
  ...linear,
  name: 'skewed confounders',
  covariates: (random) => linear.covariates(random).map((value) => Math.exp(1.3 * value)),
  propensity: (x) => sigmoid(0.6 * Math.log(x[0]) - 0.4 * Math.log(x[1])),
  baseline: (x) => 1.5 * Math.log(x[0]) - Math.sqrt(x[1]) + 0.2 * x[2],
};

/** Whole clusters are assigned, by a covariate that they share, and share part of their noise. */
export function simulateClusters(clusterCount: number, size: number, seed: number): Simulation {
  const random = new Random(seed, 'clusters');
  const shared = Array.from({ length: clusterCount }, () => {
    const covariate = random.normal();
    const treated = Number(random.uniform() < sigmoid(0.6 * covariate));
    return { covariate, treated, noise: 0.7 * random.normal() };
  });
  const clusters = Int32Array.from({ length: clusterCount * size }, (_, row) => row % clusterCount);
  let drawn = 0;
  const covariates = (own: Random) => [
    shared[clusters[drawn++]].covariate,
    ...linear.covariates(own).slice(1),
  ];
  const { study, truth } = simulate(
    { ...linear, covariates, propensity: () => 0 },
    clusters.length,
    seed,
  );
  const arm = Uint8Array.from(clusters, (cluster) => shared[cluster].treated);
  const outcome = tabulate(
    arm.length,
    (row) => study.outcome[row] + arm[row] * truth[row] + shared[clusters[row]].noise,
  );
  return { study: { ...study, arm, outcome, clusters }, truth };
}

/** The paper's design with the variation in its effect scaled by `strength`; 0 makes it constant. */
export function weakenedPaperDesign(strength: number): Design {
  return { ...paperDesign, effect: (x) => 3 + strength * 0.8 * x[0] ** 2 };
}

/** The study with log-normal sampling weights of mean 1. */
export function withWeights(study: ArmResponse, seed: number): ArmResponse {
  const random = new Random(seed, 'weights');
  const raw = study.outcome.map(() => Math.exp(0.8 * random.normal()));
  const average = mean(raw);
  return { ...study, weights: raw.map((weight) => weight / average) };
}
