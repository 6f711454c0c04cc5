import type { Feature, NumericFeature } from '../../src/schema/feature.ts';
import { formatExact, formatTime, formatValue } from '../../src/schema/format.ts';
import type { Analysis } from '../../src/schema/result.ts';

export function getFeature({ features }: Pick<Analysis, 'features'>, name: string): Feature {
  return features.find((feature) => feature.name === name)!;
}

/** A covariate's name, followed by its variable label and the unit of its cells in the fit, if it has them. Other text is unchanged. */
export function appendVariableLabel(name: string, features: Feature[]): string {
  const feature = features.find((candidate) => candidate.name === name);
  const notes = [feature?.label, feature?.kind === 'numeric' && feature.format?.unit].filter(
    Boolean,
  );
  return notes.length > 0 ? `${name} (${notes.join(', ')})` : name;
}

/** A number, a date or a level, from its position on a score function's axis. */
export function formatFeatureValue(feature: Feature, value: number): string {
  return feature.kind === 'numeric' ? formatValue(value, feature) : feature.levels[value];
}

/** The same for a table of numbers, where a plain number keeps all its digits. */
export function toTableCell(feature: Feature, value: number): string | number {
  return feature.kind === 'numeric' && !feature.time ? value : formatFeatureValue(feature, value);
}

/** A round step of at most a tenth of the column's spread, and whole for a column of whole numbers. */
export function getStepSize({ grid, scale }: NumericFeature): number {
  const step = 10 ** (Math.floor(Math.log10(scale)) - 1);
  return grid.every(Number.isInteger) ? Math.max(1, step) : step;
}

export function roundToStep(value: number, feature: NumericFeature): number {
  const step = getStepSize(feature);
  return Number((Math.round(value / step) * step).toPrecision(15));
}

/** Labels for an axis that has one at every knot: the first format that keeps them all distinct. */
export function formatKnotLabels(feature: Feature, knots: number[]): string[] {
  if (feature.kind === 'categorical') return knots.map((level) => feature.levels[level]);
  const formats: ((value: number) => string)[] = feature.time
    ? [(days) => formatValue(days, feature), (days) => formatTime(days, 'millisecond')]
    : [
        (value) => formatValue(roundToStep(value, feature), feature),
        (value) => formatValue(value, feature),
        formatExact,
      ];
  const candidates = formats.map((format) => knots.map(format));
  return candidates.find((labels) => new Set(labels).size === knots.length) ?? candidates.at(-1)!;
}
