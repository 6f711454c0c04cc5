// Release 0.1.0 saved rare labels, recorded values and quoted cells. A report must not pass them on.
import { MIN_DISCLOSED_ROWS } from '../engine/data/encoding/anonymize.ts';
import { quote } from '../engine/data/names.ts';
import { formatDecisions } from '../engine/effects/policy/decisions.ts';
import { clamp } from '../engine/numeric/statistics.ts';
import { formatRule, listSteps } from '../engine/rules/format-rule.ts';
import { hasSplit } from '../engine/rules/route.ts';
import type { CategoricalFeature, Feature, NumericFeature } from '../schema/feature.ts';
import type { Contrast, Result } from '../schema/result.ts';
import { listRoleColumns } from '../schema/roles.ts';
import type { ScoreBlock } from '../schema/scores.ts';
import type { Split } from '../schema/split.ts';
import type { Tree } from '../schema/tree.ts';

/** Values further from the mean than this many standard deviations are moved to that distance. */
const MAX_DEVIATIONS = 3;

/** Rounds at a tenth of the standard deviation or finer. The codes of an indicator stay. */
function coarsenValue({ center, scale, grid }: NumericFeature, value: number): number {
  if (grid.length === 2 && grid[1] - grid[0] === 1) return value;
  const bounded = clamp(value, center - MAX_DEVIATIONS * scale, center + MAX_DEVIATIONS * scale);
  const step = 10 ** Math.floor(Math.log10(scale / 10));
  return Number((Math.round(bounded / step) * step).toPrecision(12));
}

/** The file has no counts of levels, but a score function has their shares. */
function isRareLevel(
  feature: CategoricalFeature,
  level: number,
  { rows, contrasts }: Result,
): boolean {
  const ownCount = feature.pooledLevel ?? feature.missingLevel ?? feature.levels.length;
  if (level >= ownCount) return false;
  const term = contrasts[0].scores?.prognostic.terms.find((own) => own.feature === feature.name);
  // The two commonest levels were kept whatever their size.
  if (!term) return ownCount <= 2 && feature.pooled.length > 0;
  return Math.round(term.share[level] * rows.used) < MIN_DISCLOSED_ROWS;
}

class ResultAnonymizer {
  readonly features: Feature[];
  /** Text that names a rare value, and its replacement. */
  readonly replacements = new Map<string, string>();
  private readonly originals: Map<string, Feature>;

  constructor(result: Result) {
    this.originals = new Map(result.features.map((feature) => [feature.name, feature]));
    this.features = result.features.map((feature) => {
      if (feature.kind === 'numeric') {
        const grid = [...new Set(feature.grid.map((value) => coarsenValue(feature, value)))];
        return {
          ...feature,
          grid,
          median: coarsenValue(feature, feature.median),
          fences: undefined,
        };
      }
      const levels = feature.levels.map((label, level) => {
        if (!isRareLevel(feature, level, result)) return label;
        const alias = `rare level ${level + 1}`;
        this.replacements.set(`${feature.name} = ${label}`, `${feature.name} = ${alias}`);
        return alias;
      });
      return { ...feature, levels, pooled: [] };
    });
  }

  anonymizeContrast({ tree, scores, policy, ...contrast }: Contrast): Contrast {
    const rules = policy?.rules.map((rule) => {
      const splits = rule.splits.map((split) => this.anonymizeSplit(split));
      return { ...rule, splits, words: formatDecisions({ ...rule, splits }, this.features) };
    });
    return {
      ...contrast,
      tree: tree && this.anonymizeTree(tree),
      policy: policy && { ...policy, rules: rules! },
      scores: scores && {
        ...scores,
        moderating: this.anonymizeBlock(scores.moderating),
        prognostic: this.anonymizeBlock(scores.prognostic),
      },
    };
  }

  private coarsen(name: string, value: number): number {
    const feature = this.originals.get(name)!;
    return feature.kind === 'numeric' ? coarsenValue(feature, value) : value;
  }

  /** Coarsens an axis, and gives the function that keeps one entry for each of its distinct knots. */
  private coarsenAxis(name: string, knots: number[]): [number[], <T>(entries: T[]) => T[]] {
    const coarse = knots.map((knot) => this.coarsen(name, knot));
    const select = <T>(entries: T[]): T[] => entries.filter((_, k) => coarse[k] !== coarse[k - 1]);
    return [select(coarse), select];
  }

