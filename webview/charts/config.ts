// Assembles a chart. Its legend, titles and key are drawn here, because Chart.js clips what it cannot fit.
import type { ChartDataset, Plugin, PointStyle, ScaleOptions } from 'chart.js';
import { drawPoint } from 'chart.js/helpers';
import { drawLines, Font, LINE_HEIGHT } from '../text/font.ts';
import type { Theme } from '../theme.ts';
import { getAxisHeight, toScaleOptions, type Axis } from './axes.ts';
import type { RowLayout } from './row-layout.ts';
import type { Config, Dataset } from './spec.ts';

/** An upper bound on the width that a vertical value axis and the right margin take from the plot. */
export const VALUE_AXIS_WIDTH = 60;
const MARGIN = 8;
const LEGEND = { symbolWidth: 15, gap: 14, lineHeight: 17 };

interface ChartParts {
  width: number;
  datasets: Dataset[];
  x: Axis;
  /** A value axis with the height of the plot, or labelled rows. */
  y: (Axis & { height: number }) | (RowLayout & { title?: string });
  /** Lines under the chart that explain numbered marks. */
  key?: string[];
  extraScales?: Record<string, ScaleOptions<'linear'>>;
  /** The direction in which the pointer picks the nearest mark. */
  hover: 'x' | 'y' | 'xy';
  plugins?: Plugin[];
}

function layOutLegend(font: Font, datasets: Dataset[], width: number) {
  let [left, top] = [0, 0];
  const entries = datasets.flatMap((dataset) => {
    if (!dataset.label) return [];
    const entryWidth = LEGEND.symbolWidth + font.measure(dataset.label);
    if (left > 0 && left + entryWidth > width) [left, top] = [0, top + LEGEND.lineHeight];
    const entry = { dataset, label: dataset.label, left, top: top + 4 };
    left += entryWidth + LEGEND.gap;
    return entry;
  });
  return { entries, height: entries.length > 0 ? top + LEGEND.lineHeight + 6 : 0 };
}

function drawLegendSymbol(
  context: CanvasRenderingContext2D,
  dataset: Dataset,
  x: number,
  y: number,
): void {
  const { backgroundColor, borderColor = backgroundColor, pointStyle } = dataset;
  Object.assign(context, { fillStyle: backgroundColor, strokeStyle: borderColor, lineWidth: 1.5 });
  context.setLineDash(((dataset as ChartDataset<'line'>).borderDash as number[]) ?? []);
  drawPoint(context, { pointStyle: pointStyle as PointStyle, radius: 4.5, borderWidth: 1.5 }, x, y);
}

/** Earlier datasets are drawn on top, and those with a label are in the legend. */
export function createChartConfig(theme: Theme, parts: ChartParts): Config {
  const { width, datasets, x, y, key = [], extraScales, hover, plugins = [] } = parts;
  const font = new Font(theme.font);
  const legend = layOutLegend(font, datasets, width);
  const [xTitle, yTitle] = [x, y].map(({ title = '' }) => font.wrap(title, width - 2));
  const keyLines = key.flatMap((entry) =>
    font.wrap(entry, width - 14).map((line, i) => (i > 0 ? `\u2003${line}` : line)),
  );
  const yTitleHeight = yTitle.length > 0 ? LINE_HEIGHT * yTitle.length + 5 : 0;
  const keyHeight = keyLines.length > 0 ? LINE_HEIGHT * keyLines.length + 6 : 0;
  const rows = 'centres' in y ? y : undefined;
  const padding = {
    top: legend.height + yTitleHeight + MARGIN,
    bottom: LINE_HEIGHT * xTitle.length + keyHeight + 2,
    left: rows?.left ?? 0,
    right: rows?.right ?? MARGIN,
  };
  const height = padding.top + y.height + getAxisHeight(x) + padding.bottom;
  const margins: Plugin = {
    id: 'margins',
    afterDraw({ ctx, chartArea }) {
      ctx.save();
      ctx.textAlign = 'left';
      for (const { dataset, label, left, top } of legend.entries) {
        drawLegendSymbol(ctx, dataset, left + 6, top + LINE_HEIGHT / 2);
        ctx.fillStyle = theme.ink;
        drawLines(ctx, font, [label], left + LEGEND.symbolWidth, top);
      }
      ctx.fillStyle = theme.muted;
      drawLines(ctx, font, yTitle, 1, legend.height + 3);
      drawLines(ctx, font, keyLines, 1, height - keyHeight + 4);
      const halfWidth = font.measure(...xTitle) / 2 + 1;
      const centre = (chartArea.left + chartArea.right) / 2;
      ctx.textAlign = 'center';
      drawLines(
        ctx,
        font,
        xTitle,
        Math.max(halfWidth, Math.min(width - halfWidth, centre)),
        height - padding.bottom,
      );
      ctx.restore();
    },
  };
  return {
    type: 'line',
    height,
    data: { datasets },
    plugins: [...plugins, margins, ...(rows ? [rows.plugin] : [])],
    options: {
      animation: false,
      responsive: false,
      layout: { autoPadding: false, padding },
      interaction: { mode: 'nearestWithTooltip', axis: hover },
      scales: {
        x: toScaleOptions(theme, x),
        y:
          'centres' in y
            ? {
                type: 'linear',
                display: false,
                offset: false,
                reverse: true,
                min: 0,
                max: y.height,
              }
            : toScaleOptions(theme, y),
        ...extraScales,
      },
    },
  };
}
