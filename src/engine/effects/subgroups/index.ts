// The effect in subgroups that were named in advance.
import type { Contrast } from '../../../schema/result.ts';
import type { Subgroup } from '../../../schema/subgroups.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { estimateRatio } from '../../inference/anderson-rubin.ts';
import { computePValue, summarizeScores } from '../../inference/effect-summary.ts';
import {
  boundInterval,
  estimateMeanWithInfluence,
  estimateUncertainty,
} from '../../inference/mean-interval.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { countArms, listUsedRows } from '../../participants/arm-counts.ts';
import type { EffectProblem, GroupEffect } from '../problem.ts';
import { testEqualEffects } from './difference-test.ts';
import { groupRows, type SubgroupColumn } from './grouping.ts';

/** The effect among `rows`; undefined if it is a ratio whose interval is unbounded. */
function estimateGroupEffect(problem: EffectProblem, rows: Int32Array): GroupEffect | undefined {
  if (problem.estimateGroupEffect) return problem.estimateGroupEffect(rows);
  const { pseudoOutcome, ratioScores, clusters, scale } = problem;
  const weights = new Float64Array(pseudoOutcome.length);
  for (const row of rows) weights[row] = problem.weights?.[row] ?? 1;
  if (!ratioScores) {
    const { influence } = estimateMeanWithInfluence(pseudoOutcome, weights);
    const summary = summarizeScores(problem.armScores ?? pseudoOutcome, {
      scale,
      weights,
      clusters,
    });
    return { summary, influence, uncertainty: estimateUncertainty(influence, clusters) };
  }
  const [numerator, denominator] = [ratioScores.numerator, ratioScores.denominator].map((scores) =>
    estimateMeanWithInfluence(scores, weights),
  );
  const ratio = estimateRatio(numerator, denominator, clusters);
  if (!ratio) return undefined;
  const influence = numerator.influence.map(
    (value, row) => (value - ratio.estimate * denominator.influence[row]) / denominator.estimate,
  );
  // The Anderson–Rubin test of a zero ratio is the test of a zero numerator.
  const pValue = computePValue(
    numerator.estimate,
    estimateUncertainty(numerator.influence, clusters),
  );
  return {
    summary: { ...boundInterval(ratio, scale), standardError: ratio.standardError, pValue },
    influence,
    uncertainty: estimateUncertainty(influence, clusters),
  };
}

/** Why `rows` cannot give an interval: an arm has too few rows to disclose, or too few clusters for a variance. */
function describeShortage(problem: EffectProblem, rows: Int32Array): string | undefined {
  const { clusters, comparedGroups } = problem;
  const armRows = comparedGroups.map((group) => listUsedRows(problem, group, rows));
  if (armRows.some(({ length }) => length < MIN_DISCLOSED_ROWS))
    return `Fewer than ${MIN_DISCLOSED_ROWS} comparable rows in an arm`;
  if (
    clusters &&
    armRows.some(
      (members) => new Set(members.map((row) => clusters[row])).size < MIN_DISCLOSED_ROWS,
    )
  )
    return `Fewer than ${MIN_DISCLOSED_ROWS} clusters in an arm`;
  return undefined;
}

/** @param target Each row's weight in the estimand. */
export function estimateSubgroups(
  { problem, target }: { problem: EffectProblem; target: Float64Array },
  columns: SubgroupColumn[],
  covariates: string[],
): Pick<Contrast, 'subgroups' | 'subgroupTests'> {
  if (columns.length === 0) return {};
  const { sourceRows, kept, clusters } = problem;
  if (!sourceRows) throw new Error('Subgroups need EffectProblem.sourceRows.');
  const subgroups: Subgroup[] = [];
  const subgroupTests = columns.map((subgroupColumn) => {
    const column = subgroupColumn.column.name;
    const { labels, codes } = groupRows(subgroupColumn, sourceRows);
    const effects: GroupEffect[] = [];
    for (const [code, level] of labels.entries()) {
      if (!codes.includes(code)) continue;
      const rows = indicesWhere(codes.length, (row) => codes[row] === code && kept?.[row] !== 0);
      const shortage = describeShortage(problem, rows);
      const effect = shortage ? undefined : estimateGroupEffect(problem, rows);
      if (effect) effects.push(effect);
      const { control, treated } = countArms(problem, rows);
      // The events of an arm of a few rows would be those rows' own outcomes.
      for (const arm of [control, treated]) if (arm.rows < MIN_DISCLOSED_ROWS) delete arm.events;
      subgroups.push({
        column,
        level,
        rows: rows.reduce((count, row) => count + Number(target[row] > 0), 0),
        arms: rows.length < MIN_DISCLOSED_ROWS ? undefined : { control, treated },
        ...(effect?.summary ?? { unavailable: shortage ?? 'The interval is unbounded' }),
      });
    }
    return {
      column,
      pValue: testEqualEffects(effects, clusters),
      isCovariate: covariates.includes(column),
    };
  });
  return { subgroups, subgroupTests };
}
