import * as z from 'zod';
import { InputError } from '../../../schema/errors.ts';
import { splitProgress } from '../../context.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { ArmResponse } from '../../data/response.ts';
import { crossValidate } from './cross-validation.ts';
import { canLeaveOneOut, compareLeavingOneOut } from './leave-one-out.ts';
import type { ScoredCandidate } from './ranking.ts';
import { weightedSum } from './stacking.ts';
import { bcf } from '../estimators/bcf/index.ts';
import type { Estimator, Fit, FitContext, Member } from '../estimator.ts';
import { ARM_RESPONSE_SCOPE } from '../estimator.ts';
import { gaussianProcess } from '../estimators/gaussian-process/index.ts';
import { getPreferredScoreModel, scoreModels } from '../score-models.ts';
import { bayesianGam } from '../estimators/bayesian-gam/index.ts';
import { icnn } from '../estimators/icnn/index.ts';
import { blendIntervals } from './blend.ts';

const flexibleEstimators: Estimator[] = [bcf, gaussianProcess];
const candidates = [...scoreModels, ...flexibleEstimators];
/** ICNN predicts much like the GAM. */
const baselines = new Map<Estimator, Estimator>([[icnn, bayesianGam]]);
/** A smaller share changes the blend too little to justify a full fit. */
const MIN_SHARE = 0.1;
/**
 * A candidate is used alone if it meets either tolerance. A gap is in standard errors: the blend is fitted to the rows
 * that score it, so it leads by about one through chance alone. Outliers inflate a standard error and so hide a gap,
 * but they also reduce a candidate's share.
 */
const TOLERANCES = [
  { minShare: 0.5, maxGap: 1 },
  { minShare: 0.75, maxGap: 2 },
];

const parameters = z.object({
  members: z
    .array(z.object({ estimator: z.string(), weight: z.number(), parameters: z.unknown() }))
    .min(1),
});

function isWithinTolerance({ share, effectGap, outcomeGap }: ScoredCandidate): boolean {
  const gap = Math.max(effectGap, outcomeGap);
  return TOLERANCES.some(({ minShare, maxGap }) => share >= minShare && gap < maxGap);
}

/** One additive model, whose effects are its score functions, unless held-out rows show that a blend does better. */
function chooseWeights(
  candidateScores: ScoredCandidate[] | undefined,
  preferred: Estimator,
): Map<Estimator, number> {
  if (!candidateScores) return new Map([[preferred, 1]]);
  const sufficient = candidateScores.find(
    (candidateScore) =>
      scoreModels.includes(candidateScore.estimator) && isWithinTolerance(candidateScore),
  );
  if (sufficient) return new Map([[sufficient.estimator, 1]]);
  const kept = candidateScores.filter(({ share }) => share >= MIN_SHARE);
  const total = kept.reduce((sum, { share }) => sum + share, 0);
  return new Map(kept.map(({ estimator, share }) => [estimator, share / total]));
}

function hasScreenedPairs({ scores = [] }: Fit): boolean {
  return scores.some(({ moderating }) =>
    moderating.interactions.some(({ source }) => source === 'screened'),
  );
}

/** Compares the score models' full fits with cheap fits of the others, and then the full fits of any blend. */
function screenCandidates(
  study: ArmResponse,
  eligible: Estimator[],
  context: FitContext,
  getFullFit: (estimator: Estimator) => Promise<Fit>,
): Promise<ScoredCandidate[]> {
  const contexts = splitProgress(context, eligible.length);
  const fitForScreening = async (estimator: Estimator, k: number): Promise<Fit> => {
    const fit = await (scoreModels.includes(estimator)
      ? getFullFit(estimator)
      : estimator.fit(study, {
          ...contexts[k],
          effort: 'validation',
          needsInfluence: true,
          warn() {},
        }));
    contexts[k].progress(1);
    return fit;
  };
  return compareLeavingOneOut(study, context, {
    screeningFits: new Map(eligible.map((own, k) => [own, fitForScreening(own, k)])),
    baselines,
    async selectFinalists(scores) {
      const chosen = [...chooseWeights(scores, eligible[0]).keys()];
      const additive = chosen.find((estimator) => scoreModels.includes(estimator));
      // Pairs that were selected on these rows lower the additive model's loss, and short chains miss interactions.
      const needsForest = additive && hasScreenedPairs(await getFullFit(additive));
      return needsForest ? [...new Set([...chosen, bcf])] : chosen;
    },
    getFullFit,
  });
}

