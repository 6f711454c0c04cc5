import { mean, variance } from '../src/engine/numeric/statistics.ts';
import type { ArmResponse } from '../src/engine/data/response.ts';
import { previewDataset } from '../src/io/dataset.ts';
import type { Estimand } from '../src/schema/request.ts';
import { createFitContext } from './accuracy.ts';
import type { Simulation } from '../simulation/process.ts';
import { runChecks } from '../src/engine/checks.ts';
import { adjustedChecks } from '../src/engine/designs/adjusted/checks/index.ts';
import { createEstimation } from '../src/engine/designs/adjusted/estimation.ts';
import { getPublicDataPath, loadPublicStudy } from './public-data.ts';

interface HeadlineOptions {
  estimand?: Estimand;
  contrast?: number;
  seed?: number;
}

/** The headline effect of a study, with the inputs of its checks. */
export async function fitHeadline(
  study: ArmResponse,
  { estimand, contrast = 0, seed = 1 }: HeadlineOptions = {},
) {
  const context = createFitContext(study, {}, seed);
  const arms = Array.from({ length: study.armCount }, (_, level) => ({
    level: String(level),
    n: study.arm.filter((arm) => arm === level).length,
  }));
  const request = { treatment: 'a', outcome: 'y', estimand };
  const estimation = createEstimation(study, arms, request, context);
  const estimate = (await estimation.estimateEffects(await estimation.fitPartitions()))[contrast];
  return {
    ...estimate.headline,
    estimate,
    context,
    checks: () => runChecks(adjustedChecks, estimate, context),
  };
}

/** Coverage, bias and RMSE of the headline estimate, against the true effect on its target population. */
export async function measureHeadlineCoverage(
  draw: (seed: number) => Simulation,
  drawCount: number,
  estimand?: Estimand,
) {
  const results = [];
  for (let seed = 1; seed <= drawCount; seed++) {
    const { study, truth } = draw(seed);
    const { effect, target } = await fitHeadline(study, { estimand, seed });
    results.push({ ...effect, truth: mean(truth, target) });
  }
  const errors = results.map(({ estimate, truth }) => estimate - truth);
  return {
    coverage: mean(results.map(({ lower, upper, truth }) => +(lower <= truth && truth <= upper))),
    bias: mean(errors),
    error: Math.sqrt(mean(errors.map((error) => error ** 2))),
    width: mean(results.map(({ lower, upper }) => upper - lower)),
    trimmed: mean(results.map(({ excludedRows }) => +(excludedRows > 0))),
  };
}

export const NHEFS_COVARIATES =
  'active age education exercise race sex smokeintensity smokeyrs wt71'.split(' ');

export const loadNhefs = (covariates = NHEFS_COVARIATES) =>
  loadPublicStudy('nhefs.csv', { treatment: 'qsmk', outcome: 'wt82_71', covariates });

/** A public study with every column but the `unused` as a covariate. */
export async function loadWithAllCovariates(
  name: string,
  treatment: string,
  outcome: string,
  excludedColumns: string[] = [],
) {
  const { columns } = await previewDataset({ name, path: getPublicDataPath(name) });
  const covariates = columns
    .map((column) => column.name)
    .filter((column) => ![treatment, outcome, ...excludedColumns].includes(column));
  return loadPublicStudy(name, { treatment, outcome, covariates });
}

export const loadLalonde = () => loadWithAllCovariates('lalonde_cps.csv', 'treat', 're78');
export const loadTwins = () => loadWithAllCovariates('twins.csv', 't', 'y', ['y0', 'y1', 'ite']);
export const loadHillstrom = () =>
  loadPublicStudy('hillstrom.csv', {
    treatment: 'segment',
    control: 'No E-Mail',
    outcome: 'visit',
    covariates: 'recency history_segment history mens womens zip_code newbie channel'.split(' '),
  });

/** The standard deviation of one study's headline over seeds, relative to its standard error. */
export async function measureSeedSpread(study: ArmResponse, seedCount: number): Promise<number> {
  const fits = [];
  for (let seed = 1; seed <= seedCount; seed++) fits.push(await fitHeadline(study, { seed }));
  const spread =
    (variance(fits.map(({ effect }) => effect.estimate)) * seedCount) / (seedCount - 1);
  return Math.sqrt(spread) / mean(fits.map(({ parts }) => parts.uncertainty.standardError));
}
