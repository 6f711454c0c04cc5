// Prognostic score functions for the designs whose estimators see scores, and not the outcome.
import type { Contrast } from '../../schema/result.ts';
import type { ScoreBlock } from '../../schema/scores.ts';
import type { Estimator } from './estimator.ts';
import type { ResponseProblem } from './problem.ts';
import { findEstimator } from './registry.ts';

const blockCache = new WeakMap<ResponseProblem, Map<Estimator, Promise<ScoreBlock | undefined>>>();

/** The model's score functions of the problem's separate baseline, if it has one. They are fitted once. */
export async function fitPrognosticScores(
  model: Estimator,
  { baseline }: ResponseProblem,
): Promise<ScoreBlock | undefined> {
  if (!baseline) return undefined;
  const blocks = blockCache.get(baseline) ?? new Map<Estimator, Promise<ScoreBlock | undefined>>();
  blockCache.set(baseline, blocks);
  if (!blocks.has(model)) {
    const fitting = model.fit(baseline.response, baseline.context);
    blocks.set(
      model,
      fitting.then(({ scores }) => scores?.[0].moderating),
    );
  }
  return blocks.get(model);
}

export async function replacePrognosticScores(
  contrast: Contrast,
  problem: ResponseProblem,
): Promise<void> {
  for (const key of ['scores', 'alternativeScores'] as const) {
    const scores = contrast[key];
    const prognostic = scores && (await fitPrognosticScores(findEstimator(scores.model), problem));
    if (prognostic) contrast[key] = { ...scores, prognostic };
  }
}
