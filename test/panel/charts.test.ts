import { describe, expect, test } from 'vitest';
import { OUTCOME_KINDS } from '../../src/engine/outcomes/registry.ts';
import type { NumericFeature } from '../../src/schema/feature.ts';
import { requestSchema } from '../../src/schema/request.ts';
import type { ScoreFunction } from '../../src/schema/scores.ts';
import { listCalendarTicks } from '../../webview/charts/calendar.ts';
import { createBalanceChart } from '../../webview/charts/checks.ts';
import { createForestChart } from '../../webview/charts/rows.ts';
import { createScoreChart } from '../../webview/charts/score.ts';
import {
  estimateDensity,
  getSharedRange,
  getVisibleRange,
} from '../../webview/charts/score-geometry.ts';
import { createWaterfallChart, listWaterfallSteps } from '../../webview/charts/waterfall.ts';
import { getUnits } from '../../webview/text/names.ts';

import { useFixedWidthFont } from './fixed-width-font.ts';

useFixedWidthFont();
const theme = {
  ink: '#000000',
  muted: '#555555',
  grid: '#eeeeee',
  paper: '#ffffff',
  accent: '#0000ff',
  second: '#ff8800',
  neutral: '#888888',
  danger: '#ff0000',
  font: 'serif',
};
const request = requestSchema.parse({ treatment: 'a', outcome: 'visit', covariates: [] });
const [plain, points] = [OUTCOME_KINDS.continuous, OUTCOME_KINDS.binary].map(({ scale }) =>
  getUnits({ request, scale }),
);

function createCurve(x: number[], estimate: number[], halfWidth = x.map(() => 0.5)): ScoreFunction {
  return {
    feature: 'age',
    shape: 'curve',
    x,
    estimate,
    lower: estimate.map((value, i) => value - halfWidth[i]),
    upper: estimate.map((value, i) => value + halfWidth[i]),
    share: x.map((_, i) => (i === 0 || i === x.length - 1 ? 0.01 : 0.98 / (x.length - 2))),
    importance: 1,
    flat: false,
  };
}

test('a yes/no outcome is drawn, labelled and exported in percentage points', () => {
  const rows = [
    { label: 'Answer', interval: { estimate: 0.25, lower: 0.125, upper: 0.5 }, accent: true },
  ];
  const spec = createForestChart(
    { title: '', caption: '', axis: points.formatAxisTitle('Effect on') },
    rows,
    points,
  );
  const { data, options } = spec.createConfig(theme, 600);
  expect(spec.table.header[1]).toBe('Effect (pp)');
  expect(spec.table.rows).toEqual([['Answer', 25, 12.5, 50]]);
  expect(data.datasets[0].data[0].x).toBe(25);
  expect(points.formatAxisTitle('Effect on')).toBe('Effect on visit (percentage points)');
  expect(options!.scales!.x!.min).toBeLessThan(0);
});

describe('score functions', () => {
  const even = createCurve([0, 1, 2, 3, 4], [-2, -1, 0, 1, 2], [50, 0.5, 0.5, 0.5, 50]);
  const outlying = createCurve([0, 1, 2, 3, 1e6], [-2, -1, 0, 1, 900]);

  test('an outlier decides neither axis, and stays in the numbers', () => {
    expect(getVisibleRange(even)).toEqual([0, 4]);
    expect(getVisibleRange(outlying)).toEqual([0, 3.5]);
    const range = getSharedRange([outlying], plain);
    expect(range[1]).toBeLessThan(3);
    const age: NumericFeature = {
      kind: 'numeric',
      name: 'age',
      time: false,
      hasMissing: false,
      grid: outlying.x,
      median: 2,
      center: 2,
      scale: 1,
    };
    const spec = createScoreChart(
      outlying,
      age,
      { units: plain, range, colour: 'accent', quantity: 'Shift', axis: 'Shift' },
      'small',
    );
    expect(spec.table.rows.at(-1)!.slice(0, 2)).toEqual([1e6, 900]);
    expect(spec.caption).toContain('beyond the axis');
  });

  test('equally common years have a level density, at both ends too', () => {
    const years = {
      ...createCurve([2001, 2002, 2003, 2004], [0, 0, 0, 0]),
      share: [0.25, 0.25, 0.25, 0.25],
    };
    expect(estimateDensity(years, [2001, 2004]).map(({ y }) => y)).toEqual(years.share);
  });

  test('the shared axis holds every estimate, but not the wide bands of thin tails', () => {
    const [min, max] = getSharedRange([even, createCurve([0, 1, 2], [0, 5, 0])], plain);
    expect([min < -2, min > -6, max > 5.5, max < 8]).toEqual([true, true, true, true]);
  });
});

test.each([
  ['2019-11-20', '2021-12-03', 100, '2020,2021'],
  ['2019-11-20', '2021-12-03', 300, '2020-01,2020-07,2021-01,2021-07'],
  ['2024-06-01', '2024-06-04', 300, '2024-06-01,2024-06-02,2024-06-03,2024-06-04'],
  ['2026-11-27T08:10Z', '2026-11-27T20:50Z', 330, '09:00 2026-11-27,12:00,15:00,18:00'],
])('an axis from %s to %s over %i px has round ticks', (from, to, length, expected) => {
  const [min, max] = [from, to].map((time) => Date.parse(time) / 86_400_000);
  const ticks = listCalendarTicks(theme, [min, max], length, from.includes('T'));
  expect(ticks.map(({ lines }) => lines.join(' ')).join()).toBe(expected);
});

test('the waterfall runs from the average to the effect, however many terms it folds', () => {
  const contributions = Array.from({ length: 20 }, (_, i) => ({
    name: `x${i}`,
    value: (-1) ** i * i,
  }));
  const explanation = {
    average: 3,
    contributions,
    unexplained: 0.5,
    effect: { estimate: -6.5, lower: -8, upper: -5 },
    supported: true,
  };
  const steps = listWaterfallSteps(explanation);
  expect(steps.map(({ name }) => name)).toEqual([
    'x19',
    'x18',
    'x17',
    'x16',
    'x15',
    'x14',
    'x13',
    '13 others',
    'Unexplained',
  ]);
  const { datasets } = createWaterfallChart(explanation, plain, true).createConfig(theme, 600).data;
  const bars = datasets.find(({ type }) => type === 'bar')!.data;
  expect([bars[0].x, bars.at(-1)!.x]).toEqual([
    [3, -16],
    [-7, -6.5],
  ]);
});

test('the Love plot of a wide table draws a column that weighting unbalanced', () => {
  const columns = Array.from({ length: 50 }, (_, i) => ({
    name: `x${i}`,
    raw: 1 - i / 50,
    weighted: i === 49 ? 0.4 : 0.01,
  }));
  const spec = createBalanceChart({ columns });
  const weighted = spec
    .createConfig(theme, 600)
    .data.datasets.find(({ label }) => label === 'Weighted')!.data;
  expect(weighted).toHaveLength(20);
  expect(weighted.at(-1)).toMatchObject({ x: 0.4, tooltip: { title: 'x49' } });
  expect(spec.table.rows).toHaveLength(50);
});
