// Tables with several rows for one subject's follow-up, which clustering alone would not mend.
import type { Warning } from '../../../schema/diagnostic.ts';
import { normalizeName } from '../../data/column-kind.ts';
import { countLevels, selectColumnRows, toCategorical } from '../../data/levels.ts';
import { findColumn, quote, quoteList } from '../../data/names.ts';
import { getValuesOrCodes } from '../../data/table.ts';
import type { Detector, DetectorInput } from '../../diagnostics/detector.ts';
import type { SurvivalStudy } from './prepare.ts';

const ENDPOINT_NAME =
  /^(e ?type|(event|outcome|end ?point) ?(type|name)|end ?point|param(cd|n|eter)?)$/;
const MAX_ENDPOINTS = 12;
/** The share of the rows that must continue an earlier row of their cluster. */
const MIN_CONTINUED_SHARE = 0.2;

/** One row for each subject and endpoint, as in a CDISC time-to-event dataset. */
function detectStackedEndpoints({ table, study }: DetectorInput<SurvivalStudy>): Warning[] {
  return table.columns.flatMap((column) => {
    if (column.fault || !ENDPOINT_NAME.test(normalizeName(column.name))) return [];
    const { clusters, sourceRows } = study;
    const categories = toCategorical(selectColumnRows(column, sourceRows));
    const labels = countLevels(categories).map(({ label }) => label);
    if (!clusters || labels.length < 2 || labels.length > MAX_ENDPOINTS) return [];
    // A column that tells how a subject's one follow-up ended is constant within the subject.
    const cells = new Set(
      clusters.map(
        (cluster, row) => cluster * (categories.levels.length + 1) + categories.codes[row],
      ),
    );
    if (cells.size < 1.5 * new Set(clusters).size) return [];
    return {
      code: 'stacked-endpoints',
      severity: 'blocking',
      columns: [column.name],
      message: `The table seems to have one row for each subject and endpoint: ${quote(column.name)} is ${quoteList(labels)}. Analysed together, the endpoints would be mixed. Keep the rows of one.`,
      remedies: labels.map((label) => ({
        label: `Keep ${column.name} = ${label}`,
        patch: { set: { where: [`${column.name}=${label}`] } },
      })),
    };
  });
}

/** Intervals that each start where the subject's previous one ended: the counting-process layout. */
function detectSplitFollowUp({ table, request, study }: DetectorInput<SurvivalStudy>): Warning[] {
  const { clusters, sourceRows } = study;
  if (request.start === undefined || !clusters) return [];
  const columns = [request.start, request.time].map((name) => findColumn(table, name)!);
  const [starts, ends] = columns.map((column) =>
    getValuesOrCodes(selectColumnRows(column, sourceRows)),
  );
  const endKeys = new Set(Array.from(clusters, (cluster, row) => `${cluster} ${ends[row]}`));
  const { length } = clusters.filter(
    (cluster, row) => starts[row] < ends[row] && endKeys.has(`${cluster} ${starts[row]}`),
  );
  // In a cluster of many subjects, starts meet ends by chance, and then ends also coincide.
  if (length < MIN_CONTINUED_SHARE * clusters.length || endKeys.size < 0.99 * clusters.length)
    return [];
  return [
    {
      code: 'split-follow-up',
      severity: 'blocking',
      columns: columns.map(({ name }) => name),
      message: `Rows start in ${quote(columns[0].name)} where another row of the same subject ends in ${quote(columns[1].name)}, so each row is only a part of a follow-up. Reshape the table to one row for each subject, with the first start, the last end and the baseline covariates.`,
    },
  ];
}

export const layoutDetector: Detector<SurvivalStudy> = {
  detect: (input) => [...detectStackedEndpoints(input), ...detectSplitFollowUp(input)],
};
