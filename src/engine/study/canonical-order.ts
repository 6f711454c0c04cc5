import { selectFeatures } from '../data/encoding/covariates.ts';
import type { ArmResponse } from '../data/response.ts';

/** Whether a column falls, stays or rises after a row, or is missing there. Its units do not change this. */
function getStepSign(column: Float64Array, row: number): number {
  const sign = Math.sign(column[row + 1] - column[row]);
  return Number.isNaN(sign) ? 2 : sign;
}

function compareColumns(first: Float64Array, second: Float64Array): number {
  for (let row = 0; row + 1 < first.length; row++) {
    const difference = getStepSign(first, row) - getStepSign(second, row);
    if (difference !== 0) return difference;
  }
  return 0;
}

/**
 * The study with its covariates in an order that their values decide. Random draws are assigned to covariates
 * by index, so the answer would otherwise move with the order of the columns.
 */
export function sortFeaturesCanonically(study: ArmResponse): ArmResponse {
  const { features, columns } = study.x;
  const order = [...features.keys()].sort(
    (j, k) =>
      compareColumns(columns[j], columns[k]) || (features[j].name < features[k].name ? -1 : 1),
  );
  const indexed = {
    ...study.x,
    features: features.map((feature, place) => ({ ...feature, place })),
  };
  return {
    ...study,
    x: selectFeatures(indexed, order),
    moderators: order.flatMap((j, index) => (study.moderators.includes(j) ? index : [])),
  };
}
