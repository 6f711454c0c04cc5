// Sentences on a dose that the terminal, the panel and the report share.
import type { Interval, Verdict } from './common.ts';
import { chooseDose, type DoseChoice, listDoseChanges } from './dose-choice.ts';
import { type CurvePoint, type DoseResponse, isSupportedDose } from './dose.ts';
import { appendUnit, formatExact, formatInterval } from './format.ts';
import type { DecisionInputs } from './report.ts';
import type { Analysis, Contrast } from './result.ts';
import { formatList } from './wording.ts';

const KEY_POINT_COUNT = 7;

/** A few evenly spaced points of the curve, with the two that are compared. */
export function listKeyPoints({ curve = [], doseResponse }: Partial<Contrast>): CurvePoint[] {
  if (!doseResponse) return [];
  const step = Math.max((curve.length - 1) / (KEY_POINT_COUNT - 1), 1);
  const compared = [doseResponse.control, doseResponse.treated].map((value) =>
    curve.findIndex(({ dose }) => dose === value),
  );
  const spaced = Array.from({ length: KEY_POINT_COUNT }, (_, k) => Math.round(k * step)).filter(
    (index) => compared.every((other) => Math.abs(index - other) >= step / 2),
  );
  return curve.filter((_, index) => [...compared, ...spaced].includes(index));
}

/** The first and last dose of each run of points that are extrapolated. */
export function listUnsupportedRanges(curve: CurvePoint[]): [number, number][] {
  const ranges: [number, number][] = [];
  curve.forEach((point, index) => {
    if (isSupportedDose(point)) return;
    if (index > 0 && !isSupportedDose(curve[index - 1])) ranges.at(-1)![1] = point.dose;
    else ranges.push([point.dose, point.dose]);
  });
  return ranges;
}

export function describeUnsupportedDoses(curve: CurvePoint[]): string | undefined {
  const ranges = listUnsupportedRanges(curve).map(([from, to]) =>
    from === to ? `at ${formatExact(from)}` : `from ${formatExact(from)} to ${formatExact(to)}`,
  );
  if (ranges.length === 0) return undefined;
  return `The curve is extrapolated ${formatList(ranges)}, where many kinds of row have no counterpart.`;
}

export function describeSlope(
  { request, outcome, scale }: Analysis,
  { slope }: DoseResponse,
): string {
  const { estimate, lower, upper } = formatInterval(slope, scale);
  return `Over all doses, each further unit of ${request.treatment} changes ${outcome.quantity} by ${appendUnit(estimate, scale.unit)} on average (average slope; 95% interval ${lower} to ${upper}).`;
}

export interface DoseDecision {
  better: 'higher' | 'lower';
  premise: string;
  status: Verdict['status'];
  title: string;
  detail: string;
  /** Absent unless rows can be compared at two doses or more. */
  best?: DoseChoice;
}

function describeChoice(
  treatment: string,
  best?: DoseChoice,
): Pick<DoseDecision, 'status' | 'title' | 'detail'> {
  const title = 'The data do not settle it.';
  if (!best)
    return { status: 'caution', title, detail: 'Rows cannot be compared at enough doses.' };
  const { dose, range, edge, gains } = best;
  const [from, to] = range.map(formatExact);
  if (range[0] === gains[0].dose && range[1] === gains.at(-1)!.dose)
    return {
      status: 'info',
      title,
      detail: `Neither ${from} nor ${to} is clearly worse than ${formatExact(dose)}, which does best.`,
    };
  const sentences = [
    edge &&
      `It is the ${edge} dose at which rows can be compared; the data say nothing about those beyond.`,
    from === to
      ? 'Every other dose is clearly worse.'
      : `Doses from ${from} to ${to} are not clearly worse.`,
  ];
  return {
    status: 'pass',
    title: `The best ${treatment} is ${formatExact(dose)}.`,
    detail: sentences.filter(Boolean).join(' '),
  };
}

/** The best dose for everybody, or for a row with the effect `rowEffect`. Without `better`, both directions are answered. */
export function listDoseDecisions(
  { request, scale, contrasts: [contrast] }: Analysis,
  { better: direction, cost = 0, budget = 100 }: DecisionInputs,
  rowEffect?: Interval,
): DoseDecision[] {
  const changes = listDoseChanges(contrast, rowEffect);
  return (direction ? [direction] : (['higher', 'lower'] as const)).map((better) => {
    const preferences = { higherIsBetter: better === 'higher', cost: cost / scale.factor };
    const best = chooseDose(changes, contrast.doseResponse!.control, preferences);
    const premise = `If ${better} is better, at a cost of ${appendUnit(String(cost), scale.symbol)} per unit${budget < 100 ? ' (a budget does not apply to a dose)' : ''}`;
    return { better, premise, ...describeChoice(request.treatment, best), best };
  });
}
