import * as z from 'zod';
import type { Interval } from '../../../schema/common.ts';
import type { Feature } from '../../../schema/feature.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import { splitProgress } from '../../context.ts';
import { deriveSeed } from '../../numeric/random.ts';
import type { Covariates } from '../../data/encoding/covariates.ts';
import { gather, tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { selectContrast, type ArmResponse } from '../../data/response.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { Estimator, FitContext, RowEffects } from '../estimator.ts';
import type { Influence } from '../influence.ts';

/** A `Predictor` of one contrast. */
export interface TwoArmPredictor {
  effects(x: Covariates): Float64Array;
  intervals(x: Covariates): RowEffects;
}

/** A `Fit` of one contrast. */
export interface TwoArmFit<Parameters> {
  parameters: Parameters;
  average(target: Float64Array): Interval;
  baseline?(x: Covariates): Float64Array;
  influence?: Influence;
}

/** An `Estimator` that is only ever given studies with two arms. */
export interface TwoArmEstimator<Parameters> extends Omit<Estimator<Parameters>, 'fit' | 'load'> {
  fit(study: ArmResponse, context: FitContext): Promise<TwoArmFit<Parameters>>;
  load(parameters: Parameters, features: Feature[], scale: EffectScale): TwoArmPredictor;
}

/** The context of one contrast's rows. Propensities become P(arm | x, one of the two arms). */
function createPairContext(context: FitContext, contrast: number, rows: Int32Array): FitContext {
  const withinPair = (propensity: Float64Array[]) => {
    const pair = [propensity[0], propensity[contrast + 1]];
    return pair.map((arm) =>
      tabulate(rows.length, (i) => arm[rows[i]] / (pair[0][rows[i]] + pair[1][rows[i]])),
    );
  };
  return {
    ...context,
    seed: deriveSeed(context.seed, 'contrast', contrast),
    propensities: async () => withinPair(await context.propensities()),
    async nuisances() {
      const { fold, propensity, outcome } = await context.nuisances();
      return {
        fold: gather(fold, rows),
        propensity: withinPair(propensity),
        outcome: [gather(outcome[0], rows), gather(outcome[contrast + 1], rows)],
      };
    },
  };
}

/** The contrasts' influences on all rows. A row has none on a contrast that leaves out its arm. */
function mergeInfluences(influences: Influence[], pairRows: Int32Array[], rowCount: number) {
  const scatter = (values: Float64Array, contrast: number): Float64Array => {
    const scattered = new Float64Array(rowCount);
    pairRows[contrast].forEach((row, i) => (scattered[row] = values[i]));
    return scattered;
  };
  return {
    baseline: scatter(influences[0].baseline, 0),
    effects: influences.map(({ effects }, contrast) => scatter(effects[0], contrast)),
  };
}

/** Fits each arm against the control on the rows of those two arms. */
export function perContrast<Parameters>(
  estimator: TwoArmEstimator<Parameters>,
): Estimator<Parameters[]> {
  return {
    ...estimator,
    parameters: z.array(estimator.parameters).min(1),

    async fit(study, context) {
      const contrastCount = study.armCount - 1;
      const pairRows: Int32Array[] = [];
      const fits = await Promise.all(
        splitProgress(context, contrastCount).map((own, contrast) => {
          const { response, rows } = selectContrast(study, contrast);
          pairRows.push(rows);
          return estimator.fit(
            response,
            contrastCount === 1 ? own : createPairContext(own, contrast, rows),
          );
        }),
      );
      const influences = fits.flatMap(({ influence }) => influence ?? []);
      return {
        parameters: fits.map((fit) => fit.parameters),
        baseline: fits[0].baseline?.bind(fits[0]),
        influence: influences[0] && mergeInfluences(influences, pairRows, study.x.rowCount),
        average(contrast, target) {
          const [fit, rows] = [fits[contrast], pairRows[contrast]];
          if (contrastCount === 1) return fit.average(target);
          // The target takes in the other arms' rows too, so the interval moves by what they add.
          const effects = estimator
            .load(fit.parameters, study.x.features, getOutcomeKind(study).scale)
            .effects(study.x);
          const pairTarget = gather(target, rows);
          const shift = mean(effects, target) - mean(gather(effects, rows), pairTarget);
          const { estimate, lower, upper } = fit.average(pairTarget);
          return { estimate: estimate + shift, lower: lower + shift, upper: upper + shift };
        },
      };
    },

    load(parameters, features, scale) {
      const predictors = parameters.map((pair) => estimator.load(pair, features, scale));
      return {
        effects: (x, contrast) => predictors[contrast].effects(x),
        intervals: (x, contrast) => predictors[contrast].intervals(x),
      };
    },
  };
}
