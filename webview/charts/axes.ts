import type { ScaleOptions } from 'chart.js';
import { formatNumber } from '../../src/schema/format.ts';
import { Font, LINE_HEIGHT } from '../text/font.ts';
import type { Theme } from '../theme.ts';

export type Range = [min: number, max: number];

export interface Tick {
  value: number;
  lines: string[];
}

/** An axis whose ticks were chosen by measurement, so that Chart.js neither rotates nor skips any. */
export interface Axis {
  range: Range;
  ticks: Tick[];
  title?: string;
  hasGrid?: boolean;
}

const HORIZONTAL_TICK_GAP = 10;
const VERTICAL_TICK_SPACING = 24;
const MAX_COLUMN_LABEL_LINES = 2;

/** The span of `values`, with a margin at both ends. */
export function getPaddedRange(values: number[], margin = 0.06): Range {
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const padding = margin * (max - min || Math.abs(max) || 1);
  return [min - padding, max + padding];
}

export function formatTick(value: number): string {
  if (Math.abs(value) < 1e5 || Math.abs(value) >= 1e15) return formatNumber(value, 15);
  return value
    .toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 15 })
    .replace('-', '−');
}

/** The largest round step (1, 2 or 5 times a power of ten) that divides `span` into `minIntervals`. */
function getTickStep(span: number, minIntervals: number): number {
  const power = 10 ** Math.floor(Math.log10(span / minIntervals));
  return power * ([5, 2].find((multiple) => multiple * power <= span / minIntervals) ?? 1);
}

/** The distance in pixels that neighbouring ticks of a horizontal axis need. */
export function measureTickSpacing(theme: Theme, ticks: Tick[]): number {
  return new Font(theme.font).measure(...ticks.flatMap(({ lines }) => lines)) + HORIZONTAL_TICK_GAP;
}

export interface ValueAxisOptions {
  direction: 'x' | 'y';
  /** In pixels. */
  length: number;
  range: Range;
  title?: string;
  /** 1 for whole numbers. */
  minStep?: number;
  minIntervals?: number;
  /** The part of the range that has ticks. */
  tickRange?: Range;
  format?: (value: number) => string;
  hasGrid?: boolean;
}

export function createValueAxis(theme: Theme, options: ValueAxisOptions): Axis {
  const { direction, length, range, title, tickRange = range, format = formatTick } = options;
  const { minStep = 0, minIntervals = 3, hasGrid = true } = options;
  const span = range[1] - range[0];
  const step = Math.max(minStep, getTickStep(span, minIntervals));
  const first = Math.ceil(Math.max(range[0], tickRange[0]) / step - 1e-9);
  const last = Math.floor(Math.min(range[1], tickRange[1]) / step + 1e-9);
  const candidates = Array.from({ length: last - first + 1 }, (_, index): Tick => {
    const value = Number(((first + index) * step).toPrecision(15));
    return { value, lines: [format(value)] };
  });
  const spacing = direction === 'x' ? measureTickSpacing(theme, candidates) : VERTICAL_TICK_SPACING;
  const minStride = Math.ceil(spacing / ((length * step) / span));
  // Multiples of a round stride keep zero. If that leaves one tick, the nearest that fit beside it give the scale.
  const roundStride = [1, 2, 5].find((stride) => stride >= minStride) ?? Infinity;
  const multiples = candidates.filter((_, index) => (first + index) % roundStride === 0);
  if (multiples.length > 1) return { range, ticks: multiples, title, hasGrid };
  const anchor = candidates.find(({ value }) => value === 0) ?? candidates.at(0);
  const fitsBesideAnchor = (tick: Tick): boolean =>
    (length * Math.abs(tick.value - anchor!.value)) / span >=
    (measureTickSpacing(theme, [tick]) + measureTickSpacing(theme, [anchor!])) / 2;
  const ticks = [
    candidates.findLast((tick) => tick.value < anchor!.value && fitsBesideAnchor(tick)),
    anchor,
    candidates.find((tick) => tick.value > anchor!.value && fitsBesideAnchor(tick)),
  ].filter((tick) => tick !== undefined);
  return { range, ticks, title, hasGrid };
}

/** One column per label, at 0, 1, 2 and so on. Undefined if a label does not fit under its column. */
export function createColumnAxis(theme: Theme, labels: string[], length: number): Axis | undefined {
  const font = new Font(theme.font);
  const maxWidth = length / labels.length - HORIZONTAL_TICK_GAP / 2;
  if (labels.some((label) => font.measureLongestWord(label) > maxWidth)) return undefined;
  const ticks = labels.map((label, value) => ({ value, lines: font.wrap(label, maxWidth) }));
  if (ticks.some(({ lines }) => lines.length > MAX_COLUMN_LABEL_LINES)) return undefined;
  return { range: [-0.5, labels.length - 0.5], ticks };
}

/** The same for ordered labels, of which every second, third or so is enough. */
export function createThinnedColumnAxis(theme: Theme, labels: string[], length: number): Axis {
  const ticks = labels.map((label, value) => ({ value, lines: label.split(' ') }));
  const stride = Math.ceil(measureTickSpacing(theme, ticks) / (length / labels.length));
  return {
    range: [-0.5, labels.length - 0.5],
    ticks: ticks.filter(({ value }) => value % stride === 0),
  };
}

/** The height of a horizontal axis, without its title. */
export function getAxisHeight({ ticks }: Axis): number {
  return 10 + LINE_HEIGHT * Math.max(1, ...ticks.map(({ lines }) => lines.length));
}

export function toScaleOptions(theme: Theme, axis: Axis): ScaleOptions<'linear'> {
  const { range, ticks, hasGrid = false } = axis;
  return {
    type: 'linear',
    min: range[0],
    max: range[1],
    offset: false,
    beginAtZero: false,
    afterBuildTicks(scale) {
      scale.ticks = ticks.map(({ value }) => ({ value }));
    },
    afterFit(scale) {
      if (scale.isHorizontal()) scale.height = getAxisHeight(axis);
      else scale.width = new Font(theme.font).measure(...ticks.flatMap(({ lines }) => lines)) + 10;
    },
    border: { display: !hasGrid, color: theme.neutral },
    grid: {
      color: theme.grid,
      drawOnChartArea: hasGrid,
      offset: false,
      tickLength: 4,
      tickColor: hasGrid ? theme.grid : theme.neutral,
    },
    ticks: {
      color: theme.muted,
      autoSkip: false,
      maxRotation: 0,
      callback: (_, index) => ticks[index].lines,
    },
  };
}
