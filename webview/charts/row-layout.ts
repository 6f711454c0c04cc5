import type { Plugin } from 'chart.js';
import { drawLines, Font, LINE_HEIGHT } from '../text/font.ts';
import type { Theme } from '../theme.ts';

const GAP = 10;
/** The labels' largest share of the width that the values leave. */
const MAX_LABEL_SHARE = 0.52;
/** Values wider than this share of the chart go under their labels. */
const MAX_VALUE_SHARE = 0.27;

export interface LabelledRow {
  label: string;
  /** Shown in a column on the right. */
  value?: string;
  isBold?: boolean;
}

/** Rows that are as tall as their wrapped labels. The y axis counts pixels from the top of the plot. */
export interface RowLayout {
  centres: number[];
  heights: number[];
  height: number;
  left: number;
  right: number;
  plotWidth: number;
  plugin: Plugin;
}

export function layOutRows(
  theme: Theme,
  width: number,
  rows: LabelledRow[],
  minRowHeight = 24,
): RowLayout {
  const fonts = rows.map(({ isBold }) => new Font(theme.font, 11, isBold ? 600 : 400));
  const valueWidth = Math.max(...rows.map(({ value = '' }, i) => fonts[i].measure(value)));
  const isStacked = valueWidth > MAX_VALUE_SHARE * width;
  const right = isStacked ? GAP : Math.ceil(valueWidth) + GAP;
  const maxLabelWidth = MAX_LABEL_SHARE * (width - right) - GAP;
  const labels = rows.map(({ label, value = '' }, i) =>
    [label, isStacked ? value : ''].flatMap((text) => fonts[i].wrap(text, maxLabelWidth)),
  );
  const left = Math.ceil(Math.max(...labels.map((lines, i) => fonts[i].measure(...lines)))) + GAP;
  const heights = labels.map(({ length }) =>
    Math.max(minRowHeight, length > 1 ? LINE_HEIGHT * length + 10 : 0),
  );
  let height = 0;
  const centres = heights.map((rowHeight) => (height += rowHeight) - rowHeight / 2);
  const hasSeparators = !isStacked && labels.some(({ length }) => length > 1);
  const plugin: Plugin = {
    id: 'row-labels',
    beforeDatasetsDraw({ ctx, scales }) {
      ctx.save();
      rows.forEach(({ value }, i) => {
        const centre = scales.y.getPixelForValue(centres[i]);
        ctx.fillStyle = theme.grid;
        if (hasSeparators && i > 0) ctx.fillRect(0, Math.round(centre - heights[i] / 2), width, 1);
        Object.assign(ctx, { fillStyle: theme.ink, textAlign: 'left' });
        drawLines(ctx, fonts[i], labels[i], 1, centre - (LINE_HEIGHT * labels[i].length) / 2);
        ctx.textAlign = 'right';
        if (value && !isStacked)
          drawLines(ctx, fonts[i], [value], width - 1, centre - LINE_HEIGHT / 2);
      });
      ctx.restore();
    },
  };
  return {
    centres,
    heights,
    height: Math.ceil(height),
    left,
    right,
    plotWidth: width - left - right,
    plugin,
  };
}
