import type { EffectScale } from '../../schema/scale.ts';
import type { Column } from '../data/table.ts';
import { tabulate } from '../numeric/arrays.ts';
import type { OutcomeKind } from './outcome-kind.ts';

/** The unit of a difference, for the cell units that the reader converts. */
const DIFFERENCE_UNITS: Record<string, Pick<EffectScale, 'unit' | 'symbol'>> = {
  minutes: { unit: 'minutes', symbol: 'min' },
  '%': { unit: 'percentage points', symbol: 'pp' },
};

/** `scale` in the unit of the outcome's cells, unless it has a unit of its own. */
export function addOutcomeUnit(scale: EffectScale, { format }: Column): EffectScale {
  return { ...DIFFERENCE_UNITS[format?.unit ?? ''], ...scale };
}

export const continuousOutcome: OutcomeKind = {
  loss: 'squared',
  scale: { name: 'difference', factor: 1 },
  hasEvents: false,
  read(column) {
    if (column.kind !== 'numeric') return undefined;
    return {
      values: tabulate(column.values.length, (row) => column.values[row]),
      description: { kind: 'continuous', binary: false, quantity: column.name },
    };
  },
};
