import type { PointStyle } from 'chart.js';
import { color } from 'chart.js/helpers';
import type { Interval } from '../../src/schema/common.ts';
import type { TooltipContent } from '../components/tooltip.ts';
import type { Dataset, Point } from './spec.ts';

/** An interval with a position on the other axis. */
export interface PositionedInterval extends Interval {
  at: number;
  tooltip?: TooltipContent;
}

const GAP: Point = { x: NaN, y: NaN };
const NO_POINTS = { pointRadius: 0, pointHoverRadius: 0 };

export function withOpacity(colour: string, alpha: number): string {
  return color(colour).alpha(alpha).rgbString() ?? colour;
}

interface DotStyle {
  colour: string;
  fill?: string;
  shape?: PointStyle;
  radius?: number;
  label?: string;
}

export function createDots(
  data: Point[],
  { colour, fill = colour, shape = 'circle', radius = 4, label }: DotStyle,
): Dataset {
  return {
    type: 'line',
    data,
    label,
    showLine: false,
    clip: 8,
    pointStyle: shape,
    pointRadius: radius,
    pointHoverRadius: radius + 2,
    borderWidth: 1.5,
    borderColor: colour,
    backgroundColor: fill,
  };
}

/** Separate straight lines, each from its first point to its second. */
export function createSegments(pairs: [Point, Point][], colour: string, width = 2): Dataset {
  const data = pairs.flatMap((pair) => [...pair, GAP]);
  return { type: 'line', data, borderColor: colour, borderWidth: width, ...NO_POINTS };
}

/** Points with whiskers, which run along `direction`. */
export function createPointRanges(
  items: PositionedInterval[],
  direction: 'x' | 'y',
  style: DotStyle,
): Dataset[] {
  const toPoint = (at: number, value: number): Point =>
    direction === 'x' ? { x: value, y: at } : { x: at, y: value };
  return [
    createDots(
      items.map(({ at, estimate, tooltip }) => ({ ...toPoint(at, estimate), tooltip })),
      style,
    ),
    createSegments(
      items.map(({ at, lower, upper }) => [toPoint(at, lower), toPoint(at, upper)]),
      style.colour,
    ),
  ];
}

export function createCurveWithBand(items: PositionedInterval[], colour: string): Dataset[] {
  const getBound = (side: 'lower' | 'upper'): Point[] =>
    items.map((item) => ({ x: item.at, y: item[side] }));
  const common = { type: 'line', clip: 0, ...NO_POINTS } as const;
  return [
    {
      ...common,
      data: items.map(({ at, estimate, tooltip }) => ({ x: at, y: estimate, tooltip })),
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: 2,
      borderJoinStyle: 'round',
      pointHoverRadius: 4,
    },
    {
      ...common,
      data: getBound('upper'),
      borderWidth: 0,
      backgroundColor: withOpacity(colour, 0.22),
      fill: '+1',
    },
    { ...common, data: getBound('lower'), borderWidth: 0 },
  ];
}

/** Upright bars that fill the space between their neighbours. */
export function createHistogramBars(data: Point[], colour: string, label?: string): Dataset {
  return {
    type: 'bar',
    data,
    label,
    stack: 'bins',
    barThickness: 'flex',
    barPercentage: 0.92,
    categoryPercentage: 1,
    pointStyle: 'rect',
    backgroundColor: withOpacity(colour, 0.8),
    hoverBackgroundColor: colour,
  };
}

export function createRowBars(data: Point[], colours: string[]): Dataset {
  return {
    type: 'bar',
    indexAxis: 'y',
    data,
    grouped: false,
    barThickness: 13,
    minBarLength: 1.5,
    backgroundColor: colours,
  };
}
