import { getMethodName } from '../../src/schema/effect-figures.ts';
import { formatCount, formatSize, formatToPrecision } from '../../src/schema/format.ts';
import type { Contrast } from '../../src/schema/result.ts';
import type { Moderator } from '../../src/schema/wording.ts';
import { isHeterogeneous } from '../text/evidence.ts';
import type { Units } from '../text/names.ts';
import { createValueAxis, getPaddedRange } from './axes.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import { createHistogramBars } from './marks.ts';
import { createGuidePlugin, type Guide } from './overlays.ts';
import { createBarChart, createForestChart, type ForestRow } from './rows.ts';
import type { ChartSpec, Point } from './spec.ts';

const SPREAD_PLOT_HEIGHT = 130;

/** @param isUnadjusted The effect is the naive difference, which is then drawn once. */
export function createEstimatesChart(
  { naive, effect, weighted, alternatives = [] }: Contrast,
  units: Units,
  isUnadjusted = false,
): ChartSpec {
  const rows: ForestRow[] = [];
  if (effect) {
    const adjustment = isUnadjusted
      ? 'Not adjusted'
      : getMethodName(effect).replace(/^./, (letter) => letter.toUpperCase());
    const method = effect.method === 'estimator' ? 'Fitted model' : adjustment;
    rows.push({ label: method, interval: effect, accent: true, main: true });
  }
  if (weighted) rows.push({ label: 'Weighting alone (IPW)', interval: weighted });
  rows.push(...alternatives.map(({ label, ...interval }) => ({ label, interval })));
  if (!isUnadjusted) rows.push({ label: 'Naive difference', interval: naive });
  const caption =
    (effect && rows.length > 1 ? 'The answer is in bold. ' : '') +
    'Dots are estimates and lines 95% intervals; one that crosses zero is compatible with no effect.' +
    (isUnadjusted
      ? ''
      : ' The naive difference compares the arms as they are, with no adjustment.') +
    (effect && effect.estimand !== 'ate' && !isUnadjusted
      ? ' The estimates do not all cover the same rows.'
      : '');
  return createForestChart(
    { title: 'Estimates of the average effect', caption, axis: units.formatAxisTitle('Effect on') },
    rows,
    units,
  );
}

export function createSpreadChart(
  contrast: Contrast,
  { edges, counts }: NonNullable<Contrast['rowEffects']>['histogram'],
  units: Units,
  population: string,
): ChartSpec {
  const { effect } = contrast;
  const hasHeterogeneity = isHeterogeneous(contrast);
  const bins = counts.map((count, i) => ({
    count,
    from: units.factor * edges[i],
    to: units.factor * edges[i + 1],
  }));
  const data = bins.map(({ count, from, to }): Point => ({
    x: (from + to) / 2,
    y: count,
    tooltip: {
      title: `${units.formatColumnTitle('Effect')} ${formatToPrecision(from, to - from)} to ${formatToPrecision(to, to - from)}`,
      facts: [['Rows', formatCount(count)]],
    },
  }));
  const lines: Guide[] = [{ axis: 'x', at: 0 }];
  if (effect) lines.push({ axis: 'x', at: units.factor * effect.estimate, dashed: true });
  const range = getPaddedRange(
    [bins[0].from, bins[bins.length - 1].to, ...lines.map(({ at }) => at)],
    0.03,
  );
  return {
    title: 'Estimated effect for each row',
    caption:
      `Bars count ${population} by their own estimated effect (conditional average treatment effect, CATE). The dashed line is the average effect` +
      (hasHeterogeneity
        ? ', and the solid line is zero.'
        : '. Noise alone can give a spread like this one: do not read its ends as responders.'),

    table: {
      header: [
        units.formatColumnTitle('Effect from'),
        units.formatColumnTitle('Effect to'),
        'Rows',
      ],
      rows: bins.map(({ from, to, count }) => [from, to, count]),
    },
    createConfig: (theme, width) =>
      createChartConfig(theme, {
        width,
        hover: 'x',
        datasets: [createHistogramBars(data, hasHeterogeneity ? theme.accent : theme.neutral)],
        x: createValueAxis(theme, {
          direction: 'x',
          length: width - VALUE_AXIS_WIDTH,
          title: units.formatAxisTitle('Effect on'),
          range,
          hasGrid: false,
        }),
        y: {
          height: SPREAD_PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: SPREAD_PLOT_HEIGHT,
            title: 'Rows',
            minStep: 1,
            range: [0, 1.08 * Math.max(...counts)],
          }),
        },
        plugins: [createGuidePlugin(theme, lines, 'over')],
      }),
  };
}

export function createModeratorsChart(moderators: Moderator[], units: Units): ChartSpec {
  return createBarChart(
    {
      title: 'Top moderators',
      caption:
        'The longer the bar, the more the effect varies with that covariate (the standard deviation of its score, with its share of any pairs). A moderator tells who responds, not why.',
      axis: units.formatColumnTitle('Typical shift in the effect'),
    },
    {
      rows: moderators.map(({ name, importance }) => ({
        label: name,
        value: units.factor * importance,
      })),
      format: formatSize,
      colour: 'accent',
    },
  );
}
