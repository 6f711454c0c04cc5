// Sentences that the terminal, the panel and the report share.
import { getHeterogeneity } from './checks.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { Effect } from './effect.ts';
import { appendUnit, formatCount, formatEffect, formatInterval, formatShare } from './format.ts';
import type { Analysis, Contrast } from './result.ts';
import type { Interaction, ScoreBlock } from './scores.ts';
import { getGroupNames } from './tree.ts';

const MAX_MODERATORS = 5;

export interface Moderator {
  name: string;
  /** Standard deviation of its score and of its share in any pairs, in the outcome's units. */
  importance: number;
  /** Its contribution is not distinguishable from zero. */
  flat: boolean;
}

const ESTIMAND_LABELS: Record<Effect['estimand'], string> = {
  ate: 'Average effect (ATE)',
  att: 'Average effect on the treated (ATT)',
  atc: 'Average effect on the controls (ATC)',
  overlap: 'Overlap-weighted average effect',
  'ate-comparable': 'Average effect on the comparable rows',
  'att-comparable': 'Average effect on the comparable treated rows',
  'atc-comparable': 'Average effect on the comparable control rows',
  late: 'Average effect on compliers (LATE)',
  'late-comparable': 'Average effect on the comparable compliers',
};

const ESTIMAND_OPENINGS: Record<Effect['estimand'], string> = {
  ate: 'On average',
  att: 'Among the treated',
  atc: 'Among the controls',
  overlap: 'Among rows that could have had either treatment',
  'ate-comparable': 'Among the rows that can be compared',
  'att-comparable': 'Among the treated rows that can be compared',
  'atc-comparable': 'Among the control rows that can be compared',
  late: 'Among compliers',
  'late-comparable': 'Among the compliers that can be compared',
};

export function getEstimandLabel(estimand: Effect['estimand']): string {
  return ESTIMAND_LABELS[estimand];
}

/** "1 row" or "1,566 rows". */
export function formatRowCount(count: number): string {
  return `${formatCount(count)} ${count === 1 ? 'row' : 'rows'}`;
}

