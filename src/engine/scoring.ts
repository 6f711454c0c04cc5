import type { Interval } from '../schema/common.ts';
import { InputError } from '../schema/errors.ts';
import type { Feature } from '../schema/feature.ts';
import type { Analysis } from '../schema/result.ts';
import type { EffectScale } from '../schema/scale.ts';
import type { TreeNode } from '../schema/tree.ts';
import { applyDeclarations } from './data/declarations.ts';
import type { Covariates } from './data/encoding/covariates.ts';
import { encodeTable } from './data/encoding/encode.ts';
import { replayLimits } from './data/limit-values.ts';
import type { Predictor, RowEffects } from './effects/estimator.ts';
import { constantModel } from './effects/estimators/constant.ts';
import { findEstimator } from './effects/registry.ts';
import { loadSupport } from './effects/support.ts';
import { listContributions } from './effects/row-effects.ts';
import { routeRows } from './rules/route.ts';
import type { Column, Table } from './data/table.ts';
import { boundInterval, widenInterval } from './inference/mean-interval.ts';

export { type Decision, findPolicy, listDecisions } from './effects/policy/advice.ts';

export interface ContrastScores {
  treated: string;
  effects: RowEffects;
  /** Each row's leaf, as its path; empty if the analysis has no tree. */
  leaf: string[];
  /** 1 where the data hold comparable rows of both arms, and every value is of a kind that the fit saw. */
  supported: Uint8Array;
}

export interface RowScores {
  x: Covariates;
  contrasts: ContrastScores[];
}

export interface Scorer {
  score(table: Table): RowScores;
}

export interface Explanation {
  effect: Interval;
  /** `average`, the contributions and `unexplained` add up to the effect. */
  average: number;
  contributions: { name: string; value: number }[];
  unexplained: number;
  leaf?: TreeNode;
  supported: boolean;
}

function loadPredictor({ model, features, scale, contrasts }: Analysis): Predictor {
  if (!model)
    throw new InputError(
      'no-model',
      contrasts[0].unidentified ??
        'This analysis did not finish, so it holds no model. Run it again.',
    );
  const estimator =
    model.estimator === constantModel.name ? constantModel : findEstimator(model.estimator);
  return estimator.load(estimator.parameters.parse(model.parameters), features, scale);
}

function widenIntervals(effects: RowEffects, scale: EffectScale, margin = 0): RowEffects {
  if (margin === 0) return effects;
  const { estimate, lower, upper } = effects;
  for (let row = 0; row < estimate.length; row++) {
    const own = { estimate: estimate[row], lower: lower[row], upper: upper[row] };
    ({ lower: lower[row], upper: upper[row] } = boundInterval(widenInterval(own, margin), scale));
  }
  return effects;
}

/** Applies a fitted analysis to new rows. It is the one path behind `predict`, scoring a dataset and what-if. */
export function createScorer(analysis: Analysis): Scorer {
  const predictor = loadPredictor(analysis);
  const supportPredictors = loadSupport(analysis.support, analysis.features);
  return {
    score(undeclared) {
      const table = replayLimits(applyDeclarations(undeclared, analysis.request), analysis);
      const { x, isOutOfRange: unfamiliar } = encodeTable(table, analysis.features);
      const contrasts = analysis.contrasts.map(({ treated, tree, sharedMargin }, contrast) => {
        const leaves = tree ? Array.from(routeRows(tree, x), (node) => tree.nodes[node]) : [];
        const overlaps = supportPredictors[contrast]?.(x, table);
        return {
          treated,
          effects: widenIntervals(predictor.intervals(x, contrast), analysis.scale, sharedMargin),
          leaf: leaves.map(({ path }) => path),
          supported: unfamiliar.map((mark, row) =>
            Number(!mark && overlaps?.[row] !== 0 && !leaves[row]?.excluded),
          ),
        };
      });
      return { x, contrasts };
    },
  };
}

function toProfileColumn(feature: Feature, value: number | string | undefined): Column {
  const { name } = feature;
  if (feature.kind === 'numeric')
    return { kind: 'numeric', name, time: feature.time, values: Float64Array.of(Number(value)) };
  const level = feature.levels.indexOf(String(value));
  if (value === undefined || level === feature.missingLevel)
    return { kind: 'categorical', name, levels: [], codes: Int32Array.of(-1) };
  return {
    kind: 'categorical',
    name,
    levels: [(level === feature.pooledLevel && feature.pooled[0]) || String(value)],
    codes: Int32Array.of(0),
  };
}

const scorers = new WeakMap<Analysis, Scorer>();

/** One profile's effect, taken apart. A category is given by its label, and a missing value as undefined. */
export function explainProfile(
  analysis: Analysis,
  contrast: number,
  profile: Map<string, number | string | undefined>,
): Explanation {
  const scorer = scorers.get(analysis) ?? createScorer(analysis);
  scorers.set(analysis, scorer);
  const columns = analysis.features.map((feature) =>
    toProfileColumn(feature, profile.get(feature.name)),
  );
  const { x, contrasts } = scorer.score({ rowCount: 1, columns, warnings: [] });
  const { effects, leaf, supported } = contrasts[contrast];
  const { scores, tree, effect: headline } = analysis.contrasts[contrast];
  const effect = {
    estimate: effects.estimate[0],
    lower: effects.lower[0],
    upper: effects.upper[0],
  };
  const average = scores?.moderating.average.estimate ?? headline?.estimate ?? 0;
  const terms = scores ? listContributions(scores.moderating, x) : [];
  const contributions = terms.map((term) => ({ name: term.name, value: term.at(0) }));
  return {
    effect,
    average,
    contributions,
    unexplained: contributions.reduce((rest, { value }) => rest - value, effect.estimate - average),
    leaf: tree?.nodes.find(({ path }) => path === leaf[0]),
    supported: supported[0] === 1,
  };
}
