// The charts of a panel: raw trends by cohort, and the event study.
import type { ChartDataset, PointStyle } from 'chart.js';
import type { EventPoint, Trends, TrendSeries } from '../../src/schema/adoption.ts';
import { describeComposition, formatOffset } from '../../src/schema/adoption-wording.ts';
import { formatCount, formatEffect, formatNumber } from '../../src/schema/format.ts';
import type { Units } from '../text/names.ts';
import type { Theme } from '../theme.ts';
import { createThinnedColumnAxis, createValueAxis, getPaddedRange } from './axes.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import {
  createDots,
  createPointRanges,
  createSegments,
  type PositionedInterval,
  withOpacity,
} from './marks.ts';
import { createGuidePlugin } from './overlays.ts';
import {
  type ChartSpec,
  type Dataset,
  getIntervalCells,
  getIntervalHeader,
  type Point,
  scaleInterval,
} from './spec.ts';

const PLOT_HEIGHT = 200;
const MAX_BAND_WIDTH = 10;
const MAX_MARKED_PERIODS = 30;
/** Colour and shape together tell the cohorts apart. */
const COHORT_STYLES: { colour: keyof Theme; shape: PointStyle }[] = [
  { colour: 'accent', shape: 'circle' },
  { colour: 'second', shape: 'triangle' },
  { colour: 'ink', shape: 'rectRot' },
  { colour: 'danger', shape: 'rect' },
  { colour: 'accent', shape: 'crossRot' },
];

function createTrendLine(
  theme: Theme,
  series: TrendSeries,
  cohortIndex: number,
  periods: string[],
  units: Units,
): Dataset {
  const { label, adoption = Infinity, means } = series;
  const style =
    series.adoption === undefined
      ? ({ colour: 'neutral', shape: 'rectRounded' } as const)
      : COHORT_STYLES[cohortIndex];
  const colour = theme[style.colour];
  const data = means.flatMap((value, x): Point[] => {
    if (value === null) return [];
    const y = units.factor * value;
    return [
      {
        x,
        y,
        tooltip: {
          title: `${label}, in ${periods[x]}`,
          facts: [
            ['Mean', formatNumber(y, 4)],
            ['Units', formatCount(series.units)],
          ],
        },
      },
    ];
  });
  const isTreated = (index: number): boolean => (data[index].x as number) >= adoption;
  const line: ChartDataset<'line', Point[]> = {
    ...(createDots(data, {
      colour,
      shape: style.shape,
      radius: periods.length > MAX_MARKED_PERIODS ? 1.5 : 3.5,
      label,
    }) as ChartDataset<'line', Point[]>),
    type: 'line',
    showLine: true,
    pointBackgroundColor: data.map((_, index) => (isTreated(index) ? colour : theme.paper)),
    segment: { borderDash: ({ p1DataIndex }) => (isTreated(p1DataIndex) ? undefined : [4, 3]) },
  };
  return line as Dataset;
}

export function createTrendsChart(
  { periods, series }: Trends,
  units: Units,
  periodColumn: string,
): ChartSpec {
  const values = series.flatMap(({ means }) =>
    means.flatMap((value) => (value === null ? [] : units.factor * value)),
  );
  const cohorts = series.filter(({ adoption }) => adoption !== undefined);
  return {
    title: 'Trends by cohort',
    caption:
      'The mean outcome as recorded, with no adjustment. Lines are dashed while untreated, where they should run in parallel, and solid once treated.' +
      (series.some(({ isShifted }) => isShifted)
        ? ' A line of fewer than five rows a period is shifted to the level of the untreated units, so that it shows no recorded value.'
        : ''),
    table: {
      header: [periodColumn, ...series.map(({ label }) => units.formatColumnTitle(label))],
      rows: periods.map((period, index) => [
        period,
        ...series.map(({ means }) => (means[index] === null ? '' : units.factor * means[index])),
      ]),
      keyColumnCount: 1,
    },
    createConfig: (theme, width) =>
      createChartConfig(theme, {
        width,
        hover: 'xy',
        datasets: series.map((own) =>
          createTrendLine(theme, own, cohorts.indexOf(own), periods, units),
        ),
        x: {
          ...createThinnedColumnAxis(theme, periods, width - VALUE_AXIS_WIDTH),
          title: periodColumn,
        },
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            range: getPaddedRange(values),
            title: units.formatAxisTitle('Mean'),
          }),
        },
      }),
  };
}

export function createEventStudyChart(points: EventPoint[], units: Units): ChartSpec {
  const { factor, scale } = units;
  const toMark = (point: EventPoint): PositionedInterval => ({
    at: point.offset,
    ...scaleInterval(point, units),
    tooltip: {
      title: formatOffset(point.offset),
      facts: [
        ['Effect', formatEffect(point, scale)],
        ['Treated units', formatCount(point.units)],
      ],
    },
  });
  const bands = points.map(({ offset: x, band }): [Point, Point] => [
    { x, y: factor * band.lower },
    { x, y: factor * band.upper },
  ]);
  const offsets = [-1, ...points.map(({ offset }) => offset)];
  const range: [number, number] = [Math.min(...offsets) - 0.5, Math.max(...offsets) + 0.5];
  const [leads, lags] = [true, false].map((isLead) =>
    points.filter(({ offset }) => offset < 0 === isLead).map(toMark),
  );
  return {
    title: 'Event study',
    caption:
      `The effect by time since adoption, relative to the period before it. Lines are 95% intervals, and the shaded bands hold for all periods at once. Before adoption they should include zero. ${describeComposition(points) ?? ''}`.trim(),
    table: {
      header: [
        'Periods since adoption',
        ...getIntervalHeader(units),
        ...['Band from', 'Band to'].map((title) => units.formatColumnTitle(title)),
        'Treated units',
      ],
      rows: points.map((point) => [
        point.offset,
        ...getIntervalCells(point, units),
        factor * point.band.lower,
        factor * point.band.upper,
        point.units,
      ]),
      keyColumnCount: 1,
    },
    createConfig(theme, width) {
      const length = width - VALUE_AXIS_WIDTH;
      const bandWidth = Math.min(MAX_BAND_WIDTH, (0.8 * length) / (range[1] - range[0]));
      const radius = Math.min(4, bandWidth / 2);
      const valueRange = getPaddedRange([0, ...bands.flat().map(({ y }) => y)]);
      return createChartConfig(theme, {
        width,
        hover: 'x',
        datasets: [
          ...(leads.length > 0
            ? createPointRanges(leads, 'y', {
                colour: theme.muted,
                fill: theme.paper,
                radius,
                label: 'Before adoption',
              })
            : []),
          ...createPointRanges(lags, 'y', {
            colour: theme.accent,
            radius,
            label: 'After adoption',
          }),
          createDots([{ x: -1, y: 0 }], {
            colour: theme.muted,
            shape: 'rectRot',
            radius,
            label: 'Base period',
          }),
          createSegments(bands.slice(0, leads.length), withOpacity(theme.neutral, 0.25), bandWidth),
          createSegments(bands.slice(leads.length), withOpacity(theme.accent, 0.22), bandWidth),
        ],
        x: createValueAxis(theme, {
          direction: 'x',
          length,
          range,
          minStep: 1,
          minIntervals: 8,
          hasGrid: false,
          title: 'Periods since adoption',
        }),
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            range: valueRange,
            title: units.formatAxisTitle('Effect on'),
          }),
        },
        plugins: [
          createGuidePlugin(theme, [
            { axis: 'y', at: 0 },
            { axis: 'x', at: -0.5, dashed: true },
          ]),
        ],
      });
    },
  };
}
