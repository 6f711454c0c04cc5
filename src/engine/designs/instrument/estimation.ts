import type { Interval } from '../../../schema/common.ts';
import type { Request } from '../../../schema/request.ts';
import type { Context } from '../../context.ts';
import type { EffectProblem } from '../../effects/problem.ts';
import { createScoreProblem } from '../../effects/score-response.ts';
import { estimateRatio } from '../../inference/anderson-rubin.ts';
import { memoize } from '../../inference/cross-fit.ts';
import { boundInterval, estimateMeanWithInfluence } from '../../inference/mean-interval.ts';
import { gather } from '../../numeric/arrays.ts';
import { addNodeEffects, fitGroupPartition } from '../../partition/score-effects.ts';
import type { AdjustedEstimate } from '../adjusted/estimate.ts';
import { createEstimation } from '../adjusted/estimation.ts';
import type { Estimate, Estimation, PreparedStudy } from '../design.ts';
import { describeHeadline, type HeadlineInput } from './headline.ts';
import type { InstrumentStudy } from './prepare-study.ts';
import { estimateReducedForm } from './reduced-form.ts';
import { computeRowScores } from './row-scores.ts';

/** All that a check of the instrument design may read. */
export interface InstrumentEstimate extends Estimate, HeadlineInput {}

/** The effect on the compliers among `rows`; undefined if the instrument is too weak there. */
function estimateGroupEffect(
  { form, offer, description }: HeadlineInput,
  rows: Int32Array,
): Interval | undefined {
  const weights = gather(offer.target, rows);
  const [numerator, denominator] = [form.outcome, form.treatment].map(({ scores }) =>
    estimateMeanWithInfluence(gather(scores, rows), weights),
  );
  const { clusters } = offer.study;
  const ratio = estimateRatio(numerator, denominator, clusters && gather(clusters, rows));
  return ratio && boundInterval(ratio, description.scale);
}

export function createInstrumentEstimation(
  { study, description }: PreparedStudy<InstrumentStudy>,
  request: Request,
  context: Context,
): Estimation<InstrumentEstimate> {
  const { whole, missingness } = study;
  const { arms, armColumn } = description;
  const offerRequest = { ...request, treatment: armColumn! };
  const offerEstimation = createEstimation(whole, arms, offerRequest, context, missingness);
  const getPartition = memoize(() =>
    fitGroupPartition(whole, context, {
      treated: 'offered',
      control: 'not offered',
      definition: `The tree balances the instrument: “offered” means that ${armColumn} is ${arms[1].level}. A leaf’s effect is that on its compliers.`,
    }),
  );
  const getInput = memoize(async (): Promise<HeadlineInput> => {
    const [offer]: AdjustedEstimate[] = await offerEstimation.estimateEffects([
      await getPartition(),
    ]);
    const form = await estimateReducedForm(study, offer, context);
    return { study, description, request, offer, form };
  });
  const getRowScores = memoize(async () => {
    const { offer, form } = await getInput();
    return computeRowScores(offer.study, study.treatment, form, offer.headline.kept, context);
  });

  return {
    features: whole.x.features,
    fitPartitions: async () => [await getPartition()],

    async estimateEffects([partition]) {
      const input = await getInput();
      const { offer, form } = input;
      const sections = describeHeadline(input);
      const tree = addNodeEffects(partition, (rows) => estimateGroupEffect(input, rows));
      const { x, moderators, weights, clusters, strata, group, comparedGroups, events } =
        offer.problem;
      const rowScores = sections.effect && (await getRowScores());
      const { bounds, estimate = 0 } = sections.effect ?? {};
      const problem: EffectProblem = {
        x,
        moderators,
        weights,
        clusters,
        strata,
        group,
        comparedGroups,
        events,
        sourceRows: whole.sourceRows,
        kept: offer.headline.kept,
        observed: offer.problem.observed,
        getWeighting: offer.problem.getWeighting,
        contrast: 0,
        scale: description.scale,
        pseudoOutcome: rowScores?.scores ?? form.outcome.scores,
        ratioScores: { numerator: form.outcome.scores, denominator: form.treatment.scores },
        residuals: rowScores?.residuals ?? offer.problem.residuals,
        comparable: rowScores?.comparable ?? new Uint8Array(x.rowCount),
        maxBias: bounds && Math.max(estimate - bounds.lower, bounds.upper - estimate),
      };
      return [{ ...input, sections: { ...sections, tree }, target: offer.target, problem }];
    },

    getResponseProblem: memoize(async () =>
      createScoreProblem({ ...whole, ...(await getRowScores()) }, context),
    ),
  };
}
