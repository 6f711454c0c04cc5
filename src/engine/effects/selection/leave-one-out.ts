import type { ArmResponse } from '../../data/response.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import type { Estimator, Fit, FitContext } from '../estimator.ts';
import { hasRowsToHoldOut, MAX_VALIDATION_ROWS } from './cross-validation.ts';
import { Ranking, type ScoredCandidate } from './ranking.ts';
import { predictRobinsonForm } from './validation-fit.ts';

/** With fewer rows, leverages are near 1, where their Monte Carlo error dominates a leave-one-out residual. */
const MIN_ROWS = 300;

/** Whether fits of all rows can be compared by their influences. Clusters need folds, and large data a sample. */
export function canLeaveOneOut(study: ArmResponse, seed: number): boolean {
  const { rowCount } = study.x;
  return (
    !study.clusters &&
    rowCount >= MIN_ROWS &&
    rowCount <= MAX_VALIDATION_ROWS &&
    hasRowsToHoldOut(study, seed)
  );
}

interface LeaveOneOutPlan {
  /** A fit of all rows with its influence, for each candidate. It may be of validation effort. */
  screeningFits: Map<Estimator, Promise<Fit>>;
  baselines: Map<Estimator, Estimator>;
  /** The candidates whose full fits are compared in a second round. There is none unless they are several. */
  selectFinalists: (scores: ScoredCandidate[]) => Promise<Estimator[]>;
  getFullFit: (estimator: Estimator) => Promise<Fit>;
}

/** Scores the candidates on every row's leave-one-out predictions, which take no refit. */
export async function compareLeavingOneOut(
  study: ArmResponse,
  context: FitContext,
  { screeningFits, baselines, selectFinalists, getFullFit }: LeaveOneOutPlan,
): Promise<ScoredCandidate[]> {
  const rows = indicesWhere(study.x.rowCount, () => true);
  const predictAll = async (fits: [Estimator, Promise<Fit>][]) =>
    new Map(
      await Promise.all(
        fits.map(async ([estimator, fitting]) => {
          const [fit, nuisances] = await Promise.all([fitting, context.nuisances()]);
          return [estimator, predictRobinsonForm(estimator, fit, study, nuisances, rows)] as const;
        }),
      ),
    );
  const predictions = await predictAll([...screeningFits]);
  const ranking = new Ranking(study, await context.nuisances());
  ranking.initialize(rows, predictions, baselines);
  const finalists = await selectFinalists(ranking.scores);
  if (finalists.length > 1)
    ranking.update(rows, await predictAll(finalists.map((own) => [own, getFullFit(own)])));
  return ranking.scores;
}