/** "a", "a and b" or "a, b and c". */
export function formatList(items: string[], conjunction: 'and' | 'or' = 'and'): string {
  if (items.length <= 1) return items.join('');
  return `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

/** "drug against placebo". */
export function formatContrast({
  treated,
  control,
}: Pick<Contrast, 'treated' | 'control'>): string {
  return `${treated} against ${control}`;
}

/** "qsmk = 1 rather than 0". */
export function describeTreatment({ request }: Analysis, contrast: Contrast): string {
  return (
    contrast.comparison ??
    `${request.treatment} = ${contrast.treated} rather than ${contrast.control}`
  );
}

/** The answer where the arms lose different shares of their outcomes, as the rest of a sentence. */
function describeBoundedEffect(
  { outcome, scale }: Analysis,
  effect: Effect,
  bounds: NonNullable<Effect['bounds']>,
): string {
  const interval = formatInterval(effect, scale);
  const { lower, upper } = formatInterval({ ...bounds, estimate: effect.estimate }, scale, effect);
  const claim =
    effect.upper < 0 ? 'lowers' : effect.lower > 0 ? 'raises' : 'has no clear effect on';
  return `${claim} ${outcome.quantity}: the arms lost different shares of their outcomes, so the effect has bounds of ${lower} and ${appendUnit(upper, scale.unit)} (95% interval ${interval.lower} to ${interval.upper}).`;
}

/** The answer with its interval. It claims a direction only when the interval leaves out zero. */
export function describeHeadline(analysis: Analysis, contrast: Contrast): string {
  const { effect } = contrast;
  const [treatment, outcome] = [describeTreatment(analysis, contrast), analysis.outcome.quantity];
  if (!effect)
    return (
      contrast.unidentified ??
      `The effect of ${treatment} on ${outcome} has not been estimated yet.`
    );
  const { scale } = analysis;
  const opening = `${ESTIMAND_OPENINGS[effect.estimand]}, ${treatment}`;
  if (effect.bounds) return `${opening} ${describeBoundedEffect(analysis, effect, effect.bounds)}`;
  const lowers = effect.upper < 0;
  const { estimate, lower, upper } = formatInterval(
    lowers ? { estimate: -effect.estimate, lower: -effect.upper, upper: -effect.lower } : effect,
    scale,
  );
  const size = `${appendUnit(estimate, scale.unit)} (95% interval ${lower} to ${upper})`;
  if (lowers || effect.lower > 0)
    return `${opening} ${lowers ? 'lowers' : 'raises'} ${outcome} by ${size}.`;
  return `${opening} has no clear effect on ${outcome}: the estimate is ${size}.`;
}

function differsFromZero({ lower, upper }: Interaction): boolean {
  return lower.flat().some((value) => value > 0) || upper.flat().some((value) => value < 0);
}

/** Every covariate that has a score function in `block`, most important first. */
export function rankTerms({ terms, interactions }: ScoreBlock): Moderator[] {
  // Terms are centred against each other, so their variances add; a pair's is split between its two.
  return terms
    .map(({ feature, importance, flat }) => {
      const pairs = interactions.filter(({ features }) => features.includes(feature));
      const shares = pairs.map((pair) => pair.importance * Math.SQRT1_2);
      return {
        name: feature,
        importance: Math.hypot(importance, ...shares),
        flat: flat && !pairs.some(differsFromZero),
      };
    })
    .sort((a, b) => b.importance - a.importance);
}

export function rankModerators({ scores }: Contrast): Moderator[] {
  return scores ? rankTerms(scores.moderating) : [];
}

/** The moderators to present: none unless the held-out test found that the effect varies. */
export function listTopModerators(contrast: Contrast): Moderator[] {
  if (!getHeterogeneity(contrast)?.detected) return [];
  return rankModerators(contrast)
    .filter(({ flat }) => !flat)
    .slice(0, MAX_MODERATORS);
}

/** What the held-out rows show. "unranked": the effect varies, but its predicted order is not confirmed. */
export function classifyHeterogeneity(
  contrast: Contrast,
): 'untested' | 'none' | 'unranked' | 'confirmed' {
  const heterogeneity = getHeterogeneity(contrast);
  if (!heterogeneity) return 'untested';
  const { detected, verdict, groups } = heterogeneity;
  if (detected) return verdict.status === 'pass' ? 'confirmed' : 'unranked';
  return groups.length > 0 ? 'none' : 'untested';
}

/** Whether the effect differs between rows, and with what. */
export function describeModerators(contrast: Contrast): string {
  const variation = classifyHeterogeneity(contrast);
  if (variation === 'untested')
    return 'Whether the effect differs between rows has not been tested.';
  if (variation === 'none')
    return 'No difference in the effect between rows was detected, so no group is singled out as responding more.';
  const names = listTopModerators(contrast).map(({ name }) => name);
  const found =
    names.length > 0
      ? `The effect differs between rows, mostly with ${formatList(names)}.`
      : 'The effect differs between rows, but no single covariate accounts for it.';
  return variation === 'confirmed'
    ? found
    : `${found} Held-out rows do not yet confirm which of them respond more.`;
}

/** The rows that `rowEffects` describes, as a noun phrase: "the 185 treated rows". */
export function describeRowEffectPopulation(
  analysis: Analysis,
  { effect, rowEffects }: Contrast,
): string {
  if (rowEffects?.rows === undefined) {
    const count = rowEffects?.histogram.counts.reduce((sum, rows) => sum + rows) ?? 0;
    return count < analysis.rows.used ? 'the comparable rows' : 'the rows';
  }
  const [estimand, scope] = effect?.estimand.split('-') ?? [];
  const arm = { att: 'treated', atc: 'control' }[estimand];
  const words = [
    'the',
    formatCount(rowEffects.rows),
    scope,
    arm,
    analysis.design === 'panel' ? 'units' : 'rows',
    rowEffects.isWeighted && '(weighted)',
  ];
  return words.filter(Boolean).join(' ');
}

/** The range of the per-row effects; absent unless the held-out test found that they vary. */
export function describeSpread(analysis: Analysis, contrast: Contrast): string | undefined {
  if (!contrast.rowEffects || !getHeterogeneity(contrast)?.detected) return undefined;
  const rows = describeRowEffectPopulation(analysis, contrast);
  const { p5, p50, p95 } = contrast.rowEffects.percentiles;
  const { scale } = analysis;
  const { lower, upper } = formatInterval({ estimate: p50, lower: p5, upper: p95 }, scale);
  return `Nine in ten of ${rows} have an estimated effect between ${lower} and ${appendUnit(upper, scale.unit)}.`;
}

/** How much of the per-row effects the score functions account for. */
export function describeExplainedShare({ rowEffects }: Contrast): string | undefined {
  if (rowEffects?.explained === undefined) return undefined;
  return `The score functions explain ${formatShare(rowEffects.explained)} of the variation in the per-row effects.`;
}

/** Whether the estimate also covers rows that `rows.used` does not count, because they have no outcome. */
export function coversMissingOutcomes({ warnings }: Analysis): boolean {
  return warnings.some(({ code }) => code === 'weighted-for-missing-outcome');
}

/** The size of one of `analysis.arms`, which in a panel is a number of units. */
export function formatArmSize({ design }: Analysis, count: number): string {
  return design === 'panel' ? formatRowCount(count).replace('row', 'unit') : formatRowCount(count);
}

/** "1,566 of 1,629 rows were used. Left out: no outcome (63)." */
export function describeRows(analysis: Analysis): string {
  const { rows } = analysis;
  if (rows.used === rows.read) return `All ${formatRowCount(rows.read)} were used.`;
  const reasons = rows.leftOut.map(({ reason, n }) => `${reason} (${formatCount(n)})`);
  const weighting = coversMissingOutcomes(analysis)
    ? ' The estimate covers the rows without an outcome too, by weighting similar rows.'
    : '';
  return `${formatCount(rows.used)} of ${formatRowCount(rows.read)} were used. Left out: ${reasons.join('; ')}.${weighting}`;
}

/** What the partition found. */
export function describeTree(analysis: Analysis, contrast: Contrast): string | undefined {
  const { tree } = contrast;
  if (!tree) return undefined;
  if (analysis.features.length === 0)
    return 'There are no covariates by which to partition the rows.';
  const leaves = tree.nodes.filter((node) => node.feature === undefined);
  const excluded = leaves.filter((leaf) => leaf.excluded).length;
  const shape =
    leaves.length === 1
      ? 'The tree found no imbalance worth a split.'
      : `The tree divides the rows into ${leaves.length} groups by how they came to be ${getGroupNames(tree).treated}.`;
  const violations =
    excluded > 0
      ? ` In ${excluded} of them (${formatRowCount(tree.excludedRows)}) one arm is too rare for a comparison.`
      : '';
  const effect = tree.effect
    ? ` Its own estimate${excluded > 0 ? ', from the others,' : ''} is ${formatEffect(tree.effect, analysis.scale)}.`
    : '';
  const note = contrast.effect?.partitionNote;
  return shape + violations + effect + (note ? ` ${note}` : '');
}

/** A diagnostic's message, which says so if the user overrode it. */
export function describeDiagnostic({ severity, code, message }: Diagnostic): string {
  return severity === 'blocking' ? `Overridden (${code}): ${message}` : message;
}

/** Whether a diagnostic stands beside the answer, and not among the warnings. */
export function qualifiesAnswer({ severity }: Diagnostic): boolean {
  return severity === 'resolved' || severity === 'blocking';
}
