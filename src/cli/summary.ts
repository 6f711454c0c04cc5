import { sortByRequestOrder } from '../schema/feature.ts';
import { getHeterogeneity } from '../schema/checks.ts';
import {
  describeVarianceReduction,
  getMethodName,
  isUnadjusted,
} from '../schema/effect-figures.ts';
import type { Interval, Verdict } from '../schema/common.ts';
import {
  appendUnit,
  formatCount,
  formatEffect,
  formatNumber,
  formatShare,
} from '../schema/format.ts';
import type { DecisionInputs } from '../schema/report.ts';
import type { Contrast, Result } from '../schema/result.ts';
import { getGroupNames } from '../schema/tree.ts';
import { listEffectFigures } from '../schema/tables/effect-rows.ts';
import { getCellText } from '../schema/tables/model.ts';
import { pairsTable } from '../schema/tables/pairs.ts';
import {
  formatArmSize,
  formatContrast,
  formatRowCount,
  describeDiagnostic,
  getEstimandLabel,
  describeExplainedShare,
  describeHeadline,
  describeModerators,
  qualifiesAnswer,
  describeRows,
  describeSpread,
  listTopModerators,
  describeTree,
} from '../schema/wording.ts';
import { formatDecisionSection } from './decision.ts';
import { formatDesignSections } from './design-sections.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';
import { formatRobustness } from './robustness.ts';
import { formatSubgroups } from './subgroups.ts';

const MAX_LEAVES = 12;

const STATUS_LABELS: Record<Verdict['status'], string> = {
  pass: 'ok',
  info: 'note',
  caution: 'caution',
  fail: 'FAIL',
};

function formatPopulation({ effect }: Contrast): string[] {
  if (!effect) return [];
  return [
    ...formatParagraph(effect.population),
    ...effect.excludedRules.flatMap(({ rule, n, of = n }) =>
      formatParagraph(
        `${rule} (${n < of ? `${formatCount(n)} of ` : ''}${formatRowCount(of)})`,
        'Not compared: ',
      ),
    ),
  ];
}

function formatEstimates(result: Result, contrast: Contrast): string[] {
  const { request, scale } = result;
  const { effect, naive, weighted, alternatives = [] } = contrast;
  const isNaive = isUnadjusted(result, contrast);
  const adjustment = isNaive ? 'not adjusted' : getMethodName(effect);
  const method = effect?.method === 'estimator' ? `from ${request.estimator}` : adjustment;
  const formatRows = (estimates: [string, Interval | undefined][]): string[][] =>
    estimates.flatMap(([label, interval]) =>
      interval ? [[label, formatEffect(interval, scale)]] : [],
    );
  return formatTable([
    ...formatRows([[effect ? `${getEstimandLabel(effect.estimand)}, ${method}` : '', effect]]),
    ...listEffectFigures(result, contrast).map(([label, cell]) => [
      `  ${label}`,
      getCellText(cell),
    ]),
    ...formatRows([
      ...alternatives.map((other): [string, Interval] => [other.label, other]),
      ['Naive difference, not adjusted', isNaive ? undefined : naive],
      ['Inverse propensity weighting', weighted],
    ]),
  ]);
}

function formatComparisons(result: Result): string[] {
  const table = pairsTable.createTable(result);
  if (!table) return [];
  const header = [table.rowHeader, ...table.columns.map(({ title }) => title)];
  const rows = table.rows.map(({ label, cells }) => [label, ...cells.map(getCellText)]);
  return formatSection(table.title, [
    ...formatTable([header, ...rows], [3, 4]),
    ...formatParagraph(table.notes.join(' ')),
  ]);
}

function formatHeterogeneity(result: Result, contrast: Contrast): string[] {
  const { scale } = result;
  const heterogeneity = getHeterogeneity(contrast);
  const source = contrast.scores ? `The score functions come from ${contrast.scores.label}. ` : '';
  const sentence = formatParagraph(source + describeModerators(contrast));
  if (!heterogeneity?.detected) return sentence;
  const moderators = listTopModerators(contrast).map(({ name, importance }) => [
    name,
    `moves the effect by about ±${appendUnit(formatNumber(scale.factor * importance, 2), scale.symbol)}`,
  ]);
  const groups = heterogeneity.groups.map((group) => [group.label, formatEffect(group, scale)]);
  const indented = (rows: string[][]) => formatTable(rows).map((line) => `  ${line}`);
  return [
    ...sentence,
    ...indented(moderators),

    ...formatParagraph(describeSpread(result, contrast)),
    ...formatParagraph(describeExplainedShare(contrast)),
    ...(groups.length > 0 ? ['Effect on held-out rows, by predicted effect:'] : []),
    ...indented(groups),
  ];
}

