import { formatCount, formatExact, formatShare } from '../../src/schema/format.ts';
import type { Analysis, Contrast } from '../../src/schema/result.ts';
import {
  formatRisk,
  getTimeTitle,
  getUnadjustedName,
  hasAdjustedRisks,
  listKeyRisks,
  RISK_SCALE,
} from '../../src/schema/survival-wording.ts';
import type { RiskPoint } from '../../src/schema/survival.ts';
import { getUnits } from '../text/names.ts';
import type { Theme } from '../theme.ts';
import { type Axis, createValueAxis, formatTick, measureTickSpacing } from './axes.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import { createCurveWithBand, createSegments } from './marks.ts';
import {
  type ChartSpec,
  type Dataset,
  getIntervalCells,
  getIntervalHeader,
  scaleInterval,
} from './spec.ts';

const PLOT_HEIGHT = 210;
const SIDES = ['control', 'treated'] as const;
const NO_RISK = { estimate: 0, lower: 0, upper: 0 };

/** Each tick gives a time, and under it the numbers at risk. Ticks that would collide are left out, from the right. */
function createTimeAxis(theme: Theme, points: RiskPoint[], length: number, title: string): Axis {
  const horizon = points.at(-1)!.time;
  const candidates = points.map(({ time, atRisk }) => ({
    value: time,
    lines: [formatTick(time), ...SIDES.map((side) => formatCount(atRisk[side]))],
  }));
  const spacing = measureTickSpacing(theme, candidates);
  // The last tick's label is centred on it, and needs room to its right.
  const end = horizon / (1 - spacing / 2 / length);
  const ticks: typeof candidates = [];
  for (const tick of candidates.toReversed())
    if (((ticks[0]?.value ?? Infinity) - tick.value) * length >= spacing * end) ticks.unshift(tick);
  return { range: [0, end], ticks, title };
}

export function createRiskChart(analysis: Analysis, contrast: Contrast): ChartSpec {
  const { request, arms, outcome } = analysis;
  const risks = contrast.risks!;
  const units = getUnits({ request, scale: RISK_SCALE });
  const isAdjusted = hasAdjustedRisks(analysis);
  const unadjustedName = getUnadjustedName(analysis);
  const timeTitle = getTimeTitle(analysis);
  const getArmName = (side: (typeof SIDES)[number]): string =>
    `${request.treatment} = ${contrast[side]}`;
  const countRows = (level: string): number => arms.find((arm) => arm.level === level)!.n;
  const origin: RiskPoint = {
    time: 0,
    control: NO_RISK,
    treated: NO_RISK,
    unadjusted: { control: 0, treated: 0 },
    atRisk: { control: countRows(contrast.control), treated: countRows(contrast.treated) },
  };
  const points = [origin, ...risks];
  const maxRisk = Math.max(
    ...risks.flatMap((point) =>
      SIDES.flatMap((side) => [point[side].upper, point.unadjusted[side]]),
    ),
  );

  const createCurves = (side: (typeof SIDES)[number], colour: string): Dataset[] => {
    const [curve, ...band] = createCurveWithBand(
      points.map((point) => ({
        ...scaleInterval(point[side], units),
        at: point.time,
        tooltip: {
          title: `${timeTitle} = ${formatExact(point.time)}`,
          facts: SIDES.map((other): [string, string] => [
            getArmName(other),
            `${formatRisk(point[other])}; ${isAdjusted ? `${unadjustedName} ${formatShare(point.unadjusted[other])}; ` : ''}${formatCount(point.atRisk[other])} at risk`,
          ]),
        },
      })),
      colour,
    );
    const unadjusted = {
      ...createSegments([], colour, 1.25),
      data: points.map(({ time, unadjusted }) => ({ x: time, y: 100 * unadjusted[side] })),
      borderDash: [4, 3],
    } as Dataset;
    return [{ ...curve, label: getArmName(side) }, ...band, ...(isAdjusted ? [unadjusted] : [])];
  };
  const createLegendEntry = (theme: Theme): Dataset =>
    ({
      ...createSegments([], theme.muted),
      label: `${unadjustedName}, not adjusted`,
      borderDash: [4, 3],
      pointStyle: 'line',
    }) as Dataset;

  return {
    title: 'Risk curves',
    caption: isAdjusted
      ? `The risk by each time had every row been in each arm (adjusted cumulative incidence), with pointwise 95% bands. The dashed lines are the ${unadjustedName} curves of the arms as they were.`
      : `The risk by each time in each arm (${unadjustedName}), with pointwise 95% bands.`,
    table: {
      header: [
        timeTitle,
        request.treatment,
        ...getIntervalHeader(units, 'Risk'),
        units.formatColumnTitle(unadjustedName),
        'At risk',
      ],
      rows: risks.flatMap((point) =>
        SIDES.map((side) => [
          point.time,
          contrast[side],
          ...getIntervalCells(point[side], units),
          100 * point.unadjusted[side],
          point.atRisk[side],
        ]),
      ),
      keyColumnCount: 2,
    },
    createConfig: (theme, width) =>
      createChartConfig(theme, {
        width,
        hover: 'x',
        datasets: [
          ...createCurves('control', theme.second),
          ...createCurves('treated', theme.accent),
          ...(isAdjusted ? [createLegendEntry(theme)] : []),
        ],
        x: createTimeAxis(
          theme,
          [origin, ...listKeyRisks(risks)],
          width - VALUE_AXIS_WIDTH,
          `${timeTitle}; below it, the numbers at risk with ${contrast.control} and with ${contrast.treated}`,
        ),
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            title: `Risk of ${outcome.label ?? request.outcome} = ${outcome.event} (%)`,
            range: [0, 104 * maxRisk || 1],
          }),
        },
      }),
  };
}
