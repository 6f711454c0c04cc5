import { createFitContext, scoreEffects } from '../../bench/accuracy.ts';
import { type Design, simulate, type Simulation } from '../../simulation/process.ts';
import type { Estimator } from '../../src/engine/effects/estimator.ts';
import { bayesianGam } from '../../src/engine/effects/estimators/bayesian-gam/index.ts';
import { icnn } from '../../src/engine/effects/estimators/icnn/index.ts';
import { sigmoid } from '../../src/engine/numeric/statistics.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';
import type { Settings } from '../../src/schema/request.ts';
import {
  evaluateInteraction,
  type ScoreBlock,
  evaluateScore,
  scoresSchema,
} from '../../src/schema/scores.ts';

export const additiveModels = [bayesianGam, icnn];

/** A small confounded study in which x3 moderates the effect, with any part replaced. */
export function simulateSmallStudy(changes: Partial<Design> = {}, rowCount = 1000, seed = 1) {
  const design: Design = {
    name: 'small',
    covariates: (random) => Array.from({ length: 4 }, () => random.normal()),
    propensity: (x) => sigmoid(0.6 * x[0]),
    baseline: (x) => x[0] + 0.5 * x[1] ** 2,
    effect: (x) => 1 + 0.5 * x[2],
    noise: () => 0.5,
  };
  return simulate({ ...design, ...changes }, rowCount, seed);
}

/** Fits, and predicts the same rows from the model as a result file would hold it. */
export async function fitAndPredict(
  estimator: Estimator,
  { study, truth }: Simulation,
  settings: Settings = {},
) {
  const fit = await estimator.fit(study, createFitContext(study, settings));
  const saved = estimator.parameters.parse(JSON.parse(JSON.stringify(fit.parameters)));
  const predictor = estimator.load(saved, study.x.features, getOutcomeKind(study).scale);
  const effects = predictor.intervals(study.x, 0);
  const scores = fit.scores!.map((ofContrast) => scoresSchema.parse(ofContrast));
  const { moderating, prognostic } = scores[0];
  const moderators = moderating.terms.filter((term) => !term.flat).map((term) => term.feature);
  return {
    fit,
    predictor,
    effects,
    scores,
    moderating,
    prognostic,
    moderators,
    ...scoreEffects(effects, truth),
  };
}

/** A block's average plus its scores at one row. */
export function sumScores(block: ScoreBlock, { study }: Simulation, row: number) {
  const value = (name: string) =>
    study.x.columns[study.x.features.findIndex((f) => f.name === name)][row];
  return [
    ...block.terms.map((term) => evaluateScore(term, value(term.feature))),
    ...block.interactions.map((pair) =>
      evaluateInteraction(pair, value(pair.features[0]), value(pair.features[1])),
    ),
  ].reduce((sum, score) => sum + score, block.average.estimate);
}
