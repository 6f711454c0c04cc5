// Who the compliers are. No row is known to be one, but their means are identified (Abadie 2003).
import type { Feature } from '../../../schema/feature.ts';
import type { Compliance } from '../../../schema/instrument.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import type { ArmResponse } from '../../data/response.ts';
import { mapInterval } from '../../inference/effect-summary.ts';
import { createInfluenceInterval } from '../../inference/mean-interval.ts';
import { clamp, mean, variance } from '../../numeric/statistics.ts';

const MAX_CHARACTERISTICS = 20;
const MAX_LEVELS = 12;

interface Characteristic {
  name: string;
  isShare: boolean;
  /** NaN where missing. */
  getValues(): Float64Array;
}

function listCharacteristics(feature: Feature, column: Float64Array): Characteristic[] {
  if (feature.kind === 'numeric')
    return feature.time ? [] : [{ name: feature.name, isShare: false, getValues: () => column }];
  if (feature.levels.length > MAX_LEVELS) return [];
  return feature.levels
    .map((level, code) => ({
      name: `${feature.name} = ${level}`,
      isShare: true,
      getValues: () => column.map((value) => Number(value === code)),
    }))
    .slice(feature.levels.length === 2 ? 1 : 0);
}

/** The mean of g among compliers is E[g Γ] / E[Γ], where Γ are the scores of the first stage. */
export function describeCompliers(
  { x, clusters }: ArmResponse,
  firstStageScores: Float64Array,
  target: Float64Array,
): Compliance['compliers'] {
  const described = x.features
    .flatMap((feature, j) => listCharacteristics(feature, x.columns[j]))
    .flatMap((characteristic) => {
      const { name, isShare } = characteristic;
      const recorded = characteristic.getValues();
      const weights = target.map((weight, row) => (Number.isNaN(recorded[row]) ? 0 : weight));
      const values = recorded.map((value) => value || 0);
      const [everyone, spread] = [mean(values, weights), Math.sqrt(variance(values, weights))];
      const nonzeroCount = values.reduce(
        (sum, value, row) => sum + Number(value * weights[row] !== 0),
        0,
      );
      if (!(spread > 0) || nonzeroCount < MIN_DISCLOSED_ROWS) return [];
      const shares = weights.map((weight, row) => weight * firstStageScores[row]);
      const total = mean(shares) * shares.length;
      const estimate = mean(values, shares);
      const influence = shares.map((share, row) => (share * (values[row] - estimate)) / total);
      const interval = createInfluenceInterval(estimate, influence, clusters);
      const compliers = isShare ? mapInterval(interval, (share) => clamp(share, 0, 1)) : interval;
      const distance = Math.abs(estimate - everyone) / spread;
      return Number.isFinite(distance)
        ? [{ distance, row: { name, isShare, everyone, compliers } }]
        : [];
    });
  return described
    .sort((a, b) => b.distance - a.distance)
    .slice(0, MAX_CHARACTERISTICS)
    .map(({ row }) => row);
}
