import * as z from 'zod';
import { formatCount } from '../../../../schema/format.ts';
import { gather } from '../../../numeric/arrays.ts';
import { Random } from '../../../numeric/random.ts';
import { selectRows } from '../../../data/response.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import { ARM_RESPONSE_SCOPE } from '../../estimator.ts';
import { perContrast } from '../per-contrast.ts';
import { fitTask } from './fit.ts';
import { type Model, modelSchema, Posterior } from './model.ts';

const MAX_ROWS = 30_000;

export const gaussianProcess = perContrast<Model>({
  name: 'gaussian-process',
  label: 'Gaussian process',
  description: 'Smooth responses with interactions; strongest on small data with little noise.',
  method: { name: 'Gaussian process regression', reference: REFERENCES.gaussianProcess },
  scope: ARM_RESPONSE_SCOPE,
  settings: z.object({}),
  parameters: modelSchema,
  tasks: [fitTask],

  async fit(fullStudy, context) {
    const rows = new Random(context.seed, 'gaussian process rows').sample(
      fullStudy.x.rowCount,
      MAX_ROWS,
    );
    const sampled = rows.length < fullStudy.x.rowCount;
    if (sampled)
      context.warn({
        code: 'sampled-rows',
        severity: 'note',
        message: `The Gaussian process was fitted on a sample of ${formatCount(MAX_ROWS)} rows.`,
      });
    const study = sampled ? selectRows(fullStudy, rows) : fullStudy;
    const { model, center, covariateCount, influence } = await context.run(fitTask, {
      study,
      seed: context.seed,
      effort: context.effort,
      needsInfluence: context.needsInfluence && !sampled,
    });
    if (covariateCount < study.x.features.length)
      context.warn({
        code: 'screened-covariates',
        message: `The Gaussian process reads ${formatCount(covariateCount)} of the ${formatCount(study.x.features.length)} covariates: those most strongly linked with the outcome, the effect or the treatment.`,
      });
    const posterior = new Posterior(model, getOutcomeKind(study).scale);
    return {
      parameters: model,
      influence,
      average: (target) => posterior.average(study.x, gather(target, rows)),
      baseline: (x) => posterior.mean(x, [1, 0]).map((value) => center + value),
    };
  },

  load: (model, _, scale) => new Posterior(model, scale),
});
