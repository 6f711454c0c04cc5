import { getDenseWidth } from '../../../data/encoding/dense.ts';
import { Random } from '../../../numeric/random.ts';
import { clamp } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { CovariateSelector } from '../additive/covariate-selection.ts';
import { Regression } from '../additive/regression.ts';
import { indexCovariates } from '../additive/covariate-index.ts';

/** Time grows with the cube of the inputs, and each has parameters of its own, which few rows cannot identify. */
const INPUTS = { min: 10, max: 100, perRow: 1 / 15 };

/** The covariates that the kernels read: all, or as many as the row count allows of those that the additive screen ranks first. */
export function chooseCovariates(study: ArmResponse): number[] {
  const { features, rowCount } = study.x;
  const widths = features.map(getDenseWidth);
  let remainingInputs = clamp(rowCount * INPUTS.perRow, INPUTS.min, INPUTS.max);
  if (widths.reduce((sum, width) => sum + width) <= remainingInputs) return [...features.keys()];
  const regression = new Regression(study, new Random(0));
  const { ranked } = new CovariateSelector(regression, indexCovariates(study)).rankExcluded();
  // The effect's kernel needs at least one input.
  const moderator = ranked.find((j) => study.moderators.includes(j))!;
  return [...new Set([moderator, ...ranked])].filter((j, rank) => {
    if (rank > 0 && widths[j] > remainingInputs) return false;
    remainingInputs -= widths[j];
    return true;
  });
}
