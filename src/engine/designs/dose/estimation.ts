import type { Effect } from '../../../schema/effect.ts';
import { createBlockingError, InputError } from '../../../schema/errors.ts';
import { formatCount, formatExact, formatShare } from '../../../schema/format.ts';
import type { Request } from '../../../schema/request.ts';
import type { Context } from '../../context.ts';
import { quote } from '../../data/names.ts';
import { selectRows } from '../../data/response.ts';
import type { EffectProblem, ResponseProblem } from '../../effects/problem.ts';
import { createScoreProblem } from '../../effects/score-response.ts';
import { memoize } from '../../inference/cross-fit.ts';
import { type ByArm, createMeanPair, summarizeMeanPair } from '../../inference/effect-summary.ts';
import { boundInterval, estimateMeanInterval } from '../../inference/mean-interval.ts';
import type { LeafAssignment } from '../../inference/positivity.ts';
import { gather, indicesWhere, tabulate } from '../../numeric/arrays.ts';
import { mean, Z_95 } from '../../numeric/statistics.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import { addNodeEffects, fitGroupPartition } from '../../partition/score-effects.ts';
import { describeExcluded } from '../adjusted/population.ts';
import type { Estimate, Estimation, PreparedStudy } from '../design.ts';
import { readNamedDoses } from './choose-doses.ts';
import { describeCurve, hasNearbyRows } from './describe-curve.ts';
import { type DoseModel, fitDoseModel } from './dose-model.ts';
import { type CurveEstimate, PopulationCurve } from './population-curve.ts';
import type { DoseStudy } from './prepare-study.ts';
import { computeDoseRowScores } from './row-scores.ts';
import { DoseSupport, MIN_EXPECTED_ROWS } from './support.ts';

/** The headline leaves out the rows without counterparts once they are this share of all, and needs this share of others. */
const MIN_SHARE = 0.05;

/** All that a check of the dose design may read. */
export interface DoseEstimate extends Estimate, LeafAssignment {
  study: DoseStudy;
  request: Request;
  model: DoseModel;
  means: ByArm<CurveEstimate>;
  /** The outcome less its fit. */
  outcomeResiduals: Float64Array;
}

/** The rows with counterparts at both of the compared doses. */
function findComparableRows(study: DoseStudy, support: DoseSupport, request: Request): Uint8Array {
  const { treatment } = request;
  const doses = [study.compared.control, study.compared.treated];
  // A default dose lies amid the others, so with few rows near it the overlap check's caution is enough.
  const unobserved = Object.values(readNamedDoses(treatment, request)).find(
    (dose) => dose !== undefined && !hasNearbyRows(study, dose),
  );
  if (unobserved !== undefined) {
    throw new InputError(
      'dose-out-of-range',
      `Too few rows have a dose of ${quote(treatment)} near ${formatExact(unobserved)}. Name doses that many rows got.`,
    );
  }
  const [first, second] = doses.map((dose) =>
    support.findSupportedRows(dose, MIN_EXPECTED_ROWS.exclusion),
  );
  const comparable = first.map((is, row) => is & second[row]);
  if (mean(comparable) >= MIN_SHARE) return comparable;
  throw createBlockingError({
    code: 'no-overlap',
    columns: [treatment],
    message: `Doses of ${formatExact(doses[0])} and ${formatExact(doses[1])} cannot be compared: the covariates almost decide ${quote(treatment)}, so hardly any kind of row got both. Name two doses that are nearer to each other, or leave out a column that records the dose or was measured after it.`,
  });
}

function describePopulation(
  weights: Float64Array,
  kept: Uint8Array,
  partition: LeafAssignment,
): Pick<Effect, 'estimand' | 'rows' | 'excludedRows' | 'population' | 'excludedRules'> {
  const all = kept.length;
  const rows = kept.reduce((count, is) => count + is, 0);
  const excludedRows = all - rows;
  if (excludedRows === 0) {
    const population = `The estimate covers all ${formatCount(all)} rows.`;
    return { estimand: 'ate', rows, excludedRows, population, excludedRules: [] };
  }
  return {
    estimand: 'ate-comparable',
    rows,
    excludedRows,
    population: `${formatCount(excludedRows)} of the ${formatCount(all)} rows (${formatShare(excludedRows / all)}) cannot be compared: hardly any row like them got one of the two doses. The estimate and the curve cover only the other ${formatCount(rows)}.`,
    excludedRules: describeExcluded(partition, weights, kept),
  };
}

