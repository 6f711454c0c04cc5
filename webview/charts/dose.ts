import type { Histogram, Interval } from '../../src/schema/common.ts';
import type { DoseChange, DoseChoice } from '../../src/schema/dose-choice.ts';
import { listUnsupportedRanges } from '../../src/schema/dose-wording.ts';
import { type CurvePoint, type DoseResponse, isSupportedDose } from '../../src/schema/dose.ts';
import { formatEffect, formatExact } from '../../src/schema/format.ts';
import type { Units } from '../text/names.ts';
import type { Theme } from '../theme.ts';
import { createValueAxis, getPaddedRange, type Range } from './axes.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import { createCurveWithBand, createDots, createSegments, withOpacity } from './marks.ts';
import { type Cell, createCellPlugin, createGuidePlugin, type Guide } from './overlays.ts';
import {
  type ChartSpec,
  type Dataset,
  getIntervalCells,
  getIntervalHeader,
  type Point,
  scaleInterval,
} from './spec.ts';

const PLOT_HEIGHT = 190;
/** The share of the plot's height that the doses' histogram takes. */
const HISTOGRAM_SHARE = 0.2;

type DosePoint = Interval & { dose: number };

interface DoseChart extends Pick<ChartSpec, 'title' | 'caption'> {
  treatment: string;
  quantity: string;
  axis: string;
  points: DosePoint[];
  /** The doses that get a dot. */
  markedDoses: number[];
  /** The points of the result's curve, whose extrapolated parts are shaded. */
  curve?: CurvePoint[];
  histogram?: Histogram;
  /** A second curve, drawn as a dashed line. */
  reference?: { label: string; points: DosePoint[] };
  hasZero?: boolean;
}

function createHistogramCells(
  { edges, counts }: Histogram,
  [bottom, top]: Range,
  theme: Theme,
): Cell[] {
  const unit = (0.9 * HISTOGRAM_SHARE * (top - bottom)) / Math.max(...counts);
  return counts.map((count, k) => {
    const gap = 0.06 * (edges[k + 1] - edges[k]);
    return {
      x: [edges[k] + gap, edges[k + 1] - gap],
      y: [bottom, bottom + unit * count],
      colour: withOpacity(theme.neutral, 0.6),
    };
  });
}

/** Each shaded range reaches halfway to the neighbouring points. */
function createExtrapolationCells(curve: CurvePoint[], y: Range, theme: Theme): Cell[] {
  const doses = curve.map(({ dose }) => dose);
  const extend = (dose: number, step: number): number =>
    (dose + (doses[doses.indexOf(dose) + step] ?? dose)) / 2;
  return listUnsupportedRanges(curve).map(([from, to]) => ({
    x: [extend(from, -1), extend(to, 1)],
    y,
    colour: withOpacity(theme.danger, 0.12),
  }));
}

function createReferenceLine(
  { label, points }: NonNullable<DoseChart['reference']>,
  units: Units,
  theme: Theme,
): Dataset {
  const data = points.map(({ dose, estimate }): Point => ({ x: dose, y: units.factor * estimate }));
  return {
    ...createSegments([], theme.muted, 1.5),
    data,
    label,
    borderDash: [4, 3],
    pointStyle: 'line',
  } as Dataset;
}

