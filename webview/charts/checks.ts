import type {
  BalanceResult,
  ForestPlotResult,
  HeterogeneityResult,
  OverlapResult,
} from '../../src/schema/checks.ts';
import {
  formatCount,
  formatEffect,
  formatNumber,
  formatShare,
  formatToPrecision,
} from '../../src/schema/format.ts';
import type { Contrast } from '../../src/schema/result.ts';
import { formatRowCount } from '../../src/schema/wording.ts';
import { type Units } from '../text/names.ts';
import { createValueAxis, getPaddedRange } from './axes.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import { createCurveWithBand, createHistogramBars, type PositionedInterval } from './marks.ts';
import { createGuidePlugin, type Guide } from './overlays.ts';
import { createDotChart, createForestChart, type DotSeries } from './rows.ts';
import {
  getIntervalCells,
  getIntervalHeader,
  scaleInterval,
  type ChartSpec,
  type Point,
} from './spec.ts';

type Arm = 'treated' | 'control';

const BALANCE_THRESHOLD = 0.1;
const MAX_BALANCE_ROWS = 20;
const PLOT_HEIGHT = 180;

function sumCounts(counts: number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

function describeExclusions({ excluded, bounds }: OverlapResult): string {
  const [treated, control] = [excluded?.treated, excluded?.control].map((bins = []) =>
    sumCounts(bins),
  );
  const limits = [
    bounds[0] > 0 && `below ${formatNumber(bounds[0], 2)}`,
    bounds[1] < 1 && `above ${formatToPrecision(bounds[1], 1 - bounds[1])}`,
  ].filter(Boolean);
  if (limits.length === 0 && treated + control === 0) return '';
  const rule = [
    limits.length > 0 && `with a score ${limits.join(' or ')} (dashed)`,
    'in a group that lacks an arm',
  ]
    .filter(Boolean)
    .join(', or ');
  return excluded
    ? ` Grey marks the ${formatRowCount(treated + control)} left out (${formatCount(treated)} treated, ${formatCount(control)} control): those ${rule}.`
    : ` The estimate leaves out the rows ${rule}.`;
}

export function createOverlapChart(overlap: OverlapResult, arms: Contrast): ChartSpec {
  const { edges, treated, control, excluded, bounds, effectiveSize } = overlap;
  const hasExclusions = excluded && sumCounts([...excluded.treated, ...excluded.control]) > 0;
  const formatBin = (arm: Arm, i: number): string =>
    formatRowCount(overlap[arm][i]) +
    (excluded?.[arm][i] ? `, ${formatCount(excluded[arm][i])} left out` : '');
  const createBars = (arm: Arm, part: 'kept' | 'excluded'): Point[] => {
    const unit = (arm === 'treated' ? 1 : -1) / sumCounts(overlap[arm]);
    return overlap[arm].map((count, i) => {
      const excludedCount = excluded?.[arm][i] ?? 0;
      return {
        x: (edges[i] + edges[i + 1]) / 2,
        y: unit * (part === 'kept' ? count - excludedCount : excludedCount),
        tooltip: {
          title: `Propensity score ${formatNumber(edges[i])} to ${formatNumber(edges[i + 1])}`,
          facts: [
            ['Treated', formatBin('treated', i)],
            ['Control', formatBin('control', i)],
          ],
        },
      };
    });
  };
  const range = getPaddedRange([
    Math.max(...treated) / sumCounts(treated),
    -Math.max(...control) / sumCounts(control),
  ]);
  const limits = bounds.filter((at) => at > 0 && at < 1);
  return {
    title: 'Propensity by arm',
    caption: `Treated rows (${arms.treated}) stand above the line and controls (${arms.control}) hang below it. The arms can be compared where both have rows.${describeExclusions(overlap)} Effective sample size: ${formatCount(effectiveSize.treated)} treated, ${formatCount(effectiveSize.control)} control.`,
    table: {
      header: [
        'Propensity from',
        'Propensity to',
        'Treated rows',
        'Control rows',
        ...(hasExclusions ? ['Treated left out', 'Control left out'] : []),
      ],
      rows: treated.map((count, i) => [
        edges[i],
        edges[i + 1],
        count,
        control[i],
        ...(hasExclusions ? [excluded.treated[i], excluded.control[i]] : []),
      ]),
    },
    createConfig: (theme, width) =>
      createChartConfig(theme, {
        width,
        hover: 'x',
        datasets: [
          createHistogramBars(createBars('treated', 'kept'), theme.second, 'Treated, above'),
          createHistogramBars(createBars('control', 'kept'), theme.accent, 'Control, below'),
          ...(hasExclusions
            ? [
                createHistogramBars(createBars('treated', 'excluded'), theme.neutral, 'Left out'),
                createHistogramBars(createBars('control', 'excluded'), theme.neutral),
              ]
            : []),
        ],
        x: createValueAxis(theme, {
          direction: 'x',
          length: width - VALUE_AXIS_WIDTH,
          title: 'Propensity score: the probability of being treated',
          range: [0, 1],
          hasGrid: false,
        }),
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            title: 'Share of the arm',
            range,
            format: (share) => formatShare(Math.abs(share)) + ['↓', '', '↑'][Math.sign(share) + 1],
          }),
        },
        plugins: [
          createGuidePlugin(
            theme,
            [{ axis: 'y', at: 0 }, ...limits.map((at): Guide => ({ axis: 'x', at, dashed: true }))],
            'over',
          ),
        ],
      }),
  };
}

