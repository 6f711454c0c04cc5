import type { Explanation } from '../../src/engine/scoring.ts';
import { formatEffect, formatToPrecision } from '../../src/schema/format.ts';
import { addPlusSign, type Units } from '../text/names.ts';
import { createValueAxis, getPaddedRange } from './axes.ts';
import { createChartConfig } from './config.ts';
import { createDots, createPointRanges, createRowBars, createSegments } from './marks.ts';
import { createGuidePlugin } from './overlays.ts';
import { layOutRows } from './row-layout.ts';
import { scaleInterval, type ChartSpec, type Point } from './spec.ts';

const MAX_STEPS = 7;
/** A contribution under this share of the interval's width gets no bar of its own. */
const MIN_STEP_SHARE = 0.02;

type Step = Explanation['contributions'][number];

/** The largest contributions, the rest as one, then what is unexplained: from the average to the effect. */
export function listWaterfallSteps({ contributions, unexplained, effect }: Explanation): Step[] {
  const ranked = contributions.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value));
  const minSize = MIN_STEP_SHARE * (effect.upper - effect.lower);
  const kept = Math.min(MAX_STEPS, ranked.filter(({ value }) => Math.abs(value) >= minSize).length);
  const rest = ranked.length > kept + 1 ? ranked.splice(kept) : [];
  if (rest.length > 0)
    ranked.push({
      name: `${rest.length} ${kept > 0 ? 'others' : 'covariates'}`,
      value: rest.reduce((sum, { value }) => sum + value, 0),
    });
  return [...ranked, { name: 'Unexplained', value: unexplained }];
}

export function createWaterfallChart(
  explanation: Explanation,
  units: Units,
  hasHeterogeneity: boolean,
): ChartSpec {
  const effect = scaleInterval(explanation.effect, units);
  const average = units.factor * explanation.average;
  const parts = listWaterfallSteps(explanation);
  // One digit more than the interval supports where the steps would otherwise all round to 0 or 1.
  const intervalWidth = effect.upper - effect.lower;
  const longest = units.factor * Math.max(...parts.map(({ value }) => Math.abs(value)));
  const format = (value: number): string =>
    formatToPrecision(value, Math.max(intervalWidth / 10, Math.min(intervalWidth, 3 * longest)));

  let runningTotal = average;
  const steps = parts.map(({ name, value }) => {
    const [from, to] = [runningTotal, (runningTotal += units.factor * value)];
    return { name, from, to, text: addPlusSign(format(units.factor * value)) };
  });

  const createTooltip = (title: string, text: string): Point['tooltip'] => ({
    title,
    facts: [[units.formatColumnTitle('Effect'), text]],
  });
  const subtotals = [average, ...steps.map(({ to }) => to)];
  return {
    title: 'From the average to this profile',
    caption:
      'Start at the score functions’ average over all rows. Each bar adds one covariate’s score, rightwards if it is positive. “Unexplained” is what the per-row model adds beyond the score functions. They sum to the last row, shown with its 95% interval.',
    table: {
      header: ['Step', units.formatColumnTitle('Value')],
      rows: [
        ['Model average', average],
        ...explanation.contributions.map(({ name, value }) => [name, units.factor * value]),
        ['Unexplained', units.factor * explanation.unexplained],
        ['This profile', effect.estimate],
        ['Lower 95%', effect.lower],
        ['Upper 95%', effect.upper],
      ],
    },
    createConfig(theme, width) {
      const y = layOutRows(theme, width, [
        { label: 'Model average', value: format(average) },
        ...steps.map(({ name, text }) => ({ label: name, value: text })),
        { label: 'This profile', value: format(effect.estimate), isBold: true },
      ]);
      const { centres } = y;
      return createChartConfig(theme, {
        width,
        hover: 'y',
        datasets: [
          ...createPointRanges(
            [
              {
                ...effect,
                at: centres[steps.length + 1],
                tooltip: createTooltip(
                  'This profile',
                  formatEffect(effect, { ...units.scale, factor: 1 }),
                ),
              },
            ],
            'x',
            { colour: theme.ink, radius: 5 },
          ),
          createDots(
            [
              {
                x: average,
                y: centres[0],
                tooltip: createTooltip('Model average', format(average)),
              },
            ],
            {
              colour: theme.ink,
              fill: theme.paper,
            },
          ),
          createRowBars(
            steps.map(({ name, from, to, text }, i) => ({
              x: [from, to],
              y: centres[i + 1],
              tooltip: createTooltip(name, text),
            })),
            steps.map(({ from, to }, i) =>
              !hasHeterogeneity || i === steps.length - 1
                ? theme.neutral
                : to > from
                  ? theme.accent
                  : theme.second,
            ),
          ),
          createSegments(
            subtotals.map((x, i) => [
              { x, y: centres[i] },
              { x, y: centres[i + 1] },
            ]),
            theme.neutral,
            1,
          ),
        ],
        x: createValueAxis(theme, {
          direction: 'x',
          length: y.plotWidth,
          title: units.formatAxisTitle('Effect on'),
          range: getPaddedRange([0, ...subtotals, effect.lower, effect.upper]),
        }),
        y,
        plugins: [createGuidePlugin(theme, [{ axis: 'x', at: 0 }])],
      });
    },
  };
}
