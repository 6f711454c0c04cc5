// Charts with one labelled row per item.
import type { PointStyle } from 'chart.js';
import type { Interval } from '../../src/schema/common.ts';
import { formatEffect } from '../../src/schema/format.ts';
import type { Units } from '../text/names.ts';
import { createValueAxis, getPaddedRange } from './axes.ts';
import { createChartConfig } from './config.ts';
import {
  createDots,
  createPointRanges,
  createRowBars,
  createSegments,
  type PositionedInterval,
} from './marks.ts';
import { createGuidePlugin, type Guide } from './overlays.ts';
import { layOutRows } from './row-layout.ts';
import {
  getIntervalCells,
  getIntervalHeader,
  scaleInterval,
  type ChartSpec,
  type Point,
} from './spec.ts';

const FOREST_ROW_HEIGHT = 36;

type ChartLabels = Pick<ChartSpec, 'title' | 'caption' | 'exportName'> & { axis: string };

export interface ForestRow {
  label: string;
  interval: Interval;
  accent?: boolean;
  /** The primary estimate, which is bold and sets the precision of all rows. */
  main?: boolean;
}

/** Intervals on one axis, which always shows zero. */
export function createForestChart(
  { axis: title, ...chartLabels }: ChartLabels,
  rows: ForestRow[],
  units: Units,
  reference?: number,
): ChartSpec {
  const getWidth = ({ interval }: ForestRow): number => interval.upper - interval.lower;
  const precisionRow =
    rows.find(({ main }) => main) ?? rows.toSorted((a, b) => getWidth(a) - getWidth(b))[0];
  const labels = rows.map(({ label, interval, main }) => ({
    label,
    value: formatEffect(interval, units.scale, precisionRow.interval),
    isBold: main,
  }));
  const guides: Guide[] = [{ axis: 'x', at: 0 }];
  if (reference !== undefined)
    guides.push({ axis: 'x', at: units.factor * reference, dashed: true });
  const range = getPaddedRange([
    ...guides.map(({ at }) => at),
    ...rows.flatMap((row) => getIntervalCells(row.interval, units)),
  ]);
  return {
    ...chartLabels,
    table: {
      header: ['Estimate', ...getIntervalHeader(units)],
      rows: rows.map((row) => [row.label, ...getIntervalCells(row.interval, units)]),
    },
    createConfig(theme, width) {
      const y = layOutRows(theme, width, labels, FOREST_ROW_HEIGHT);
      const getIntervals = (isAccented: boolean): PositionedInterval[] =>
        rows.flatMap(({ label, interval, accent = false }, i) =>
          accent === isAccented
            ? {
                ...scaleInterval(interval, units),
                at: y.centres[i],
                tooltip: { title: label, facts: [['Estimate (95%)', labels[i].value]] },
              }
            : [],
        );
      return createChartConfig(theme, {
        width,
        hover: 'y',
        datasets: [
          ...createPointRanges(getIntervals(true), 'x', { colour: theme.accent, radius: 4.5 }),
          ...createPointRanges(getIntervals(false), 'x', {
            colour: theme.muted,
            fill: theme.paper,
            radius: 3.5,
          }),
        ],
        x: createValueAxis(theme, { direction: 'x', length: y.plotWidth, title, range }),
        y,
        plugins: [createGuidePlugin(theme, guides)],
      });
    },
  };
}

interface BarChartOptions {
  rows: { label: string; value: number }[];
  format: (value: number) => string;
  colour: 'accent' | 'neutral';
  limit?: number;
}

export function createBarChart(
  { axis: title, ...chartLabels }: ChartLabels,
  { rows, format, colour, limit }: BarChartOptions,
): ChartSpec {
  const largest = Math.max(limit ?? 0, ...rows.map(({ value }) => value)) || 1;
  const labels = rows.map(({ label, value }) => ({ label, value: format(value) }));
  return {
    ...chartLabels,
    table: { header: ['Covariate', title], rows: rows.map(({ label, value }) => [label, value]) },
    createConfig(theme, width) {
      const y = layOutRows(theme, width, labels);
      const data = rows.map(({ label, value }, i): Point => ({
        x: value,
        y: y.centres[i],
        tooltip: { title: label, facts: [[title, format(value)]] },
      }));
      return createChartConfig(theme, {
        width,
        hover: 'y',
        datasets: [createRowBars(data, [theme[colour]])],
        x: createValueAxis(theme, {
          direction: 'x',
          length: y.plotWidth,
          title,
          range: [0, 1.04 * largest],
        }),
        y,
        plugins: [
          createGuidePlugin(
            theme,
            limit === undefined ? [] : [{ axis: 'x', at: limit, dashed: true }],
          ),
        ],
      });
    },
  };
}

export interface DotSeries {
  label: string;
  shape: PointStyle;
  colour: 'accent' | 'second' | 'muted';
  /** A ring, which stays visible around a dot of the same value. */
  hollow?: boolean;
  values: (number | undefined)[];
}

interface DotChartOptions {
  labels: string[];
  series: DotSeries[];
  format: (value: number) => string;
  /** Later rows are in the table, but are not drawn. */
  visibleCount: number;
  guides: Guide[];
}

/** One row per label, with a differently shaped dot for each series. */
export function createDotChart(
  { axis: title, ...chartLabels }: ChartLabels,
  { labels, series, format, visibleCount, guides }: DotChartOptions,
): ChartSpec {
  const rows = labels.slice(0, visibleCount).map((label, i) => ({
    label,
    max: Math.max(...series.flatMap(({ values }) => values[i] ?? [])),
  }));
  const getTooltip = (i: number): Point['tooltip'] => ({
    title: labels[i],
    facts: series.map(({ label, values }) => [
      label,
      values[i] === undefined ? '–' : format(values[i]),
    ]),
  });
  const largest = Math.max(...guides.map(({ at }) => at), ...rows.map(({ max }) => max)) || 1;
  return {
    ...chartLabels,
    table: {
      header: ['Covariate', ...series.map(({ label }) => label)],
      rows: labels.map((label, i) => [label, ...series.map(({ values }) => values[i] ?? '')]),
    },
    createConfig(theme, width) {
      const y = layOutRows(theme, width, rows, rows.length > 12 ? 19 : 24);
      const dots = series.map(({ label, shape, colour, hollow, values }) =>
        createDots(
          y.centres.flatMap((centre, i) =>
            values[i] === undefined ? [] : { x: values[i], y: centre, tooltip: getTooltip(i) },
          ),
          {
            label,
            shape,
            colour: theme[colour],
            ...(hollow
              ? { fill: theme.paper, radius: 5.5 }
              : { radius: shape === 'circle' ? 3 : 4.5 }),
          },
        ),
      );
      const stems = y.centres.map((centre, i): [Point, Point] => [
        { x: 0, y: centre },
        { x: rows[i].max, y: centre },
      ]);
      return createChartConfig(theme, {
        width,
        hover: 'y',
        datasets: [...dots, createSegments(stems, theme.grid, 1.5)],
        x: createValueAxis(theme, {
          direction: 'x',
          length: y.plotWidth,
          title,
          range: [-0.02 * largest, 1.06 * largest],
          hasGrid: false,
        }),
        y,
        plugins: [createGuidePlugin(theme, guides)],
      });
    },
  };
}