export function createBalanceChart({
  columns,
  isRandomised,
}: Pick<BalanceResult, 'columns' | 'isRandomised'>): ChartSpec {
  // A column that adjustment leaves unbalanced must be drawn, however good it was at first.
  const unbalanced = columns
    .filter(({ weighted }) => weighted > BALANCE_THRESHOLD)
    .sort((a, b) => b.weighted - a.weighted);
  const visible = new Set([...new Set([...unbalanced, ...columns])].slice(0, MAX_BALANCE_ROWS));
  const rows = [
    ...columns.filter((column) => visible.has(column)),
    ...columns.filter((column) => !visible.has(column)),
  ];
  const series: DotSeries[] = [
    {
      label: isRandomised ? 'Gap' : 'Weighted',
      shape: 'circle',
      colour: 'accent',
      values: rows.map(({ weighted }) => weighted),
    },
    {
      label: 'Within leaves',
      shape: 'triangle',
      colour: 'second',
      values: rows.map(({ withinLeaves }) => withinLeaves),
    },
    {
      label: 'Raw',
      shape: 'circle',
      colour: 'muted',
      hollow: true,
      values: rows.map(({ raw }) => raw),
    },
  ];
  return createDotChart(
    {
      title: isRandomised ? 'Balance between the arms' : 'Balance before and after',
      caption:
        'Each mark is the gap between the arms in one covariate (standardised mean difference). ' +
        (isRandomised
          ? `In a small experiment, chance alone can put one beyond the dashed line at ${BALANCE_THRESHOLD}.`
          : `After weighting it should lie left of the dashed line at ${BALANCE_THRESHOLD}.`) +
        (rows.length > visible.size
          ? ` The worst ${visible.size} of ${formatCount(rows.length)} are drawn; the table has them all.`
          : ''),
      axis: 'Absolute standardised mean difference',
    },
    {
      labels: rows.map(({ name }) => name),
      series: series
        .slice(0, isRandomised ? 1 : undefined)
        .filter(({ values }) => values.some((value) => value !== undefined)),
      format: (value) => formatNumber(value, 2),
      visibleCount: visible.size,
      guides: [{ axis: 'x', at: BALANCE_THRESHOLD, dashed: true }],
    },
  );
}

export function createGroupsChart(
  { groups, detected }: HeterogeneityResult,
  units: Units,
  average?: number,
): ChartSpec {
  return createForestChart(
    {
      title: 'Effect by predicted group',
      caption:
        'Rows are grouped by a model that never saw them, and each group’s effect is then measured afresh (group average treatment effects). Real differences show as a staircase; without them the groups scatter around the dashed average.',
      axis: units.formatAxisTitle('Effect on'),
    },
    groups.map((group) => ({
      label: `${group.label} (n = ${formatCount(group.n)})`,
      interval: group,
      accent: detected,
    })),
    units,
    average,
  );
}

export function createTargetingChart(
  { curve }: NonNullable<HeterogeneityResult['targeting']>,
  detected: boolean,
  units: Units,
): ChartSpec {
  const points = curve.map((point): PositionedInterval => ({
    ...scaleInterval(point, units),
    at: point.share,
    tooltip: {
      title: `Top ${formatShare(point.share)} of rows`,
      facts: [['Above the average by', formatEffect(point, units.scale)]],
    },
  }));
  return {
    title: 'Targeting curve',
    caption:
      'On held-out rows, how far the effect among those ranked highest lies above the average (targeting operator characteristic). A band clear of zero means that the ranking works. Highest means most positive, which is the least benefit if a lower outcome is better.',

    table: {
      header: ['Share of rows', ...getIntervalHeader(units, 'Effect above the average')],
      rows: curve.map((point) => [point.share, ...getIntervalCells(point, units)]),
    },
    createConfig: (theme, width) =>
      createChartConfig(theme, {
        width,
        hover: 'x',
        datasets: createCurveWithBand(points, detected ? theme.accent : theme.neutral),
        x: createValueAxis(theme, {
          direction: 'x',
          length: width - VALUE_AXIS_WIDTH,
          title: 'Share of rows, highest predicted effect first',
          range: [0, 1],
          format: formatShare,
          hasGrid: false,
        }),
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            title: units.formatColumnTitle('Effect above the average'),
            range: getPaddedRange([0, ...points.flatMap(({ lower, upper }) => [lower, upper])]),
          }),
        },
        plugins: [createGuidePlugin(theme, [{ axis: 'y', at: 0 }])],
      }),
  };
}

export function createCheckForestChart(
  { title, caption, rows }: ForestPlotResult,
  units: Units,
): ChartSpec {
  return createForestChart(
    { title, caption: caption, axis: units.formatAxisTitle('Effect on') },
    rows.map(({ label, isHeadline, ...interval }) => ({
      label,
      interval,
      accent: isHeadline,
      main: isHeadline,
    })),
    units,
  );
}
