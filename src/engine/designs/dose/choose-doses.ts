import { InputError } from '../../../schema/errors.ts';
import { formatExact } from '../../../schema/format.ts';
import type { Request } from '../../../schema/request.ts';
import { quote } from '../../data/names.ts';
import { quantile } from '../../numeric/statistics.ts';
import { roundToSpread } from '../exposure/cut-points.ts';

export type DosePair = Record<'control' | 'treated', number>;

/** The doses that the request names in place of levels. */
export function readNamedDoses(name: string, request: Request): Partial<DosePair> {
  const [control, treated] = (['control', 'treated'] as const).map((side) => {
    const text = request[side];
    if (text === undefined) return undefined;
    const dose = text.trim() === '' ? NaN : Number(text.replace('−', '-'));
    if (Number.isFinite(dose)) return dose;
    throw new InputError(
      'unknown-level',
      `The treatment ${quote(name)} is an amount, so the ${side} value must be a number such as 2.5, not ${quote(text)}.`,
    );
  });
  if (control === undefined || control !== treated) return { control, treated };
  throw new InputError(
    'role-clash',
    `${formatExact(control)} is both the control and the treated dose. Name two different doses of ${quote(name)}.`,
  );
}

/** The median of the doses on the side of `dose` that has more of them. */
function findCounterpart(sorted: Float64Array, dose: number): number {
  const [below, above] = [
    sorted.filter((value) => value < dose),
    sorted.filter((value) => value > dose),
  ];
  return quantile(above.length >= below.length ? above : below, 0.5);
}

/**
 * The doses to compare: those that the request names, or else the quartiles. Where one dose holds both
 * quartiles, it is compared with the median of the others.
 * @param sorted The anonymised doses.
 */
export function chooseDoses(name: string, sorted: Float64Array, request: Request): DosePair {
  const named = readNamedDoses(name, request);
  const [lowest, highest] = [sorted[0], sorted.at(-1)!];
  const [first, third] = [quantile(sorted, 0.25), quantile(sorted, 0.75)];
  const round = (dose: number): number =>
    roundToSpread(dose, third - first || Math.abs(findCounterpart(sorted, first) - first));
  for (const dose of [named.control, named.treated]) {
    if (dose === undefined || (dose >= lowest && dose <= highest)) continue;
    throw new InputError(
      'dose-out-of-range',
      `No row has a dose near ${formatExact(dose)}: ${quote(name)} runs from about ${formatExact(round(lowest))} to ${formatExact(round(highest))}. Name a dose within that range.`,
    );
  }
  const { control = round(first), treated = round(third) } = named;
  if (control !== treated) return { control, treated };
  const counterpart = round(findCounterpart(sorted, control));
  return named.treated === undefined
    ? { control, treated: counterpart }
    : { control: counterpart, treated };
}