  private anonymizeBlock({ average, terms, interactions }: ScoreBlock): ScoreBlock {
    return {
      average,
      terms: terms.map((term) => {
        const [x, select] = this.coarsenAxis(term.feature, term.x);
        const [estimate, lower, upper, share] = [
          term.estimate,
          term.lower,
          term.upper,
          term.share,
        ].map(select);
        return { ...term, x, estimate, lower, upper, share, fill: undefined };
      }),
      interactions: interactions.map((pair) => {
        const [x, selectRows] = this.coarsenAxis(pair.features[0], pair.x);
        const [y, selectColumns] = this.coarsenAxis(pair.features[1], pair.y);
        const [estimate, lower, upper] = [pair.estimate, pair.lower, pair.upper].map((values) =>
          selectRows(values).map(selectColumns),
        );
        return { ...pair, x, y, estimate, lower, upper, fill: undefined };
      }),
    };
  }

  private anonymizeSplit<Node extends Split>(split: Node): Node {
    const original = this.originals.get(split.feature)!;
    const feature = this.features.find(({ name }) => name === split.feature)!;
    if (original.kind === 'categorical' && feature.kind === 'categorical')
      return { ...split, level: feature.levels[original.levels.indexOf(split.level!)] };
    if (split.threshold === undefined || feature.kind !== 'numeric') return split;
    const values = feature.grid.length === 2 ? feature.grid : undefined;
    return { ...split, threshold: this.coarsen(split.feature, split.threshold), values };
  }

  private anonymizeTree(tree: Tree): Tree {
    const coarse = tree.nodes.map((node) => (hasSplit(node) ? this.anonymizeSplit(node) : node));
    const splits = coarse.filter(hasSplit);
    const nodes = coarse.map((node) => {
      const steps = listSteps(node.path, splits);
      const rule = formatRule(steps, this.features);
      if (rule !== node.rule) this.replacements.set(node.rule, rule);
      const isSmall = Math.min(node.treated, node.n - node.treated) < MIN_DISCLOSED_ROWS;
      const hidden = isSmall && { effect: undefined, outcomes: undefined };
      return { ...node, ...hidden, rule, edge: formatRule(steps.slice(-1), this.features) };
    });
    return { ...tree, nodes };
  }
}

/** Masks each quotation that is not the name of a column, an arm or the dataset. */
function maskQuotedCells(message: string, { request, arms, dataset }: Result): string {
  const names = [...request.covariates, ...listRoleColumns(request).map(([, name]) => name)];
  const allowed = [...names, ...arms.map(({ level }) => level), dataset.name].map((name) =>
    quote(name),
  );
  return message.replace(/"[^"]*"/g, (quoted) => (allowed.includes(quoted) ? quoted : '"…"'));
}

/** The result without any value of fewer than five rows. Its fitted models hold such values, and are left out. */
export function anonymizeResult(result: Result): Result {
  const anonymizer = new ResultAnonymizer(result);
  const contrasts = result.contrasts.map((contrast) => anonymizer.anonymizeContrast(contrast));
  const replacements = [...anonymizer.replacements].sort(([a], [b]) => b.length - a.length);
  const replaceText = (text: string): string => {
    const found = replacements.find(([original]) => text.includes(original));
    return found ? text.split(found[0]).map(replaceText).join(found[1]) : text;
  };
  const warnings = result.warnings.map((warning) => ({
    ...warning,
    message: maskQuotedCells(warning.message, result),
  }));
  const text = JSON.stringify({ contrasts, warnings }, function (key, value: unknown) {
    // The rules of the tree and of the policy are already regenerated.
    const isRegenerated = key === 'words' || ('path' in this && (key === 'rule' || key === 'edge'));
    return typeof value === 'string' && !isRegenerated ? replaceText(value) : value;
  });
  return {
    ...result,
    ...(JSON.parse(text) as Pick<Result, 'contrasts' | 'warnings'>),
    features: anonymizer.features,
    model: undefined,
    support: undefined,
  };
}
