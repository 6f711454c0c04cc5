// Per-row scores for the effect on compliers with given covariates (Syrgkanis et al. 2019).
import type { Context } from '../../context.ts';
import type { ArmResponse } from '../../data/response.ts';
import type { Residuals } from '../../effects/problem.ts';
import { tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { predictVariation } from '../exposure/expectation.ts';
import type { ReducedForm } from './reduced-form.ts';

/** A row's first stage is taken to be at least this share of the average one, which bounds its score. */
const MIN_RELATIVE_COMPLIANCE = 0.25;

export interface RowScores {
  /** Their mean given x is the effect on compliers with those covariates. */
  scores: Float64Array;
  /** 1 for the rows that are `kept` and that the instrument moves in its usual direction. */
  comparable: Uint8Array;
  residuals: Residuals;
  /** The outcome less the treatment's estimated effect. */
  baselineScores: Float64Array;
}

/**
 * ψ = τ̂(x) + (Γ_Y − τ̂(x) Γ_T) / ĉ(x), where Γ are the scores of the instrument's effects, ĉ the first stage
 * given x, and τ̂ a cross-fitted pilot. Its bias is the product of the errors of τ̂ and ĉ.
 */
export async function computeRowScores(
  study: ArmResponse,
  treatment: Float64Array,
  form: ReducedForm,
  kept: Uint8Array,
  context: Context,
): Promise<RowScores> {
  const { outcome, instrument, observationWeights } = form;
  const { estimate: firstStage, scores: uptakeScores } = form.treatment;
  const average = outcome.estimate / firstStage;
  const rowCount = kept.length;
  const information = instrument.variance.map((value, row) => value * kept[row]);
  const variation = await predictVariation(study, uptakeScores, information, context);
  const relative = variation.map((value) => 1 + value / firstStage);
  const compliance = relative.map((value) => firstStage * Math.max(value, MIN_RELATIVE_COMPLIANCE));
  const comparable = kept.map((is, row) =>
    Number(is && relative[row] > MIN_RELATIVE_COMPLIANCE / 2),
  );
  const rawPrecision = information.map(
    (value, row) => value * comparable[row] * compliance[row] ** 2,
  );
  const meanPrecision = mean(rawPrecision);
  const precision = rawPrecision.map((value) => value / meanPrecision);
  const computeScores = (pilot: Float64Array): Float64Array =>
    tabulate(
      rowCount,
      (row) =>
        pilot[row] + (outcome.scores[row] - pilot[row] * uptakeScores[row]) / compliance[row],
    );
  const constantScores = computeScores(new Float64Array(rowCount).fill(average));
  const center = mean(constantScores, precision);
  const pilot = (await predictVariation(study, constantScores, precision, context)).map(
    (value) => value + center,
  );
  // The part of the treatment that the instrument moves. The rest is taken out at the average effect.
  const moved = instrument.residuals.map((value, row) => value * compliance[row]);
  return {
    scores: computeScores(pilot),
    comparable,
    residuals: {
      outcome: outcome.residuals.map(
        (value, row) => value - average * (form.treatment.residuals[row] - moved[row]),
      ),
      treatment: moved,
      treatmentVariance: instrument.variance.map((value, row) => value * compliance[row] ** 2),
      weights: observationWeights.map(
        (weight, row) => weight * comparable[row] * (study.weights?.[row] ?? 1),
      ),
    },
    baselineScores: study.outcome.map((value, row) => value - pilot[row] * treatment[row]),
  };
}
