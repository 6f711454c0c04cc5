// The average effect under other reasonable choices, one at a time.
import type { Effect } from '../../schema/effect.ts';
import { InputError } from '../../schema/errors.ts';
import { applyPatch } from '../../schema/request.ts';
import { classifyChange, type VariantResult } from '../../schema/robustness.ts';
import type { Context } from '../context.ts';
import { selectColumnRows } from '../data/levels.ts';
import type { Design } from '../designs/design.ts';
import { enforceDiagnostics } from '../diagnostics/detector.ts';
import { diagnoseStudy } from '../diagnostics/diagnose.ts';
import {
  listDefaultVariants,
  type RefitVariant,
  type Variant,
  type VariantInput,
} from './variants.ts';

/** One contrast's effect, or the code of the error that prevents it. */
type Outcome = Effect | string;

function getErrorCode(error: unknown): string {
  if (error instanceof InputError) return error.code;
  throw error;
}

/** The headline stage alone. The detectors are skipped, since the main analysis has answered them. */
async function refitHeadline(
  design: Design,
  { table, analysis }: VariantInput,
  { patch = {}, rows, hasLinearNuisances }: RefitVariant,
  context: Context,
): Promise<Outcome[]> {
  const request = applyPatch(analysis.request, patch);
  const selectedTable = rows && {
    ...table,
    rowCount: rows.length,
    columns: table.columns.map((column) => selectColumnRows(column, rows)),
  };
  const prepared = diagnoseStudy(
    { ...design, tableDetectors: [], detectors: [] },
    selectedTable ?? table,
    request,
  );
  enforceDiagnostics(prepared.warnings, request);
  const estimation = design.createEstimation(prepared, request, {
    ...context,
    seed: request.seed,
    hasLinearNuisances,
    progress: () => {},
    warn: () => {},
  });
  const estimates = await estimation.estimateEffects(await estimation.fitPartitions());
  return analysis.contrasts.map(({ treated, control }) => {
    const index = prepared.description.contrasts.findIndex(
      (contrast) => contrast.treated === treated && contrast.control === control,
    );
    return index < 0 ? 'empty-arm' : (estimates[index].sections.effect ?? 'unidentified');
  });
}

async function estimateVariant(
  design: Design,
  input: VariantInput,
  variant: Variant,
  context: Context,
): Promise<Outcome[]> {
  const { contrasts } = input.analysis;
  if (!('estimateEffect' in variant)) {
    return refitHeadline(design, input, variant, context).catch((error: unknown) =>
      contrasts.map(() => getErrorCode(error)),
    );
  }
  return contrasts.map((_, contrast) => {
    try {
      return variant.estimateEffect(contrast);
    } catch (error) {
      return getErrorCode(error);
    }
  });
}

function describeOutcome({ kind, label }: Variant, outcome: Outcome, main: Effect): VariantResult {
  if (typeof outcome === 'string') return { kind, label, failure: outcome };
  const { estimate, lower, upper, rows } = outcome;
  const effect = { estimate, lower, upper, rows };
  return { kind, label, effect, change: classifyChange(main, effect) };
}

/** For each contrast, the same variants in the same order. They run in turn, which bounds the memory. */
export async function analyzeRobustness(
  design: Design,
  input: VariantInput,
  context: Context,
): Promise<VariantResult[][]> {
  const { contrasts } = input.analysis;
  const variants = design.listVariants?.(input) ?? listDefaultVariants(input);
  const results = contrasts.map((): VariantResult[] => []);
  for (const [index, variant] of variants.entries()) {
    const outcomes = await estimateVariant(design, input, variant, context);
    for (const [contrast, outcome] of outcomes.entries())
      results[contrast].push(describeOutcome(variant, outcome, contrasts[contrast].effect!));
    context.progress((index + 1) / variants.length);
  }
  return results;
}
