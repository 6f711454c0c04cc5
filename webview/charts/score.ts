import type { Interval } from '../../src/schema/common.ts';
import { hasTimeOfDay, type Feature } from '../../src/schema/feature.ts';
import { formatEffect, formatExact, formatShare } from '../../src/schema/format.ts';
import type { ScoreFunction } from '../../src/schema/scores.ts';
import { appendVariableLabel, formatFeatureValue, toTableCell } from '../text/features.ts';
import type { Units } from '../text/names.ts';
import type { Theme } from '../theme.ts';
import { createColumnAxis, createValueAxis, formatTick, type Axis, type Range } from './axes.ts';
import { listCalendarTicks } from './calendar.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import {
  createCurveWithBand,
  createPointRanges,
  withOpacity,
  type PositionedInterval,
} from './marks.ts';
import { createBottomLabelPlugin, createGuidePlugin } from './overlays.ts';
import { layOutRows } from './row-layout.ts';
import { clipCurve, estimateDensity, getVisibleRange } from './score-geometry.ts';
import {
  getIntervalCells,
  getIntervalHeader,
  scaleInterval,
  type ChartSpec,
  type Config,
  type Dataset,
  type Point,
} from './spec.ts';

const MISSING = 'missing';
/** The data's density takes this share of the plot's height. */
const DENSITY_HEIGHT = 0.14;
const LEVEL_ROW_HEIGHT = 17;
const LARGE_PLOT_HEIGHT = 290;

/** What the charts of one block share. */
export interface ScoreStyle {
  units: Units;
  range: Range;
  colour: 'accent' | 'second' | 'neutral';
  /** "Shift in the effect", say. */
  quantity: string;
  /** The same with the outcome's name and units. */
  axis: string;
  /** The model's name in exported files, if it is not the contrast's primary one. */
  model?: string;
}

interface Knot extends Interval {
  label: string;
  share: number;
  tooltip?: Point['tooltip'];
}

interface ScoreChartInput {
  theme: Theme;
  width: number;
  term: ScoreFunction;
  feature: Feature;
  /** In the displayed unit. The missing value's is last. */
  knots: Knot[];
  style: ScoreStyle;
  isLarge: boolean;
}

/** Marks over a horizontal axis of the covariate. `peak` is the largest density. */
interface Marks {
  datasets: Dataset[];
  x: Axis;
  peak: number;
  missingAt?: number;
}

/** The height of the plot in a card of `width` pixels. */
export function getCardPlotHeight(width: number): number {
  return Math.round(Math.max(136, Math.min(230, 0.5 * width)));
}

function createColumnMarks({ theme, width, knots, style }: ScoreChartInput): Marks | undefined {
  const x = createColumnAxis(
    theme,
    knots.map(({ label }) => label),
    width - VALUE_AXIS_WIDTH,
  );
  const points = knots.map((knot, at) => ({ ...knot, at }));
  const shares: Dataset = {
    type: 'bar',
    yAxisID: 'density',
    data: knots.map(({ share }, at) => ({ x: at, y: share })),
    barThickness: 'flex',
    maxBarThickness: 28,
    backgroundColor: withOpacity(theme.neutral, 0.35),
  };
  return (
    x && {
      datasets: [
        ...createPointRanges(points, 'y', { colour: theme[style.colour], radius: 3.5 }),
        shares,
      ],
      x,
      peak: Math.max(...knots.map(({ share }) => share)),
    }
  );
}

function createCurveMarks({ theme, width, term, feature, knots, style }: ScoreChartInput): Marks {
  const colour = theme[style.colour];
  const [min, max] = getVisibleRange(term);
  const span = max - min;
  // A missing value has its own point, to the right of the curve.
  const missingAt = max + 0.2 * span;
  const range: Range = [min, max + (term.missing ? 0.4 * span : 0)];
  const missing = term.missing ? [{ ...knots[knots.length - 1], at: missingAt }] : [];
  const curve = term.x.map((at, i): PositionedInterval => ({ ...knots[i], at }));
  const density = estimateDensity(term, [min, max]);
  const length = width - VALUE_AXIS_WIDTH;
  const curveLength = (length * span) / (range[1] - min);
  const x =
    feature.kind === 'numeric' && feature.time
      ? { range, ticks: listCalendarTicks(theme, [min, max], curveLength, hasTimeOfDay(feature)) }
      : createValueAxis(theme, {
          direction: 'x',
          length,
          range,
          tickRange: [min, max],
          // A year has no separator.
          format: (value) => (Math.abs(value) < 1e4 ? formatExact(value) : formatTick(value)),
          minStep: Number(term.x.every(Number.isInteger)),
          hasGrid: false,
        });
  return {
    datasets: [
      ...createPointRanges(missing, 'y', { colour, radius: 3.5 }),
      ...createCurveWithBand(clipCurve(curve, max), colour),
      {
        type: 'line',
        yAxisID: 'density',
        data: density,
        stepped: 'middle',
        fill: 'origin',
        borderWidth: 0,
        pointRadius: 0,
        backgroundColor: withOpacity(theme.neutral, 0.35),
      },
    ],
    x,
    peak: Math.max(...density.map(({ y }) => y)),
    missingAt: term.missing && missingAt,
  };
}

