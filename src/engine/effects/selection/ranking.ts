import type { ArmResponse } from '../../data/response.ts';
import type { Nuisances } from '../../inference/nuisances.ts';
import type { Estimator } from '../estimator.ts';
import { type CandidateScore, scoreCandidates } from './score-candidates.ts';
import type { ValidationFit } from './validation-fit.ts';

/** A candidate's score on held-out rows. One that was dropped has no share. */
export type ScoredCandidate = CandidateScore & { estimator: Estimator };

/** Clearly ahead: by one standard error on the outcome, with the larger share in the effects. */
function outperforms(own: CandidateScore, baseline: CandidateScore): boolean {
  return own.share > baseline.share && baseline.outcomeGap > own.outcomeGap + 1;
}

/** The scores of candidates over rounds, each of which may drop some and change the rows or the fits of the rest. */
export class Ranking {
  private readonly results = new Map<Estimator, ScoredCandidate>();
  private readonly study: ArmResponse;
  private readonly nuisances: Nuisances;

  constructor(study: ArmResponse, nuisances: Nuisances) {
    this.study = study;
    this.nuisances = nuisances;
  }

  /** In the order of the first round. */
  get scores(): ScoredCandidate[] {
    return [...this.results.values()];
  }

  /** Scores held-out predictions of `rows`. A candidate that is not in `predictions` is dropped. */
  update(rows: Int32Array, predictions: Map<Estimator, ValidationFit>): void {
    const { results } = this;
    const estimators = [...predictions.keys()];
    const scores = scoreCandidates(this.study, this.nuisances, rows, [...predictions.values()]);
    // A dropped candidate keeps its loss ratio to the best one, so that all losses are on one scale.
    const shares = scores.map(({ share }) => share);
    const bestIndex = shares.indexOf(Math.max(...shares));
    const lossRatio = scores[bestIndex].loss / (results.get(estimators[bestIndex])?.loss ?? 1);
    for (const result of results.values())
      Object.assign(result, { share: 0, loss: result.loss * lossRatio });
    estimators.forEach((estimator, k) => results.set(estimator, { ...scores[k], estimator }));
  }

  /**
   * The first round. `baselines` maps a candidate to a similar one, and it is dropped unless it is clearly ahead of
   * that one. Returns the remaining candidates.
   */
  initialize(
    rows: Int32Array,
    predictions: Map<Estimator, ValidationFit>,
    baselines?: Map<Estimator, Estimator>,
  ): Estimator[] {
    this.update(rows, predictions);
    const distinct = [...predictions].filter(([estimator]) => {
      const baseline = baselines?.has(estimator) && this.results.get(baselines.get(estimator)!);
      return !baseline || outperforms(this.results.get(estimator)!, baseline);
    });
    if (distinct.length < predictions.size) this.update(rows, new Map(distinct));
    return distinct.map(([estimator]) => estimator);
  }
}
