import {
  compareLabels,
  countLevels,
  createLevelLookup,
  listDistinctValues,
  toCategorical,
} from '../../data/levels.ts';
import type { Column } from '../../data/table.ts';
import { inferControl } from '../../study/arms.ts';

export interface Indicator {
  /** 0 for the control level, 1 for the other, and −1 where missing. */
  codes: Int32Array;
  /** The control first. */
  labels: string[];
}

/** A column of two levels as an indicator. Without a known control, the first label in order is taken. */
export function toIndicator(column: Column, controlLabel?: string): Indicator | undefined {
  const { length } =
    column.kind === 'numeric' ? listDistinctValues(column.values, 3) : column.levels;
  if (length !== 2) return undefined;
  const categories = toCategorical(column);
  const levels = countLevels(categories).sort((a, b) => compareLabels(a.label, b.label));
  if (levels.length !== 2) return undefined;
  const labels = levels.map(({ label }) => label);
  if (createLevelLookup(labels)(controlLabel ?? inferControl(labels) ?? '') === 1) levels.reverse();
  return {
    codes: categories.codes.map((code) => (code < 0 ? -1 : Number(code === levels[1].code))),
    labels: levels.map(({ label }) => label),
  };
}