/** The leaves that violate positivity and the largest of the others, in the tree's order. */
function formatPartition(result: Result, contrast: Contrast): string[] {
  if (result.features.length === 0) return [];
  const sentence = [describeTree(result, contrast), contrast.tree?.groupNames?.definition].flatMap(
    (text) => formatParagraph(text),
  );
  const leaves = contrast.tree?.nodes.filter(({ feature }) => feature === undefined) ?? [];
  if (leaves.length < 2) return sentence;
  const shown = leaves
    .toSorted((a, b) => Number(b.excluded) - Number(a.excluded) || b.n - a.n)
    .slice(0, MAX_LEAVES);
  const rows = leaves
    .filter((leaf) => shown.includes(leaf))
    .map(({ n, treated, excluded, effect, rule }) => [
      formatCount(n),
      formatShare(treated / n),
      excluded ? 'excluded' : effect ? formatEffect(effect, result.scale) : 'too few rows',
      rule,
    ]);
  const lines = [
    ['Rows', `Share ${getGroupNames(contrast.tree!).treated}`, 'Effect', 'Group'],
    ...rows,
  ];
  // The rules stand apart from the table, so that a long one wraps within its column.
  const figures = formatTable(
    lines.map((cells) => [...cells.slice(0, 3), '│']),
    [0, 1],
  );
  const hidden = leaves.length - shown.length;
  return [
    ...sentence,
    ...lines.flatMap((cells, k) => formatParagraph(cells[3], `${figures[k]} `)),
    ...(hidden > 0 ? [`… and ${hidden} more, which --json lists.`] : []),
    ...formatParagraph('The groups are chosen to balance the arms, not to find who responds.'),
  ];
}

function formatChecks({ checks = {} }: Contrast): string[] {
  return Object.values(checks).flatMap((check) => [
    ...formatParagraph(
      `${check.title}: ${check.verdict.message}`,
      STATUS_LABELS[check.verdict.status].padEnd(9),
    ),
    ...(check.chart === 'table' ? formatTable([check.header, ...check.rows]) : []).map(
      (line) => ' '.repeat(9) + line,
    ),
    ...check.notes.flatMap((note) => formatParagraph(note, ' '.repeat(9))),
  ]);
}

function formatEstimators({ scale }: Result, { estimators = [] }: Contrast): string[] {
  if (estimators.length < 2) return [];
  const rows = estimators.map(({ label, average, heldOutLoss, weight }) => [
    label,
    average ? formatEffect(average, scale) : 'not fitted in full',
    heldOutLoss?.toFixed(3) ?? '',
    formatShare(weight),
  ]);
  return [
    ...formatTable([['Estimator', 'Average effect', 'Held-out loss', 'Weight'], ...rows], [2, 3]),
    ...formatParagraph(
      'The loss is relative to one constant effect for all rows; lower is better.',
    ),
  ];
}

function formatContrastSections(result: Result, contrast: Contrast): string[] {
  const title = `── ${result.request.treatment}: ${formatContrast(contrast)}`;
  return [
    ...(result.contrasts.length > 1 ? ['', title] : []),
    ...formatSection('Answer', [
      ...formatParagraph(describeHeadline(result, contrast)),
      ...formatPopulation(contrast),
      ...formatParagraph(contrast.effect && describeVarianceReduction(contrast.effect)),
      ...result.warnings
        .filter((diagnostic) => qualifiesAnswer(diagnostic) || diagnostic.section === 'checks')
        .flatMap((diagnostic) => formatParagraph(describeDiagnostic(diagnostic))),
    ]),
    ...formatSection('Estimates, with 95% intervals', formatEstimates(result, contrast)),
    ...formatDesignSections(result, contrast),
    ...formatSubgroups(result, contrast),
    ...formatSection('For whom', formatHeterogeneity(result, contrast)),
    ...formatSection('Partition', formatPartition(result, contrast)),
    ...formatSection('Checks', formatChecks(contrast)),
    ...formatRobustness(result, contrast),
    ...formatSection('Estimators compared', formatEstimators(result, contrast)),
  ];
}

/** The findings of the panel, as lines for a terminal. */
export function formatSummary(result: Result, inputs: DecisionInputs = {}): string[] {
  const { request, dataset, arms, features, warnings } = result;
  const sizes = arms.map(({ level, n }) => `${level} (${formatArmSize(result, n)})`);
  return [
    `Effect of ${request.treatment} on ${request.outcome} in ${dataset.name}`,
    ...result.contrasts.flatMap((contrast) => formatContrastSections(result, contrast)),
    ...formatComparisons(result),
    ...formatDecisionSection(result, inputs),
    ...formatSection('Data and model', [
      ...formatParagraph(describeRows(result)),
      ...formatParagraph(
        sizes.join(', '),
        result.design === 'adjusted'
          ? 'Arms, the control first: '
          : `${result.design === 'panel' ? 'Units' : 'Rows'} by ${result.armColumn ?? request.treatment}: `,
      ),
      ...formatParagraph(
        sortByRequestOrder(features)
          .map(({ name }) => name)
          .join(', '),
        'Covariates: ',
      ),
      ...formatParagraph(result.modelNote),
      ...formatParagraph(
        request.fitOnly && features.length > 0
          ? 'No checks were run, as --fit-only asks.'
          : undefined,
      ),
    ]),
    ...formatSection(
      'Warnings',
      warnings
        .filter((diagnostic) => !qualifiesAnswer(diagnostic) && diagnostic.section !== 'checks')
        .flatMap(({ message }) => formatParagraph(message, '- ')),
    ),
    ...formatSection('Assumption', formatParagraph(result.assumption)),
  ];
}
