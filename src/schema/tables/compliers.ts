import { formatInterval } from '../format.ts';
import type { Analysis } from '../result.ts';
import { createIntervalCell, type ResultTable, type TableDefinition } from './model.ts';

function createTable(analysis: Analysis): ResultTable | undefined {
  const [{ compliance }] = analysis.contrasts;
  if (!compliance?.compliers.length) return undefined;
  return {
    title: 'Compliers against all rows',
    rowHeader: 'Covariate',
    columns: [{ title: 'All rows' }, { title: 'Compliers (95% interval)' }],
    rows: compliance.compliers.map(({ name, isShare, everyone, compliers }) => {
      const scale = { name: 'mean', factor: isShare ? 100 : 1 };
      const { estimate, lower, upper } = formatInterval(compliers, scale);
      const own = formatInterval({ ...compliers, estimate: everyone }, scale, compliers).estimate;
      return {
        label: isShare ? `${name}, %` : name,
        cells: [
          { text: own, value: scale.factor * everyone },
          createIntervalCell(compliers, scale, `${estimate} (${lower} to ${upper})`),
        ],
      };
    }),
    notes: [
      'Figures are means. No row is known to be a complier, but the means of all compliers can be estimated.',
    ],
  };
}

export const compliersTable: TableDefinition = {
  label: 'Compliers',
  createTable,
  remedy: 'Run the analysis with an instrument and some covariates.',
  flags: '--instrument COLUMN',
};
