import {
  computeTrueEffect,
  createSurvivalRequest,
  simulateSurvival,
  type SurvivalProcess,
} from '../simulation/survival.ts';
import { createCsvSource, type TableRow } from '../simulation/table.ts';
import { analyze } from '../src/engine/analyze.ts';
import { runInline } from '../src/engine/context.ts';
import { selectDesign } from '../src/engine/designs/registry.ts';
import { diagnoseStudy } from '../src/engine/diagnostics/diagnose.ts';
import { createScorer } from '../src/engine/scoring.ts';
import { Stages } from '../src/engine/stages.ts';
import { readRequested } from '../src/io/dataset.ts';
import type { Request, RequestInput } from '../src/schema/request.ts';
import { type Accuracy, scoreEffects } from './accuracy.ts';

export const TEST_ROW_COUNT = 1000;

export async function readRows(rows: TableRow[], request: Request) {
  return (await readRequested(createCsvSource(rows), request)).table;
}

/** The contrasts after the headline's stage. No check is run, and nothing blocks. */
export async function estimateHeadline(rows: TableRow[], request: Request) {
  const design = selectDesign(request);
  const prepared = diagnoseStudy(design, await readRows(rows, request), request);
  const { context } = new Stages(request, runInline);
  const estimation = design.createEstimation(prepared, request, context);
  const estimates = await estimation.estimateEffects(await estimation.fitPartitions());
  return prepared.description.contrasts.map((contrast, index) => ({
    ...contrast,
    ...estimates[index].sections,
  }));
}

export function simulateTestRows(process: SurvivalProcess, seed: number): TableRow[] {
  return simulateSurvival(process, TEST_ROW_COUNT, -seed);
}

/** The accuracy of per-row effects on fresh rows. */
export async function measureRowAccuracy(
  process: SurvivalProcess,
  rowCount: number,
  fields: Partial<RequestInput> & { seed: number },
): Promise<Accuracy> {
  const request = createSurvivalRequest(process, { fitOnly: true, ...fields });
  const rows = simulateSurvival(process, rowCount, fields.seed);
  const testRows = simulateTestRows(process, fields.seed);
  const analysis = await analyze(await readRows(rows, request), request);
  const [{ effects }] = createScorer(analysis).score(await readRows(testRows, request)).contrasts;
  return scoreEffects(
    effects,
    Float64Array.from(testRows, (row) =>
      computeTrueEffect(process, row, request.measure ?? 'risk'),
    ),
  );
}
