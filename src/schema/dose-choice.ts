// A dose–response curve for everybody or for one row, and the best dose on it.
import type { Interval } from './common.ts';
import { isSupportedDose } from './dose.ts';
import type { Contrast } from './result.ts';

/** The change in the outcome from the control dose to this one. */
export interface DoseChange extends Interval {
  dose: number;
  isSupported: boolean;
  /** The 95% margin of a difference of two changes is the distance of their loadings. */
  loading: number[];
}

export interface DoseChoice {
  dose: number;
  /** The lowest and highest doses that are not clearly worse. */
  range: [number, number];
  /** No supported dose lies beyond it, so a better one may. */
  edge?: 'lowest' | 'highest';
  /** Each supported dose's gain over the control dose, after the cost. */
  gains: (Interval & { dose: number })[];
}

function getDistance(first: number[], second: number[]): number {
  return Math.hypot(...first.map((value, k) => value - second[k]));
}

/**
 * The curve relative to the control dose: that of everybody, or that of a row with the effect `rowEffect`, whose
 * departure from the average applies to each dose in the share that `moderation` gives.
 */
export function listDoseChanges(
  { curve = [], doseResponse, effect }: Contrast,
  rowEffect?: Interval,
): DoseChange[] {
  if (!doseResponse || !effect) return [];
  const { control, moderation, loadings } = doseResponse;
  const own = rowEffect ?? effect;
  const ownMargin =
    Math.sqrt(Math.max((own.upper - own.lower) ** 2 - (effect.upper - effect.lower) ** 2, 0)) / 2;
  const origin = curve.findIndex(({ dose }) => dose === control);
  return curve.map((point, k) => {
    const estimate =
      point.estimate - curve[origin].estimate + moderation[k] * (own.estimate - effect.estimate);
    const loading = [...loadings[k], moderation[k] * ownMargin];
    const margin = getDistance(loading, [...loadings[origin], 0]);
    const interval = { estimate, lower: estimate - margin, upper: estimate + margin };
    return { dose: point.dose, isSupported: isSupportedDose(point), loading, ...interval };
  });
}

/**
 * The supported dose with the largest gain after its cost; undefined unless two doses are supported.
 * @param cost Per unit of the dose, in the outcome's units.
 */
export function chooseDose(
  changes: DoseChange[],
  control: number,
  { higherIsBetter, cost }: { higherIsBetter: boolean; cost: number },
): DoseChoice | undefined {
  const supported = changes.filter(({ isSupported }) => isSupported);
  if (supported.length < 2) return undefined;
  const gains = supported.map(({ dose, estimate: change, upper }) => {
    const estimate = (higherIsBetter ? change : -change) - cost * (dose - control);
    return {
      dose,
      estimate,
      lower: estimate - (upper - change),
      upper: estimate + (upper - change),
    };
  });
  const best = gains.reduce((top, gain, k) => (gain.estimate > gains[top].estimate ? k : top), 0);
  const plausible = gains.filter(
    ({ estimate }, k) =>
      gains[best].estimate - estimate <= getDistance(supported[best].loading, supported[k].loading),
  );
  return {
    dose: gains[best].dose,
    range: [plausible[0].dose, plausible.at(-1)!.dose],
    edge: best === 0 ? 'lowest' : best === gains.length - 1 ? 'highest' : undefined,
    gains,
  };
}
