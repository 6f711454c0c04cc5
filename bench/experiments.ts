import { Matrix, solve } from 'ml-matrix';
import type { ExperimentDesign } from '../simulation/experiments.ts';
import { createCsvSource, createDefaultRequest, type TableRow } from '../simulation/table.ts';
import { runInline } from '../src/engine/context.ts';
import { selectDesign } from '../src/engine/designs/registry.ts';
import { diagnoseStudy } from '../src/engine/diagnostics/diagnose.ts';
import { compareAllArms } from '../src/engine/effects/arm-pairs.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { mean } from '../src/engine/numeric/statistics.ts';
import { Stages } from '../src/engine/stages.ts';
import { readRequested } from '../src/io/dataset.ts';

/** The average effects of one draw, and every pair of arms. No check is run, and nothing blocks. */
export async function estimateExperiment(design: ExperimentDesign, seed: number) {
  const rows = design.generateRows(new Random(seed, design.name));
  const request = createDefaultRequest(rows, { seed, ...design.request });
  const { table } = await readRequested(createCsvSource(rows), request);
  const studyDesign = selectDesign(request);
  const prepared = diagnoseStudy(studyDesign, table, request);
  const { context } = new Stages(request, runInline);
  const estimation = studyDesign.createEstimation(prepared, request, context);
  const estimates = await estimation.estimateEffects(await estimation.fitPartitions());
  const contrasts = prepared.description.contrasts.map((contrast, index) => ({
    ...contrast,
    ...estimates[index].sections,
  }));
  return {
    rows,
    estimates,
    contrasts,
    effect: contrasts.at(-1)!.effect!,
    comparisons: compareAllArms(estimates, contrasts),
    isBlocked: prepared.warnings.some(({ severity }) => severity === 'blocking'),
  };
}

/** The coefficient of `t` in the least-squares regression of `y` on `t` and the `covariates` (ANCOVA). */
function estimateByRegression(rows: TableRow[], covariates: string[]): number {
  const x = new Matrix(rows.map((row) => [1, ...['t', ...covariates].map((name) => +row[name]!)]));
  return solve(x, Matrix.columnVector(rows.map(({ y }) => +y!))).get(1, 0);
}

/** For a design of two arms, mean squared errors relative to that of the difference in means. */
export async function measureVarianceLeft(design: ExperimentDesign, drawCount: number) {
  const truth = design.means[1] - design.means[0];
  const draws: number[][] = [];
  for (let seed = 1; seed <= drawCount; seed++) {
    const { rows, effect, contrasts } = await estimateExperiment(design, seed);
    const regression = estimateByRegression(rows, design.request.covariates!);
    const estimates = [contrasts[0].naive.estimate, effect.estimate, regression];
    draws.push([...estimates.map((value) => (value - truth) ** 2), 1 - effect.varianceReduction!]);
  }
  const [naive, adjusted, regression, stated] = draws[0].map((_, k) =>
    mean(draws.map((draw) => draw[k])),
  );
  return { adjusted: adjusted / naive, regression: regression / naive, stated };
}
