import type { Feature } from '../../../schema/feature.ts';
import type { PolicyRule } from '../../../schema/policy.ts';
import type { Covariates } from '../../data/encoding/covariates.ts';
import { gather } from '../../numeric/arrays.ts';
import { simplifySplits } from '../../rules/simplify-splits.ts';
import { routeRows } from '../../rules/route.ts';
import { formatRule, listSteps } from '../../rules/format-rule.ts';

/** The decisions of a rule, without its estimated value. */
export type Decisions = Pick<PolicyRule, 'splits' | 'treatedLeaves'>;

export function listLeaves({ splits }: Pick<Decisions, 'splits'>): string[] {
  const inner = splits.map(({ path }) => path);
  const children = inner.flatMap((path) => [`${path}L`, `${path}R`]);
  return ['', ...children].filter((path) => !inner.includes(path)).sort();
}

/** The rule that treats exactly the other rows. */
export function invertRule(rule: Decisions): Decisions {
  const treatedLeaves = listLeaves(rule).filter((path) => !rule.treatedLeaves.includes(path));
  return { splits: rule.splits, treatedLeaves };
}

/** Each row's leaf, as an index into `listLeaves`. */
export function routeToLeaves(splits: Decisions['splits'], x: Covariates): Uint8Array {
  const nodes = [...splits, ...listLeaves({ splits }).map((path) => ({ path }))];
  const leafIndices = Uint8Array.from(nodes, (_, index) => Math.max(index - splits.length, 0));
  return gather(leafIndices, routeRows({ nodes }, x));
}

/** 1 for each row that the rule treats. */
export function applyRule(rule: Decisions, x: Covariates): Uint8Array {
  const treats = Uint8Array.from(listLeaves(rule), (path) => +rule.treatedLeaves.includes(path));
  return gather(treats, routeToLeaves(rule.splits, x));
}

/** "age > 52 or (sex = 0 and weight ≤ 70)". */
export function formatDecisions({ splits, treatedLeaves }: Decisions, features: Feature[]): string {
  if (splits.length === 0) return treatedLeaves.length > 0 ? 'everybody' : 'nobody';
  // With one whole side treated, "A or (not A and B)" is "A or B".
  const wholeSide = treatedLeaves.some((path) => path.length === 1);
  const groups = treatedLeaves
    .toSorted((a, b) => a.length - b.length)
    .map((path) => listSteps(path, splits))
    .map((steps) => (wholeSide ? steps.slice(-1) : steps));
  return groups
    .map((steps) => formatRule(steps, features))
    .map((words) => (groups.length > 1 && / (and|or) /.test(words) ? `(${words})` : words))
    .join(' or ');
}

/** The rules with their text, and with the shortest thresholds that select the same rows of `x`. */
export function describeRules(rules: Omit<PolicyRule, 'words'>[], x: Covariates): PolicyRule[] {
  // A rule and its opposite share one array of splits.
  const distinct = new Set(rules.map(({ splits }) => splits));
  const simplified = new Map(Array.from(distinct, (splits) => [splits, simplifySplits(splits, x)]));
  return rules.map((original) => {
    const rule = { ...original, splits: simplified.get(original.splits)! };
    return { words: formatDecisions(rule, x.features), ...rule };
  });
}
