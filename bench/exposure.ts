// Accuracy and coverage of the instrument and dose designs, on the tables of simulation/exposure.ts.
import { writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { analyze } from '../src/engine/analyze.ts';
import type { Table } from '../src/engine/data/table.ts';
import { selectDesign } from '../src/engine/designs/registry.ts';
import { enforceDiagnostics } from '../src/engine/diagnostics/detector.ts';
import { diagnoseStudy } from '../src/engine/diagnostics/diagnose.ts';
import { heterogeneityCheck } from '../src/engine/effects/heterogeneity/index.ts';
import { runInline } from '../src/engine/context.ts';
import { tabulate } from '../src/engine/numeric/arrays.ts';
import { createScorer } from '../src/engine/scoring.ts';
import { Stages } from '../src/engine/stages.ts';
import type { Interval } from '../src/schema/common.ts';
import { type Request, type RequestInput, requestSchema } from '../src/schema/request.ts';
import type { Contrast } from '../src/schema/result.ts';
import {
  COVARIATE_NAMES,
  drawUnits,
  type ExposureDesign,
  toTableRows,
  type Unit,
} from '../simulation/exposure.ts';
import { mean } from '../src/engine/numeric/statistics.ts';
import { formatCount } from '../src/schema/format.ts';
import { type Accuracy, averageAccuracy, scoreEffects } from './accuracy.ts';
import { getTemporaryPath } from './files.ts';
import { getPeerCommand, parsePeerEffects, runPeer } from './peers/run.ts';
import type { Figure } from './suite.ts';
import { formatCost, measureEstimate, measureProcess } from './timing.ts';

const TRAINING_ROWS = 2000;
const TEST_ROWS = 500;

export function toTable(units: Unit<unknown>[]): Table {
  const rows = toTableRows(units);
  const columns = Object.keys(rows[0]).map((name) => ({
    kind: 'numeric' as const,
    name,
    values: tabulate(rows.length, (row) => rows[row][name]),
  }));
  return { rowCount: rows.length, columns, warnings: [] };
}

export function createRequest(
  design: ExposureDesign<unknown>,
  fields: Partial<RequestInput> = {},
): Request {
  const roles = { treatment: 't', outcome: 'y', covariates: COVARIATE_NAMES };
  return requestSchema.parse({ ...roles, ...design.request, ...fields });
}

/** The sections of the headline stage, and the heterogeneity test on demand. No CATE estimator is fitted. */
export async function estimateSections(
  table: Table,
  request: Request,
): Promise<Partial<Contrast> & { testHeterogeneity: () => Promise<boolean> }> {
  const design = selectDesign(request);
  const prepared = diagnoseStudy(design, table, request);
  enforceDiagnostics(prepared.warnings, request);
  const { context } = new Stages(request, runInline);
  const estimation = design.createEstimation(prepared, request, context);
  const [estimate] = await estimation.estimateEffects(await estimation.fitPartitions());
  const testHeterogeneity = async (): Promise<boolean> =>
    (await heterogeneityCheck.run(estimate, context))?.detected ?? false;
  return { ...estimate.sections, testHeterogeneity };
}

export function covers({ lower, upper }: Interval, truth: number): boolean {
  return lower <= truth && truth <= upper;
}

/** The held-out accuracy of the default estimator, or of a peer's `driver`, on the same seeded draws. */
export async function measureRowAccuracy<Truth>(
  design: ExposureDesign<Truth>,
  getEffect: (truth: Truth) => number,
  options: { drawCount: number; fields?: Partial<RequestInput>; driver?: string },
): Promise<Accuracy> {
  const { drawCount, fields = {}, driver } = options;
  const results: Accuracy[] = [];
  for (let draw = 1; draw <= drawCount; draw++) {
    const units = drawUnits(design, TRAINING_ROWS + TEST_ROWS, 1000 + draw);
    const heldOut = units.slice(TRAINING_ROWS);
    const truth = tabulate(TEST_ROWS, (row) => getEffect(heldOut[row].truth));
    if (driver) {
      const path = writePeerTable(units, TRAINING_ROWS);
      const doses = [fields.control, fields.treated].filter((dose) => dose !== undefined);
      results.push(scoreEffects(parsePeerEffects(runPeer(driver, path, ...doses)), truth));
      continue;
    }
    const analysis = await analyze(
      toTable(units.slice(0, TRAINING_ROWS)),
      createRequest(design, fields),
    );
    results.push(
      scoreEffects(createScorer(analysis).score(toTable(heldOut)).contrasts[0].effects, truth),
    );
  }
  return averageAccuracy(results);
}

/** The table as the peers' drivers read it: the treatment is `a`, and `train` marks the first rows. */
export function writePeerTable(units: Unit<unknown>[], trainingCount: number): string {
  const path = getTemporaryPath('exposure.csv');
  const rows = toTableRows(units).map(({ t, ...others }, row) => ({
    ...others,
    a: t,
    train: Number(row < trainingCount),
  }));
  writeFileSync(path, `${Papa.unparse(rows, { newline: '\n' })}\n`);
  return path;
}

export function formatRate(flags: boolean[]): string {
  return `${(100 * mean(flags.map(Number))).toFixed(1)}%`;
}

/** The whole `estimate` process against a peer's fit and prediction of the held-out rows. */
export function measureSpeed(
  design: ExposureDesign<unknown>,
  rowCount: number,
  flags: string[],
  [driver, ...args]: string[],
): Figure {
  const units = drawUnits(design, rowCount + TEST_ROWS, 1);
  const own = measureEstimate(
    writePeerTable(units.slice(0, rowCount), rowCount),
    ...flags,
    '--exclude',
    'train',
  );
  const peer = measureProcess(...getPeerCommand(driver, writePeerTable(units, rowCount), ...args));
  return {
    label: `Whole analysis, ${formatCount(rowCount)} rows`,
    measured: `${formatCost(own)}: ${(peer.seconds / own.seconds).toFixed(1)}×`,
    reference: `grf: ${formatCost(peer)}`,
  };
}
