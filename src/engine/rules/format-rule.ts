import {
  hasTimeOfDay,
  type CategoricalFeature,
  type Feature,
  type NumericFeature,
} from '../../schema/feature.ts';
import { formatExact, formatTime } from '../../schema/format.ts';
import type { Split } from '../../schema/split.ts';
import { formatList } from '../../schema/wording.ts';

/** One answer on the way from the root to a node. */
export interface Step {
  split: Split;
  left: boolean;
}

/** A path's constraint on one covariate. Text that contains "or" needs brackets beside others. */
interface Condition {
  text: string;
  hasAlternatives: boolean;
}

/** The steps that lead to `path`, given the splits of its ancestors. */
export function listSteps(path: string, splits: (Split & { path: string })[]): Step[] {
  return splits
    .filter((split) => split.path.length < path.length && path.startsWith(split.path))
    .sort((a, b) => a.path.length - b.path.length)
    .map((split) => ({ split, left: path[split.path.length] === 'L' }));
}

/** Quotes a name or a label that could be read as part of the rule's own syntax. */
function quoteIfAmbiguous(text: string): string {
  return /[,()"=≠<>≤≥]|(^|\s)(and|or|is|not)(\s|$)|^missing$/.test(text)
    ? `"${text.replaceAll('"', '""')}"`
    : text;
}

function formatThreshold(value: number, feature: NumericFeature): string {
  if (!feature.time) return formatExact(value);
  return formatTime(value, hasTimeOfDay(feature) ? 'millisecond' : 'day');
}

function formatRange(feature: NumericFeature, steps: Step[]): string | undefined {
  const getThresholds = (side: boolean) =>
    steps.flatMap(({ split, left }) => (left === side ? (split.threshold ?? []) : []));
  const [above, atMost] = [Math.max(...getThresholds(false)), Math.min(...getThresholds(true))];
  if (above === -Infinity && atMost === Infinity) return undefined;
  const name = quoteIfAmbiguous(feature.name);
  const format = (value: number) => formatThreshold(value, feature);
  const values = steps.find(({ split }) => split.values)?.split.values;
  if (values && (above === -Infinity || atMost === Infinity))
    return `${name} = ${format(values[above === -Infinity ? 0 : 1])}`;
  if (above === -Infinity) return `${name} ≤ ${format(atMost)}`;
  if (atMost === Infinity) return `${name} > ${format(above)}`;
  return `${format(above)} < ${name} ≤ ${format(atMost)}`;
}

function formatNumericCondition(feature: NumericFeature, steps: Step[]): Condition {
  const includesMissing = steps.every(({ split, left }) =>
    split.isMissing ? !left : split.missingLeft === left,
  );
  const isMissingOnly = steps.some(({ split, left }) => split.isMissing && !left);
  const name = quoteIfAmbiguous(feature.name);
  if (isMissingOnly) return { text: `${name} is missing`, hasAlternatives: false };
  const range = formatRange(feature, steps) ?? `${name} is recorded`;
  return {
    text: includesMissing ? `${range} or missing` : range,
    hasAlternatives: includesMissing,
  };
}

function formatCategoricalCondition(feature: CategoricalFeature, steps: Step[]): Condition {
  const { levels, pooledLevel, missingLevel } = feature;
  const name = quoteIfAmbiguous(feature.name);
  const listLabels = (isAllowed: boolean): string[] =>
    levels.flatMap((level, index) => {
      if (steps.every(({ split, left }) => (level !== split.level) === left) !== isAllowed)
        return [];
      return index === pooledLevel || index === missingLevel ? level : quoteIfAmbiguous(level);
    });
  const [allowed, excluded] = [listLabels(true), listLabels(false)];
  if (allowed.length <= excluded.length)
    return {
      text: `${name} = ${formatList(allowed, 'or')}`,
      hasAlternatives: allowed.length > 1,
    };
  return excluded.length === 1
    ? { text: `${name} ≠ ${excluded[0]}`, hasAlternatives: false }
    : { text: `${name} is not ${formatList(excluded, 'or')}`, hasAlternatives: true };
}

/**
 * A path as text, with one condition for each covariate: "40 < age ≤ 52 and sex = 0". Thresholds are
 * printed in full, so the splits should come from `simplifySplits`.
 */
export function formatRule(steps: Step[], features: Feature[]): string {
  if (steps.length === 0) return 'all rows';
  const names = [...new Set(steps.map(({ split }) => split.feature))];
  const conditions = features
    .filter(({ name }) => names.includes(name))
    .sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name))
    .map((feature) => {
      const own = steps.filter(({ split }) => split.feature === feature.name);
      return feature.kind === 'numeric'
        ? formatNumericCondition(feature, own)
        : formatCategoricalCondition(feature, own);
    });
  return conditions
    .map(({ text, hasAlternatives }) =>
      hasAlternatives && conditions.length > 1 ? `(${text})` : text,
    )
    .join(' and ');
}
