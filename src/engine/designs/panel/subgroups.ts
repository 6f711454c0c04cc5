// What subgroups, Table 1 and the row export read of a panel.
import type { EffectScale } from '../../../schema/scale.ts';
import type { RowDetails } from '../../effects/problem.ts';
import { summarizeEstimate } from '../../inference/effect-summary.ts';
import type { AverageEffects } from './average-effects.ts';
import { estimateOverallEffect } from './group-time.ts';
import type { PanelStudy } from './study/prepare-study.ts';
import type { UnitScores } from './unit-scores.ts';

export function createUnitDetails(
  { panel, sourceRows, units }: PanelStudy,
  { adjustment, isMatched, overall }: AverageEffects,
  { propensity, exposure }: UnitScores,
  scale: EffectScale,
): RowDetails {
  return {
    sourceRows,
    kept: isMatched,

    // A subgroup has its own controls, so a trend of its own is not taken for an effect even if no covariate defines it.
    estimateGroupEffect(members) {
      const weights = panel.weights.map((cellWeights) => {
        const masked = new Float64Array(cellWeights.length);
        for (const unit of members) masked[unit] = cellWeights[unit];
        return masked;
      });
      const effect = estimateOverallEffect({ ...panel, weights }, adjustment);
      return (
        effect && {
          summary: summarizeEstimate(effect.estimate, effect, scale),
          uncertainty: effect,
          influence: effect.influence,
        }
      );
    },

    // The adopters count by their treated cells, and the other units by their odds of being such a cell.
    getWeighting: () => ({
      propensity,
      weights: overall.weights.map((weight, unit) =>
        units.arm[unit] === 1
          ? weight
          : (panel.unitWeights[unit] * exposure[unit]) / Math.max(1 - propensity[unit], 1e-6),
      ),
    }),
  };
}