function createDoseChart(chart: DoseChart, units: Units): ChartSpec {
  const { title, treatment, quantity, points, curve = [], histogram, reference, hasZero } = chart;
  const positioned = points.map((point) => ({
    ...scaleInterval(point, units),
    at: point.dose,
    tooltip: {
      title: `${treatment} = ${formatExact(point.dose)}`,
      facts: [[quantity, formatEffect(point, units.scale)]] satisfies [string, string][],
    },
  }));
  const values = [
    ...positioned.flatMap(({ lower, upper }) => [lower, upper]),
    ...(reference?.points.map(({ estimate }) => units.factor * estimate) ?? []),
    ...(hasZero ? [0] : []),
  ];
  const tickRange = getPaddedRange(values);
  const room = histogram
    ? ((tickRange[1] - tickRange[0]) * HISTOGRAM_SHARE) / (1 - HISTOGRAM_SHARE)
    : 0;
  const range: Range = [tickRange[0] - room, tickRange[1]];
  const guides: Guide[] = hasZero ? [{ axis: 'y', at: 0 }] : [];
  const marked = positioned.filter(({ at }) => chart.markedDoses.includes(at));
  const isExtrapolated = !curve.every(isSupportedDose);
  return {
    title,
    caption:
      chart.caption +
      (isExtrapolated
        ? ' Where it is shaded, the curve is extrapolated: do not act on it there.'
        : ''),
    table: {
      header: [
        treatment,
        ...getIntervalHeader(units, quantity),
        ...(isExtrapolated ? ['Extrapolated'] : []),
      ],
      rows: points.map((point, k) => [
        point.dose,
        ...getIntervalCells(point, units),
        ...(isExtrapolated ? [isSupportedDose(curve[k]) ? 'no' : 'yes'] : []),
      ]),
      keyColumnCount: 1,
    },
    createConfig: (theme, width) =>
      createChartConfig(theme, {
        width,
        hover: 'x',
        datasets: [
          createDots(
            marked.map(({ at, estimate }) => ({ x: at, y: estimate })),
            { colour: theme.accent },
          ),
          ...createCurveWithBand(positioned, theme.accent),
          ...(reference ? [createReferenceLine(reference, units, theme)] : []),
        ],
        x: createValueAxis(theme, {
          direction: 'x',
          length: width - VALUE_AXIS_WIDTH,
          title: treatment,
          range: getPaddedRange(
            points.map(({ dose }) => dose),
            0.03,
          ),
          minStep: Number(points.every(({ dose }) => Number.isInteger(dose))),
          hasGrid: false,
        }),
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            title: chart.axis,
            range,
            tickRange,
          }),
        },
        plugins: [
          createCellPlugin([
            ...createExtrapolationCells(curve, range, theme),
            ...(histogram ? createHistogramCells(histogram, range, theme) : []),
          ]),
          createGuidePlugin(theme, guides),
        ],
      }),
  };
}

/** What every chart of a dose reads from the result. */
export interface DoseContext {
  treatment: string;
  curve: CurvePoint[];
  doseResponse: DoseResponse;
  /** Of effects, and of the outcome itself. */
  units: Units;
  meanUnits: Units;
}

export function createDoseResponseChart({
  treatment,
  curve,
  doseResponse,
  meanUnits,
}: DoseContext): ChartSpec {
  const { control, treated, histogram } = doseResponse;
  return createDoseChart(
    {
      title: 'Dose–response curve',
      caption:
        'The mean outcome had every row got each dose, with its pointwise 95% band. Dots mark the two doses of the answer, and bars show how many rows got each dose.',
      treatment,
      quantity: 'Mean',
      axis: meanUnits.formatAxisTitle('Mean of'),
      points: curve,
      curve,
      histogram,
      markedDoses: [control, treated],
    },
    meanUnits,
  );
}

export function createProfileCurveChart(
  { treatment, curve, doseResponse, units }: DoseContext,
  own: DoseChange[],
  average: DoseChange[],
): ChartSpec {
  const { control, treated } = doseResponse;
  return createDoseChart(
    {
      title: 'This profile’s dose–response curve',
      caption: `The effect of each dose against ${formatExact(control)}, with its pointwise 95% band.`,
      treatment,
      quantity: 'Effect',
      axis: units.formatAxisTitle('Effect on'),
      points: own,
      curve,
      reference: { label: 'Average over all rows', points: average },
      markedDoses: [control, treated],
      hasZero: true,
    },
    units,
  );
}

export function createDoseGainChart(
  { treatment, doseResponse, units }: DoseContext,
  { dose, gains }: DoseChoice,
): ChartSpec {
  return createDoseChart(
    {
      title: 'Value of each dose',
      caption: `Gain per row over a dose of ${formatExact(doseResponse.control)}, after the cost, had every row got each dose; higher is better. The dot marks the best, and the band is a pointwise 95% interval.`,
      treatment,
      quantity: 'Gain',
      axis: units.formatAxisTitle('Gain per row in'),
      points: gains,
      markedDoses: [dose],
      hasZero: true,
    },
    units,
  );
}