export const auto: Estimator<z.infer<typeof parameters>> = {
  name: 'auto',
  label: 'Automatic',
  description:
    'An additive model, blended with flexible estimators where they do better on held-out rows.',
  settings: z.object(
    Object.fromEntries(candidates.flatMap((estimator) => Object.entries(estimator.settings.shape))),
  ),
  scope: ARM_RESPONSE_SCOPE,
  parameters,
  tasks: [],

  async fit(study, context) {
    const [validating, ...fitting] = splitProgress(context, candidates.length + 1);
    const preferred = getPreferredScoreModel(context.settings);
    // Settings that ask for ICNN must take effect, so the GAM then does not compete with it.
    const eligible = candidates.filter((other) => preferred !== icnn || other !== bayesianGam);
    const ordered = [preferred, ...candidates.filter((other) => other !== preferred)];
    const needsInfluence = canLeaveOneOut(study, context.seed);
    const fullFits = new Map<Estimator, Promise<Fit>>();
    const getFullFit = (estimator: Estimator): Promise<Fit> => {
      const own = { ...fitting[ordered.indexOf(estimator)], needsInfluence };
      if (!fullFits.has(estimator)) fullFits.set(estimator, estimator.fit(study, own));
      return fullFits.get(estimator)!;
    };
    // The score models are fitted whatever their weights, so they fill the threads that validation leaves idle.
    const [, candidateScores] = await Promise.all([
      Promise.all(scoreModels.map(getFullFit)),
      needsInfluence
        ? screenCandidates(study, eligible, validating, getFullFit)
        : crossValidate(study, eligible, validating, { baselines }),
    ]);
    const weights = chooseWeights(candidateScores, preferred);
    const members = await Promise.all(
      ordered.map(async (estimator, k): Promise<Member> => {
        const weight = weights.get(estimator) ?? 0;
        const fit = await (weight > 0 ? getFullFit(estimator) : fullFits.get(estimator));
        fitting[k].progress(1);
        const heldOutLoss = candidateScores?.find(
          (candidateScore) => candidateScore.estimator === estimator,
        )?.loss;
        return { estimator, weight, heldOutLoss, fit };
      }),
    );
    const used = members.flatMap(({ estimator, weight, fit }) =>
      fit && weight > 0 ? [{ estimator, weight, fit }] : [],
    );
    return {
      parameters: {
        members: used.map(({ estimator, weight, fit }) => ({
          estimator: estimator.name,
          weight,
          parameters: fit.parameters,
        })),
      },
      average: (contrast, target) =>
        blendIntervals(
          used.map(({ fit }) => fit.average(contrast, target)),
          used.map(({ weight }) => weight),
          getOutcomeKind(study).scale,
        ),
      members,
    };
  },

  load({ members }, features, scale) {
    const weights = members.map(({ weight }) => weight);
    const predictors = members.map((member) => {
      const estimator = candidates.find(({ name }) => name === member.estimator);
      if (!estimator)
        throw new InputError(
          'unknown-estimator',
          `The result blends an unknown estimator, "${member.estimator}".`,
        );
      return estimator.load(estimator.parameters.parse(member.parameters), features, scale);
    });
    return {
      effects: (x, contrast) =>
        weightedSum(
          predictors.map((predictor) => predictor.effects(x, contrast)),
          weights,
        ),
      intervals(x, contrast) {
        const own = predictors.map((predictor) => predictor.intervals(x, contrast));
        if (own.length === 1) return own[0];
        const [estimate, lower, upper] = [0, 1, 2].map(() => new Float64Array(x.rowCount));
        for (let row = 0; row < x.rowCount; row++) {
          const intervals = own.map((member) => ({
            estimate: member.estimate[row],
            lower: member.lower[row],
            upper: member.upper[row],
          }));
          ({
            estimate: estimate[row],
            lower: lower[row],
            upper: upper[row],
          } = blendIntervals(intervals, weights, scale));
        }
        return { estimate, lower, upper };
      },
    };
  },
};
