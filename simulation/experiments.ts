// Randomised experiments, with the arm in `t` and the outcome in `y`.
import type { Random } from '../src/engine/numeric/random.ts';
import type { RequestInput } from '../src/schema/request.ts';
import type { TableRow } from './table.ts';

export interface ExperimentDesign {
  name: string;
  /** The true mean outcome under each arm, the control first. */
  means: number[];
  generateRows(random: Random): TableRow[];
  request: Partial<RequestInput>;
}

interface ExperimentOptions {
  rowCount: number;
  covariateCount?: number;
  /** The first covariate is recorded as exp(`skew` x). */
  skew?: number;
  /** Each arm's probability, given the covariates. */
  getPropensities?: (x: number[]) => number[];
  /** Its mean under an arm is that arm's `mean`. */
  drawOutcome: (mean: number, x: number[], random: Random) => number | undefined;
  /** Rows of a cluster share their arm and a random shift in the outcome. */
  clusterSize?: number;
  request?: Partial<RequestInput>;
}

/** The covariates are standard normal. The columns `site`, `w` and `p` are present if the request names them. */
export function createExperiment(
  name: string,
  means: number[],
  options: ExperimentOptions,
): ExperimentDesign {
  const { rowCount, covariateCount = 0, clusterSize = 1, drawOutcome, request = {} } = options;
  const { getPropensities = () => means.map(() => 1 / means.length) } = options;
  const covariates = Array.from({ length: covariateCount }, (_, j) => `x${j + 1}`);
  return {
    name,
    means,
    request: { randomised: true, covariates, ...request },
    generateRows(random) {
      let [draw, shift] = [0, 0];
      return Array.from({ length: rowCount }, (_, row) => {
        if (row % clusterSize === 0)
          [draw, shift] = [random.uniform(), clusterSize > 1 ? random.normal() : 0];
        const x = Array.from({ length: Math.max(covariateCount, 4) }, () => random.normal());
        if (options.skew) x[0] = Math.exp(options.skew * x[0]);
        const propensities = getPropensities(x);
        let cumulative = 0;
        const arm = propensities.findIndex((propensity) => (cumulative += propensity) >= draw);
        return {
          t: arm,
          y: drawOutcome(means[arm] + shift, x, random),
          ...Object.fromEntries(covariates.map((covariate, j) => [covariate, x[j]])),
          ...(request.cluster && { site: Math.floor(row / clusterSize) }),
          ...(request.weights && { w: 0.3 + 2 * random.uniform() }),
          ...(request.propensity === 'p' && { p: propensities[means.length > 2 ? arm : 1] }),
        };
      });
    },
  };
}

type OutcomeDraw = ExperimentOptions['drawOutcome'];

export const drawLinear: OutcomeDraw = (mean, x, random) =>
  mean + x[0] + 0.7 * x[1] - 0.5 * x[2] + random.normal();

/** Linear in a covariate with a `skew` of 1.5, whose mean is exp(1.5² / 2). */
const drawWithTail: OutcomeDraw = (mean, x, random) =>
  drawLinear(mean - Math.exp(1.125), x, random);

export const drawNonlinear: OutcomeDraw = (mean, x, random) =>
  mean + x[0] ** 2 - 1 + 1.5 * Math.sin(2 * x[1]) + x[2] * x[3] + 0.5 * x[0] + random.normal();

export const drawEvent: OutcomeDraw = (risk, x, random) =>
  Number(random.uniform() < risk * (1 + 0.8 * Math.tanh(x[0])));

/** Zero for four rows in five, and log-normal for the others. */
const drawRevenue: OutcomeDraw = (mean, _, random) =>
  random.uniform() < 0.2 ? 5 * mean * Math.exp(random.normal() - 0.5) : 0;

const drawWithDropout: OutcomeDraw = (mean, x, random) =>
  random.uniform() < (x[0] > 0 ? 0.4 : 0.1) ? undefined : drawLinear(mean, x, random);

export const getVaryingPropensities = (x: number[]): number[] =>
  x[0] > 0 ? [0.2, 0.2, 0.6] : [0.5, 0.3, 0.2];

/** @param lift The last arm's mean over the others', minus 1. */
export function listExperiments(lift: number): ExperimentDesign[] {
  const create = (name: string, armCount: number, mean: number, options: ExperimentOptions) =>
    createExperiment(
      name,
      Array.from({ length: armCount }, (_, arm) => mean * (arm === armCount - 1 ? 1 + lift : 1)),
      options,
    );
  const linear = { rowCount: 600, covariateCount: 4, drawOutcome: drawLinear };
  return [
    create('conversion, 90/10, no covariates', 2, 0.05, {
      rowCount: 5000,
      getPropensities: () => [0.9, 0.1],
      drawOutcome: drawEvent,
    }),
    create('skewed revenue, four arms, no covariates', 4, 3, {
      rowCount: 4000,
      drawOutcome: drawRevenue,
    }),
    create('conversion with covariates', 2, 0.2, { ...linear, drawOutcome: drawEvent }),
    create('three arms with covariates', 3, 5, linear),
    create('a long-tailed covariate', 2, 5, { ...linear, skew: 1.5, drawOutcome: drawWithTail }),
    create('40 clusters, weighted', 2, 5, {
      ...linear,
      clusterSize: 15,
      request: { cluster: 'site', weights: 'w' },
    }),
    create('missing outcomes, ATT', 3, 5, {
      ...linear,
      drawOutcome: drawWithDropout,
      request: { estimand: 'att' },
    }),
    create('three arms with a known propensity, no covariates', 3, 5, {
      rowCount: 900,
      getPropensities: getVaryingPropensities,
      drawOutcome: drawLinear,
      request: { propensity: 'p' },
    }),
  ];
}
