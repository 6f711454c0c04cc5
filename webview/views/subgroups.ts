import { formatPValue } from '../../src/schema/format.ts';
import { hasInterval } from '../../src/schema/subgroups.ts';
import { baselineTable } from '../../src/schema/tables/baseline.ts';
import { selectContrast } from '../../src/schema/tables/contrast-blocks.ts';
import { flowTable } from '../../src/schema/tables/flow.ts';
import { projectionTable, subgroupsTable } from '../../src/schema/tables/subgroups.ts';
import { createForestChart } from '../charts/rows.ts';
import { renderAside, renderSection } from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import { renderResultTable } from '../components/result-table.ts';
import type { Child } from '../dom.ts';
import { getUnits } from '../text/names.ts';
import type { ViewContext } from '../view-context.ts';

export function renderSubgroups(context: ViewContext): Child {
  const { result, contrast, contrastIndex } = context;
  const { subgroups, subgroupTests = [], effect } = contrast;
  if (!subgroups || !effect) return undefined;
  const units = getUnits(result);
  const tests = subgroupTests.flatMap(({ column, pValue }) =>
    pValue === undefined ? [] : `${column}, ${formatPValue(pValue)}`,
  );
  const chart = createForestChart(
    {
      title: 'Effect by subgroup',
      axis: units.formatColumnTitle('Effect'),
      caption: `Each subgroup’s effect with its 95% interval; the dashed line is the average effect.${tests.length > 0 ? ` Tests of difference: ${tests.join('; ')}.` : ''}`,
    },
    [
      { label: 'All rows', interval: effect, main: true },
      ...subgroups.filter(hasInterval).map((subgroup) => ({
        label: `${subgroup.column}: ${subgroup.level}`,
        interval: subgroup,
        accent: true,
      })),
    ],
    units,
    effect.estimate,
  );
  return renderSection(
    'Does it differ between subgroups?',
    renderFigure(context, chart),
    renderResultTable(subgroupsTable.createTable(selectContrast(result, contrastIndex))),
  );
}

export function renderProjection({ result, contrast, contrastIndex }: ViewContext): Child {
  const table = projectionTable.createTable(selectContrast(result, contrastIndex));
  // The projection is attempted wherever there is an effect and a Table 1.
  if (!table && !(contrast.effect && contrast.baseline)) return undefined;
  return renderSection(
    'The effect as a linear function',
    table
      ? renderResultTable(table)
      : renderAside(
          'There is no best linear projection: the moderators have too many terms for this table, or none varies. Each number and each level is a term. Run the analysis with fewer moderators.',
        ),
  );
}

/** The flow of rows and Table 1. */
export function renderParticipants({ result, contrastIndex }: ViewContext): Child {
  return renderSection(
    'Who was analysed?',
    renderResultTable(flowTable.createTable(result)),
    renderResultTable(baselineTable.createTable(selectContrast(result, contrastIndex))),
  );
}
