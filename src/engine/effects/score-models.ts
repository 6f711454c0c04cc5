import type { Request, Settings } from '../../schema/request.ts';
import type { Contrast } from '../../schema/result.ts';
import type { Scores } from '../../schema/scores.ts';
import { type Cite, REFERENCES, type Sentence } from '../methods/references.ts';
import type { Estimator, Member } from './estimator.ts';
import { bayesianGam } from './estimators/bayesian-gam/index.ts';
import { icnn } from './estimators/icnn/index.ts';
import { rNam } from './estimators/r-nam/index.ts';

/** The estimators that every full analysis fits for their score functions. */
export const scoreModels: Estimator[] = [bayesianGam, icnn];

/** ICNN if `settings` ask for MC dropout or configure its networks, otherwise the Bayesian GAM. */
export function getPreferredScoreModel(settings: Settings): Estimator {
  const configuresNetworks = Object.keys(settings).some((key) => /^(mu|tau)\./.test(key));
  return configuresNetworks || settings.uncertainty === 'dropout' ? icnn : bayesianGam;
}

/**
 * The score functions of one contrast. The primary ones are those of the score model with the larger weight in the
 * per-row effects, or of the preferred one if the weights are equal.
 */
export function selectScores(
  members: Member[],
  contrast: number,
  { settings }: Request,
): Pick<Contrast, 'scores' | 'alternativeScores'> {
  const preferred = getPreferredScoreModel(settings);
  const [scores, alternativeScores] = members
    .filter(({ estimator }) => scoreModels.includes(estimator))
    .sort((a, b) => b.weight - a.weight || (a.estimator === preferred ? -1 : 1))
    .flatMap(({ fit }) => fit?.scores?.[contrast] ?? []);
  return { scores, alternativeScores };
}

function describeModel({ model, uncertainty }: Scores, cite: Cite): string {
  const { name, reference } = ([icnn, rNam].find((known) => known.name === model) ?? bayesianGam)
    .method!;
  const bands =
    uncertainty === 'dropout'
      ? `Monte Carlo dropout ${cite(REFERENCES.dropout)}; the uncertainty of each block's average, and which curves are flat, came from a linearised Laplace approximation ${cite(REFERENCES.laplace)}`
      : model === bayesianGam.name
        ? 'Gibbs sampling'
        : `a linearised Laplace approximation ${cite(REFERENCES.laplace)}`;
  return `${name} ${cite(reference)}, with bands from ${bands}`;
}

/** Describes the primary score functions, which are the ones that a report shows. */
export function describeScoreMethod({ scores }: Contrast, cite: Cite): Sentence {
  return scores && `Score functions are those of ${describeModel(scores, cite)}.`;
}