export function createDoseEstimation(
  { study, description: { arms, scale } }: PreparedStudy<DoseStudy>,
  request: Request,
  context: Context,
): Estimation<DoseEstimate> {
  const { whole, dose, compared } = study;
  const { x, moderators, weights, clusters, strata } = whole;
  const getFit = memoize(async () => {
    const model = await fitDoseModel(study, context);
    const support = new DoseSupport(dose, model.indices);
    const comparable = findComparableRows(study, support, request);
    const kept = mean(comparable) > 1 - MIN_SHARE ? comparable.map(() => 1) : comparable;
    const target = tabulate(dose.length, (row) => kept[row] * (weights?.[row] ?? 1));
    const curve = new PopulationCurve(study, model, target);
    const [control, treated] = [compared.control, compared.treated].map((value) =>
      curve.estimate(curve.getCoordinates(value)),
    );
    const average = treated.estimate - control.estimate;
    const rowScores = computeDoseRowScores(study, model, { average, target });
    return {
      model,
      support,
      comparable,
      kept,
      target,
      curve,
      means: { control, treated },
      rowScores,
    };
  });

  return {
    features: x.features,

    async fitPartitions() {
      const definition = `The tree balances high doses against low ones: “high-dose” means that ${request.treatment} is ${arms[1].level}. A leaf’s effect is that of the two compared doses.`;
      return [
        await fitGroupPartition(whole, context, {
          treated: 'high-dose',
          control: 'low-dose',
          definition,
        }),
      ];
    },

    async estimateEffects([partition]) {
      const { model, support, comparable, kept, target, curve, means, rowScores } = await getFit();
      const scores = tabulate(
        dose.length,
        (row) => means.treated.scores[row] - means.control.scores[row],
      );
      const effect: Effect = {
        ...summarizeMeanPair(createMeanPair(means, clusters), scale),
        method: 'doubly-robust',
        ...describePopulation(
          dose.map(() => 1),
          kept,
          partition,
        ),
      };
      const tree = addNodeEffects(partition, (members) => {
        const rows = members.filter((row) => kept[row] === 1);
        if (2 * rows.length <= members.length) return undefined;
        const interval = estimateMeanInterval(
          gather(scores, rows),
          gather(target, rows),
          clusters && gather(clusters, rows),
        );
        return boundInterval(interval, scale);
      });
      const problem: EffectProblem = {
        x,
        moderators,
        weights,
        clusters,
        strata,
        sourceRows: whole.sourceRows,
        kept,
        observed: whole.outcome.map((value) => Number(!Number.isNaN(value))),
        contrast: 0,
        scale,
        pseudoOutcome: scores,
        armScores: { control: means.control.scores, treated: means.treated.scores },
        residuals: rowScores.residuals,
        comparable,
        group: whole.arm,
        comparedGroups: [0, 1],
        events: getOutcomeKind(whole).hasEvents
          ? whole.outcome.map((value) => value || 0)
          : undefined,
      };
      const sections = {
        effect,
        tree,
        sharedMargin:
          Z_95 * Math.sqrt(Math.max(effect.standardError! ** 2 - rowScores.meanVariance, 0)),
        ...describeCurve(study, curve, { shape: model.shape, support, target }),
      };
      const { leafOfRow } = partition;
      return [
        {
          sections,
          target,
          problem,
          study,
          request,
          model,
          means,
          tree,
          leafOfRow,
          outcomeResiduals: curve.residuals,
        },
      ];
    },

    getResponseProblem: memoize(async (): Promise<ResponseProblem> => {
      const { model, rowScores } = await getFit();
      const rows = indicesWhere(dose.length, (row) => model.weights[row] > 0);
      const [scores, baselineScores] = [rowScores.scores, rowScores.baselineScores].map((values) =>
        gather(values, rows),
      );
      const sample = rows.length < dose.length ? selectRows(whole, rows) : whole;
      const problem = createScoreProblem({ ...sample, scores, baselineScores }, context);
      return { ...problem, convertTarget: (target) => gather(target, rows) };
    }),
  };
}
