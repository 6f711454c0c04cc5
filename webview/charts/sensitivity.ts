import type { SensitivityResult } from '../../src/schema/checks.ts';
import { formatShare } from '../../src/schema/format.ts';
import { createValueAxis } from './axes.ts';
import { createChartConfig, VALUE_AXIS_WIDTH } from './config.ts';
import { Font } from '../text/font.ts';
import { createDots, withOpacity } from './marks.ts';
import { createPointLabelPlugin } from './overlays.ts';
import type { ChartSpec, Dataset, Point } from './spec.ts';

const CONTOUR_STEPS = 80;
const PLOT_HEIGHT = 200;
/** If a name is wider than this share of the chart, the points are numbered and named in a key. */
const MAX_LABEL_SHARE = 0.3;

/**
 * The confounders that cause the same bias as one that explains `share` of both treatment and outcome.
 * Bias grows with R_y R_a / (1 − R_a) (Cinelli and Hazlett 2020), which is constant along the curve.
 */
export function computeBiasContour(share: number, maxX: number): { x: number; y: number }[] {
  const strength = share ** 2 / (1 - share);
  const first = Math.max(strength / (1 + strength), maxX / 1e4);
  return Array.from({ length: CONTOUR_STEPS + 1 }, (_, step) => {
    const x = first * (maxX / first) ** (step / CONTOUR_STEPS);
    return { x, y: (strength * (1 - x)) / x };
  });
}

export function createSensitivityChart({
  robustness,
  robustnessOfInterval,
  benchmarks,
}: SensitivityResult): ChartSpec {
  const getAxisMax = (shares: number[]): number =>
    Math.min(1, Math.max(0.02, 2 * robustness, ...shares.map((share) => 1.2 * share)));
  const maxX = getAxisMax(benchmarks.map(({ treatmentShare }) => treatmentShare));
  const maxY = getAxisMax(benchmarks.map(({ outcomeShare }) => outcomeShare));
  const labels = benchmarks.map(({ name, treatmentShare, outcomeShare }) => ({
    text: name,
    x: treatmentShare,
    y: outcomeShare,
  }));
  const measured = labels.map(({ text, x, y }): Point => ({
    x,
    y,
    tooltip: {
      title: text,
      facts: [
        ['In the treatment', formatShare(x)],
        ['In the outcome', formatShare(y)],
      ],
    },
  }));
  const createContour = (share: number, label: string): Dataset => ({
    type: 'line',
    label,
    data: computeBiasContour(share, maxX),
    clip: 0,
    pointRadius: 0,
    pointStyle: 'line',
    borderWidth: 1.5,
  });
  return {
    title: 'Strength that a hidden confounder needs',
    caption: `A hidden confounder in the shaded area could erase the effect. One that explains ${formatShare(robustness)} of both is just enough (the robustness value). Dots are the strongest measured covariates, as benchmarks: the further below and left of that area they lie, the safer the result.`,

    table: {
      header: ['Confounder', 'Share of the treatment', 'Share of the outcome'],
      rows: [
        ['Needed to erase the effect', robustness, robustness],
        ['Needed to make the interval reach zero', robustnessOfInterval, robustnessOfInterval],
        ...labels.map(({ text, x, y }) => [text, x, y]),
      ],
    },
    createConfig(theme, width) {
      const needsKey =
        new Font(theme.font).measure(...labels.map(({ text }) => text)) > MAX_LABEL_SHARE * width;
      return createChartConfig(theme, {
        width,
        hover: 'xy',
        datasets: [
          createDots(measured, { colour: theme.accent, radius: 3.5, label: 'Measured' }),
          {
            ...createContour(robustness, 'Erases the effect'),
            borderColor: theme.second,
            backgroundColor: withOpacity(theme.second, 0.16),
            fill: 'end',
            pointStyle: 'rect',
          },
          {
            ...createContour(robustnessOfInterval, 'Interval reaches zero'),
            borderColor: theme.muted,
            borderDash: [4, 3],
          },
        ],
        x: createValueAxis(theme, {
          direction: 'x',
          length: width - VALUE_AXIS_WIDTH,
          title: 'Residual variation explained in the treatment (partial R²)',
          range: [0, maxX],
          format: formatShare,
          hasGrid: false,
        }),
        y: {
          height: PLOT_HEIGHT,
          ...createValueAxis(theme, {
            direction: 'y',
            length: PLOT_HEIGHT,
            title: 'Explained in the outcome (partial R²)',
            range: [0, maxY],
            format: formatShare,
          }),
        },
        key: needsKey ? labels.map(({ text }, i) => `${i + 1}: ${text}`) : [],
        plugins: [
          createPointLabelPlugin(
            theme,
            labels.map((label, i) => (needsKey ? { ...label, text: String(i + 1) } : label)),
          ),
        ],
      });
    },
  };
}