function createUprightConfig(
  { theme, width, feature, style, isLarge }: ScoreChartInput,
  { datasets, x, peak, missingAt }: Marks,
): Config {
  const [min, max] = style.range;
  const height = isLarge ? LARGE_PLOT_HEIGHT : getCardPlotHeight(width);
  const y = createValueAxis(theme, {
    direction: 'y',
    length: height,
    range: [min - DENSITY_HEIGHT * (max - min), max],
    tickRange: style.range,
    minIntervals: isLarge ? 6 : 4,
    title: isLarge ? style.axis : undefined,
  });
  return createChartConfig(theme, {
    width,
    hover: 'x',
    datasets,
    x: { ...x, title: isLarge ? appendVariableLabel(feature.name, [feature]) : undefined },
    y: { ...y, height },
    extraScales: {
      density: { type: 'linear', axis: 'y', display: false, min: 0, max: peak / DENSITY_HEIGHT },
    },
    plugins: [
      createGuidePlugin(theme, [{ axis: 'y', at: 0 }]),
      createBottomLabelPlugin(theme, MISSING, missingAt),
    ],
  });
}

/** One row per level, highest score first, for labels that do not fit side by side. */
function createRowConfig({
  theme,
  width,
  feature,
  knots,
  style,
  isLarge,
}: ScoreChartInput): Config {
  const sorted = knots.toSorted((a, b) => b.estimate - a.estimate);
  const rows = sorted.map(({ label, share }) => ({ label, value: formatShare(share) }));
  const y = layOutRows(theme, width, rows, Math.max(LEVEL_ROW_HEIGHT, 110 / rows.length));
  const points = sorted.map((knot, i) => ({ ...knot, at: y.centres[i] }));
  const title = isLarge ? style.axis : style.units.formatColumnTitle(style.quantity);
  return createChartConfig(theme, {
    width,
    hover: 'y',
    datasets: createPointRanges(points, 'x', { colour: theme[style.colour], radius: 3 }),
    x: createValueAxis(theme, { direction: 'x', length: y.plotWidth, range: style.range, title }),
    y: {
      ...y,
      title: `${isLarge && feature.label ? feature.label : 'Level'}, with its share of the rows`,
    },
    plugins: [createGuidePlugin(theme, [{ axis: 'x', at: 0 }])],
  });
}

/** One covariate's score function. A small one leaves its axis titles to the card around it. */
export function createScoreChart(
  term: ScoreFunction,
  feature: Feature,
  style: ScoreStyle,
  size: 'small' | 'large',
): ChartSpec {
  const { units, quantity } = style;
  const isCurve = term.shape === 'curve';
  // The two values of a number may differ only in digits that a rounded label drops.
  const formatLabel = (value: number): string =>
    feature.kind === 'numeric' && !feature.time && !isCurve
      ? formatExact(value)
      : formatFeatureValue(feature, value);
  const stored = term.x.map((value, i): Knot => ({
    label: formatLabel(value),
    estimate: term.estimate[i],
    lower: term.lower[i],
    upper: term.upper[i],
    share: term.share[i],
  }));
  if (term.missing) stored.push({ ...term.missing, label: MISSING });
  const knots = stored.map((knot): Knot => ({
    ...knot,
    ...scaleInterval(knot, units),
    tooltip: {
      title: `${feature.name}: ${knot.label}`,
      facts: [
        [quantity, formatEffect(knot, units.scale)],
        [isCurve ? 'Rows nearest to it' : 'Share of rows', formatShare(knot.share)],
      ],
    },
  }));
  const [min, max] = getVisibleRange(term);
  const isClipped = isCurve && (min > term.x[0] || max < term.x[term.x.length - 1]);
  return {
    title: `${quantity}, by ${feature.name}`,
    exportName: `${style.model ?? ''} ${quantity}, by ${feature.name}`,
    caption:
      `${isCurve ? 'The line and its band are' : 'Points and whiskers are'} the estimate and its 95% interval, relative to the average row and with the other covariates held fixed.` +
      (isCurve
        ? ' Grey at the foot shows where the rows are.'
        : ' Grey bars or percentages give each value’s share of the rows.') +
      (isClipped ? ' A few extreme values lie beyond the axis; the table has them.' : ''),
    table: {
      keyColumnCount: 1,
      header: [feature.name, ...getIntervalHeader(units, 'Score'), 'Share of rows'],
      rows: stored.map((knot, i) => [
        i < term.x.length ? toTableCell(feature, term.x[i]) : MISSING,
        ...getIntervalCells(knot, units),
        knot.share,
      ]),
    },
    createConfig(theme, width) {
      const input = { theme, width, term, feature, knots, style, isLarge: size === 'large' };
      const marks = isCurve ? createCurveMarks(input) : createColumnMarks(input);
      return marks ? createUprightConfig(input, marks) : createRowConfig(input);
    },
  };
}
