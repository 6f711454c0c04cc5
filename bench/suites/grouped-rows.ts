import { createLevelDesign, GROUPED_DESIGNS } from '../../simulation/grouped-tables.ts';
import { createCsvSource, createDefaultRequest, type TableRow } from '../../simulation/table.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { runEstimate } from '../../src/jobs/estimate.ts';
import type { Suite } from '../suite.ts';
import { measureTableRates } from '../table-rates.ts';

/** The CPU seconds of a whole default analysis, reading included. */
async function measureCpuSeconds(rows: TableRow[]): Promise<number> {
  const source = createCsvSource(rows);
  const start = process.cpuUsage();
  await runEstimate(source, createDefaultRequest(rows), { threads: 1 });
  return process.cpuUsage(start).user / 1e6;
}

export const suite: Suite = async function* ({ draws }) {
  for (const design of Object.values(GROUPED_DESIGNS))
    yield await measureTableRates(design, draws(200));

  const label = '5,000 levels on 100,000 rows';
  const design = createLevelDesign(label, { rowCount: 100_000, levelCount: 5000 });
  const rows = design.generateRows(new Random(1));
  const withLevels = await measureCpuSeconds(rows);
  const without = await measureCpuSeconds(
    rows.map(({ severity, noise, t, y }) => ({ severity, noise, t, y })),
  );
  yield {
    label,
    measured: `${withLevels.toFixed(1)} s of CPU time`,
    reference: `${without.toFixed(1)} s without that column`,
  };
};
