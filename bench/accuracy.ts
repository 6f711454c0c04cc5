import { runInline } from '../src/engine/context.ts';
import { selectCovariateRows } from '../src/engine/data/encoding/covariates.ts';
import type { Estimator, FitContext, RowEffects } from '../src/engine/effects/estimator.ts';
import { createNuisanceContext } from '../src/engine/inference/cross-fit.ts';
import { gather, indicesWhere } from '../src/engine/numeric/arrays.ts';
import { mean } from '../src/engine/numeric/statistics.ts';
import { selectRows, type ArmResponse } from '../src/engine/data/response.ts';
import type { Settings } from '../src/schema/request.ts';
import { type Design, simulate, type Simulation } from '../simulation/process.ts';
import { getOutcomeKind } from '../src/engine/outcomes/registry.ts';

/** A study with known effects. `train` marks the rows to fit on; without it they are the first 70%. */
export type Problem = Simulation & { train?: ArrayLike<number> };

export interface Accuracy {
  /** Root mean squared error of the per-row effects (√PEHE). */
  error: number;
  coverage: number;
  width: number;
}

/** `count` draws of 2,000 rows. The seeds are fixed, so every suite and peer is scored on the same draws. */
export function simulateProblems(design: Design, count: number): Problem[] {
  return Array.from({ length: count }, (_, index) => simulate(design, 2000, 1000 + index));
}

export function formatAccuracy({ error, coverage, width }: Accuracy): string {
  return `√PEHE ${error.toFixed(3)}, coverage ${(100 * coverage).toFixed(1)}%, width ${width.toFixed(2)}`;
}

export function createFitContext(
  study: ArmResponse,
  settings: Settings = {},
  seed = 1,
): FitContext {
  const context = { seed, settings, run: runInline, progress() {}, warn() {} };
  return { ...createNuisanceContext(study, context), effort: 'full' };
}

export function splitRows({ truth, train }: Problem) {
  const isTrainingRow = (row: number) => (train ? train[row] === 1 : row < 0.7 * truth.length);
  return {
    trainingRows: indicesWhere(truth.length, isTrainingRow),
    testRows: indicesWhere(truth.length, (row) => !isTrainingRow(row)),
  };
}

export function scoreEffects(
  { estimate, lower, upper }: RowEffects,
  truth: Float64Array,
): Accuracy {
  return {
    error: Math.sqrt(mean(truth.map((value, i) => (estimate[i] - value) ** 2))),
    coverage: mean(truth.map((value, i) => Number(lower[i] <= value && value <= upper[i]))),
    width: mean(upper.map((value, i) => value - lower[i])),
  };
}

/** Fits on the training rows and scores the rest. */
export async function measureHeldOutAccuracy(
  estimator: Estimator,
  problem: Problem,
  settings: Settings = {},
): Promise<Accuracy> {
  const { trainingRows, testRows } = splitRows(problem);
  const study = selectRows(problem.study, trainingRows);
  const { parameters } = await estimator.fit(study, createFitContext(study, settings));
  const effects = estimator
    .load(parameters, study.x.features, getOutcomeKind(study).scale)
    .intervals(selectCovariateRows(problem.study.x, testRows), 0);
  return scoreEffects(effects, gather(problem.truth, testRows));
}

export function averageAccuracy(results: Accuracy[]): Accuracy {
  const average = (key: keyof Accuracy) => mean(results.map((result) => result[key]));
  return { error: average('error'), coverage: average('coverage'), width: average('width') };
}

/** The mean held-out accuracy over several problems. */
export async function measureMeanAccuracy(
  estimator: Estimator,
  problems: Problem[],
  settings: Settings = {},
): Promise<Accuracy> {
  const results = [];
  for (const problem of problems)
    results.push(await measureHeldOutAccuracy(estimator, problem, settings));
  return averageAccuracy(results);
}
