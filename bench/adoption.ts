// The stages of a panel analysis that simulations repeat, without the estimators.
import { runChecks } from '../src/engine/checks.ts';
import { type Context, runInline } from '../src/engine/context.ts';
import type { Table } from '../src/engine/data/table.ts';
import { panelDesign } from '../src/engine/designs/panel/index.ts';
import type { Request } from '../src/schema/request.ts';
import type { Contrast } from '../src/schema/result.ts';

/** The contrast with its effects, and with the checks that `checkIds` names. */
export async function estimatePanelContrast(
  table: Table,
  request: Request,
  checkIds: string[] = [],
): Promise<Contrast> {
  const context: Context = {
    seed: request.seed,
    settings: {},
    run: runInline,
    progress() {},
    warn() {},
  };
  const prepared = panelDesign.prepareStudy(table, request);
  const estimation = panelDesign.createEstimation(prepared, request, context);
  const [estimate] = await estimation.estimateEffects(await estimation.fitPartitions());
  const checks = await runChecks(
    panelDesign.checks.filter(({ id }) => checkIds.includes(id)),
    estimate,
    context,
  );
  return { ...prepared.description.contrasts[0], ...estimate.sections, checks };
}
