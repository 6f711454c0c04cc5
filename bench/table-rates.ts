// Error rates on whole tables, through the same reader, design and detectors as a user's file.
import { runInline } from '../src/engine/context.ts';
import { selectDesign } from '../src/engine/designs/registry.ts';
import { enforceDiagnostics } from '../src/engine/diagnostics/detector.ts';
import { diagnoseStudy } from '../src/engine/diagnostics/diagnose.ts';
import { heterogeneityCheck } from '../src/engine/effects/heterogeneity/index.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { mean } from '../src/engine/numeric/statistics.ts';
import { Stages } from '../src/engine/stages.ts';
import { type DatasetSource, readRequested } from '../src/io/dataset.ts';
import type { Warning } from '../src/schema/diagnostic.ts';
import type { Effect } from '../src/schema/effect.ts';
import { InputError } from '../src/schema/errors.ts';
import { applyPatch, type Request } from '../src/schema/request.ts';
import { createCsvSource, createDefaultRequest, type TableDesign } from '../simulation/table.ts';
import type { Figure } from './suite.ts';

export interface TableAnswer {
  effect: Effect;
  isHeterogeneous: boolean;
  warnings: Warning[];
  /** The code of the blocking diagnostic whose first remedy was applied. */
  blockingCode?: string;
}

/** The first contrast's headline and heterogeneity test. No CATE estimator is fitted. */
export async function answerTable(source: DatasetSource, request: Request): Promise<TableAnswer> {
  const { table } = await readRequested(source, request);
  const design = selectDesign(request);
  const prepared = diagnoseStudy(design, table, request);
  enforceDiagnostics(prepared.warnings, request);
  const stages = new Stages(request, runInline);
  const estimation = design.createEstimation(prepared, request, stages.context);
  const [estimate] = await estimation.estimateEffects(await estimation.fitPartitions());
  const heterogeneity = await heterogeneityCheck.run(estimate, stages.context);
  return {
    effect: estimate.sections.effect!,
    isHeterogeneous: heterogeneity?.detected ?? false,
    warnings: [...prepared.warnings, ...stages.listWarnings()],
  };
}

/** Answers one draw of a design. A blocking diagnostic gets its first remedy, once. */
export async function answerDraw(design: TableDesign, seed: number): Promise<TableAnswer> {
  const rows = design.generateRows(new Random(seed, design.name));
  const source = createCsvSource(rows);
  const request = createDefaultRequest(rows, { seed, ...design.request });
  try {
    return await answerTable(source, request);
  } catch (error) {
    const remedy = error instanceof InputError ? error.diagnostics[0]?.remedies[0] : undefined;
    if (!remedy) throw error;
    const answer = await answerTable(source, applyPatch(request, remedy.patch));
    return { ...answer, blockingCode: (error as InputError).code };
  }
}

export async function measureTableRates(design: TableDesign, drawCount: number): Promise<Figure> {
  const answers: TableAnswer[] = [];
  for (let seed = 1; seed <= drawCount; seed++) answers.push(await answerDraw(design, seed));
  const formatRate = (matches: (answer: TableAnswer) => boolean): string =>
    `${(100 * mean(answers.map((answer) => Number(matches(answer))))).toFixed(1)}%`;
  const formatMean = (getValue: (effect: Effect) => number): string =>
    mean(answers.map(({ effect }) => getValue(effect))).toFixed(3);
  const truth = design.effect;
  return {
    label: `${design.name} (${drawCount} draws)`,
    measured: [
      `coverage ${formatRate(({ effect }) => effect.lower <= truth && truth <= effect.upper)}`,
      `false heterogeneity ${formatRate(({ isHeterogeneous }) => isHeterogeneous)}`,
      `blocked ${formatRate(({ blockingCode }) => blockingCode !== undefined)}`,
      `bias ${formatMean(({ estimate }) => estimate - truth)}`,
      `width ${formatMean(({ lower, upper }) => upper - lower)}`,
    ].join(', '),
  };
}
