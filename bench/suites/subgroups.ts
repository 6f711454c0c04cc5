// Coverage of subgroup effects and of the projection, and the size of their tests.
import {
  computeTargetWeight,
  generateSubgroupRows,
  getProjectionTruth,
  SUBGROUP_DESIGNS,
  type SubgroupDesign,
} from '../../simulation/subgroups.ts';
import { createCsvSource, createDefaultRequest, type TableRow } from '../../simulation/table.ts';
import { runInline } from '../../src/engine/context.ts';
import { selectDesign } from '../../src/engine/designs/registry.ts';
import { diagnoseStudy } from '../../src/engine/diagnostics/diagnose.ts';
import { resolveSubgroupColumns } from '../../src/engine/effects/subgroups/grouping.ts';
import { estimateSubgroups } from '../../src/engine/effects/subgroups/index.ts';
import { projectEffect } from '../../src/engine/effects/subgroups/projection.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { Stages } from '../../src/engine/stages.ts';
import { readRequested } from '../../src/io/dataset.ts';
import type { Interval } from '../../src/schema/common.ts';
import type { Request } from '../../src/schema/request.ts';
import { hasInterval } from '../../src/schema/subgroups.ts';
import type { Suite } from '../suite.ts';

const ROW_COUNT = 800;
const MEMBERSHIPS: Record<string, (row: TableRow) => boolean> = {
  'age < 40': ({ age }) => +age! < 40,
  'age 40 to < 65': ({ age }) => +age! >= 40 && +age! < 65,
  'age ≥ 65': ({ age }) => +age! >= 65,
  'sex 0': ({ sex }) => sex === 0,
  'sex 1': ({ sex }) => sex === 1,
};

async function estimateDraw(rows: TableRow[], request: Request) {
  const { table } = await readRequested(createCsvSource(rows), request);
  const design = selectDesign(request);
  const prepared = diagnoseStudy(design, table, request);
  const estimation = design.createEstimation(
    prepared,
    request,
    new Stages(request, runInline).context,
  );
  const [estimate] = await estimation.estimateEffects(await estimation.fitPartitions());
  const columns = resolveSubgroupColumns(prepared.table, request);
  return { ...estimateSubgroups(estimate, columns, []), projection: projectEffect(estimate)! };
}

function covers({ lower, upper }: Interval, truth: number): number {
  return Number(lower <= truth && truth <= upper);
}

export const createSubgroupSuite = (designs: SubgroupDesign[]): Suite =>
  async function* ({ draws }) {
    for (const design of designs) {
      const population = generateSubgroupRows(design, 0, 200_000);
      const truths = new Map(
        Object.entries(MEMBERSHIPS).map(([name, isMember]) => {
          const members = population.filter(isMember);
          const weights = members.map((row) => computeTargetWeight(design, row));
          return [
            name,
            mean(
              members.map(({ effect }) => +effect!),
              weights,
            ),
          ];
        }),
      );
      const slopes = getProjectionTruth(design);
      const rates = {
        'subgroups cover': [],
        'coefficients cover': [],
        'test of difference rejects': [],
        'zero coefficient rejects': [],
      } as Record<string, number[]>;
      for (let seed = 1; seed <= draws(200); seed++) {
        const rows = generateSubgroupRows(design, seed, ROW_COUNT).map((row) => ({
          ...row,
          effect: undefined,
          site: design.clusterSize && row.site,
        }));
        const { subgroups, subgroupTests, projection } = await estimateDraw(
          rows,
          createDefaultRequest(rows, {
            seed,
            covariates: Object.keys(slopes),
            by: ['age:40:65', 'sex', 'region', 'noise'],
            ...design.request,
          }),
        );
        for (const subgroup of subgroups!.filter(hasInterval)) {
          const truth = truths.get(`${subgroup.column} ${subgroup.level}`);
          if (truth !== undefined) rates['subgroups cover'].push(covers(subgroup, truth));
        }
        rates['coefficients cover'].push(
          ...projection.terms.map((term) => covers(term, slopes[term.column])),
        );
        rates['test of difference rejects'].push(
          ...subgroupTests!.slice(2).map(({ pValue }) => Number(pValue! < 0.05)),
        );
        rates['zero coefficient rejects'].push(Number(projection.terms.at(-1)!.pValue < 0.05));
      }
      yield {
        label: `${design.name} (${draws(200)} draws)`,
        measured: Object.entries(rates)
          .map(([name, values]) => `${name} ${(100 * mean(values)).toFixed(1)}%`)
          .join(', '),
      };
    }
  };

export const suite = createSubgroupSuite(SUBGROUP_DESIGNS);
