import { runInline, type Task } from '../../context.ts';
import { selectCovariateRows } from '../../data/encoding/covariates.ts';
import type { Estimator, Fit } from '../estimator.ts';
import type { Nuisances } from '../../inference/nuisances.ts';
import { gather, tabulate } from '../../numeric/arrays.ts';
import { addScaled } from '../../numeric/vectors.ts';
import { selectRows, type ArmResponse } from '../../data/response.ts';
import type { Settings } from '../../../schema/request.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';

export interface ValidationInput {
  study: ArmResponse;
  nuisances: Nuisances;
  fitted: Int32Array;
  heldOut: Int32Array;
  seed: number;
  settings: Settings;
}

/**
 * Held-out predictions in Robinson's form, y ≈ level + shift, with e the propensity and τ the effect:
 * level = E[Y | x, control] + Σ_arms e τ, and shift = Σ_arms (1[in the arm] − e) τ.
 */
export interface ValidationFit {
  /** Absent for an estimator with no model of the baseline. */
  level?: Float64Array;
  shift: Float64Array;
}

/** The shift of the given rows under `effect(contrast, position among the rows)`. */
export function computeShift(
  study: ArmResponse,
  { propensity }: Nuisances,
  rows: Int32Array,
  effect: (contrast: number, i: number) => number,
): Float64Array {
  return tabulate(rows.length, (i) => {
    let shift = 0;
    for (let arm = 1; arm < study.armCount; arm++) {
      shift += (Number(study.arm[rows[i]] === arm) - propensity[arm][rows[i]]) * effect(arm - 1, i);
    }
    return shift;
  });
}

/** A fit's predictions at `rows` of the study. With an influence they are those of leaving each row out of the fit. */
export function predictRobinsonForm(
  estimator: Estimator,
  { parameters, baseline, influence }: Fit,
  study: ArmResponse,
  nuisances: Nuisances,
  rows: Int32Array,
): ValidationFit {
  const x = selectCovariateRows(study.x, rows);
  const predictor = estimator.load(parameters, x.features, getOutcomeKind(study).scale);
  const subtractInfluence = (values: Float64Array, change?: Float64Array): Float64Array =>
    change ? addScaled(values, gather(change, rows), -1) : values;
  const effects = Array.from({ length: study.armCount - 1 }, (_, contrast) =>
    subtractInfluence(predictor.effects(x, contrast), influence?.effects[contrast]),
  );
  const shift = computeShift(study, nuisances, rows, (contrast, i) => effects[contrast][i]);
  const level =
    baseline &&
    subtractInfluence(baseline(x), influence?.baseline).map((value, i) => {
      const arm = study.arm[rows[i]];
      return value + (arm > 0 ? effects[arm - 1][i] : 0) - shift[i];
    });
  return { level, shift };
}

/** A cheap fit of one estimator on some rows, scored on others, all on one thread. */
export function createValidationTask(estimator: Estimator): Task<ValidationInput, ValidationFit> {
  return {
    name: `validation of ${estimator.name}`,
    async run({ study, nuisances, fitted, heldOut, seed, settings }) {
      const own: Nuisances = {
        fold: gather(nuisances.fold, fitted),
        propensity: nuisances.propensity.map((values) => gather(values, fitted)),
        outcome: nuisances.outcome.map((values) => gather(values, fitted)),
      };
      const fit = await estimator.fit(selectRows(study, fitted), {
        seed,
        settings,
        effort: 'validation',
        run: runInline,
        progress() {},
        warn() {},
        propensities: async () => own.propensity,
        nuisances: async () => own,
      });
      return predictRobinsonForm(estimator, fit, study, nuisances, heldOut);
    },
  };
}
