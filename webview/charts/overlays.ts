import type { Chart, Plugin } from 'chart.js';
import type { Theme } from '../theme.ts';
import { drawLines, Font, LINE_HEIGHT } from '../text/font.ts';

/** A reference line across the plot, where `axis` has the value `at`. */
export interface Guide {
  axis: 'x' | 'y';
  at: number;
  dashed?: boolean;
}

export interface Cell {
  x: [number, number];
  y: [number, number];
  colour: string;
}

function drawClipped({ ctx, chartArea: area }: Chart, draw: () => void): void {
  ctx.save();
  ctx.beginPath();
  ctx.rect(area.left - 1, area.top - 1, area.width + 2, area.height + 2);
  ctx.clip();
  draw();
  ctx.restore();
}

/** @param layer Lines go over bars that would hide them, and under any other mark. */
export function createGuidePlugin(
  theme: Theme,
  lines: Guide[],
  layer: 'under' | 'over' = 'under',
): Plugin {
  return {
    id: 'guides',
    [layer === 'over' ? 'afterDatasetsDraw' : 'beforeDatasetsDraw']: (chart: Chart) =>
      drawClipped(chart, () => {
        const { ctx, chartArea: area, scales } = chart;
        ctx.strokeStyle = layer === 'over' ? theme.ink : theme.muted;
        ctx.lineWidth = 1;
        for (const { axis, at, dashed } of lines) {
          const pixel = Math.round(scales[axis].getPixelForValue(at) - 0.5) + 0.5;
          ctx.setLineDash(dashed ? [4, 3] : []);
          ctx.beginPath();
          ctx.moveTo(axis === 'x' ? pixel : area.left, axis === 'x' ? area.top : pixel);
          ctx.lineTo(axis === 'x' ? pixel : area.right, axis === 'x' ? area.bottom : pixel);
          ctx.stroke();
        }
      }),
  };
}

/** Coloured rectangles behind the data. */
export function createCellPlugin(items: Cell[]): Plugin {
  return {
    id: 'cells',
    beforeDatasetsDraw: (chart) =>
      drawClipped(chart, () => {
        for (const { x, y, colour } of items) {
          const [left, right] = x.map((value) =>
            Math.round(chart.scales.x.getPixelForValue(value)),
          );
          const [bottom, top] = y.map((value) =>
            Math.round(chart.scales.y.getPixelForValue(value)),
          );
          chart.ctx.fillStyle = colour;
          chart.ctx.fillRect(left, top, right - left, bottom - top);
        }
      }),
  };
}

interface Rectangle {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

function intersects(a: Rectangle, b: Rectangle): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Positions for a label around the point (x, y), nearest first. */
function* listLabelPositions(x: number, y: number, width: number): Generator<Rectangle> {
  for (let distance = 6; distance < 200; distance += 8) {
    for (const eighth of [0, 1, -1, 2, -2, 3, -3, 4]) {
      const [cos, sin] = [Math.cos((eighth * Math.PI) / 4), -Math.sin((eighth * Math.PI) / 4)];
      const left = x + distance * cos + ((Math.round(cos) - 1) * width) / 2;
      const top = y + distance * sin + ((Math.round(sin) - 1) * LINE_HEIGHT) / 2;
      yield { left, top, right: left + width, bottom: top + LINE_HEIGHT + 2 };
    }
  }
}

/** A label beside every point, clear of the other labels and points. A distant one has a leader line. */
export function createPointLabelPlugin(
  theme: Theme,
  labels: { text: string; x: number; y: number }[],
): Plugin {
  const font = new Font(theme.font);
  return {
    id: 'point-labels',
    afterDatasetsDraw({ ctx, chartArea: area, scales }) {
      const points = labels.map(({ text, x, y }) => ({
        text,
        x: scales.x.getPixelForValue(x),
        y: scales.y.getPixelForValue(y),
      }));
      const occupied = points.map(({ x, y }) => ({
        left: x - 4,
        right: x + 4,
        top: y - 4,
        bottom: y + 4,
      }));
      const isFree = (box: Rectangle): boolean =>
        box.left >= area.left &&
        box.right <= area.right &&
        box.top >= area.top &&
        box.bottom <= area.bottom &&
        !occupied.some((other) => intersects(box, other));
      ctx.save();
      Object.assign(ctx, {
        fillStyle: theme.ink,
        strokeStyle: theme.neutral,
        lineWidth: 0.75,
        textAlign: 'left',
      });
      for (const { text, x, y } of points) {
        const box = [...listLabelPositions(x, y, font.measure(text) + 4)].find(isFree);
        if (!box) continue;
        occupied.push(box);
        drawLines(ctx, font, [text], box.left + 2, box.top);
        const end = [
          Math.max(box.left, Math.min(box.right, x)),
          Math.max(box.top, Math.min(box.bottom, y)),
        ];
        if (Math.hypot(end[0] - x, end[1] - y) <= 8) continue;
        ctx.beginPath();
        ctx.moveTo(x, y);
        ctx.lineTo(end[0], end[1]);
        ctx.stroke();
      }
      ctx.restore();
    },
  };
}

/** A word just above the x axis, where it cannot overlap a tick's label. */
export function createBottomLabelPlugin(theme: Theme, text: string, at?: number): Plugin {
  const font = new Font(theme.font);
  return {
    id: 'bottom-label',
    afterDatasetsDraw({ ctx, chartArea, scales, width }) {
      if (at === undefined) return;
      const centre = Math.min(scales.x.getPixelForValue(at), width - font.measure(text) / 2 - 1);
      ctx.save();
      Object.assign(ctx, { fillStyle: theme.muted, textAlign: 'center' });
      drawLines(ctx, font, [text], centre, chartArea.bottom - LINE_HEIGHT - 2);
      ctx.restore();
    },
  };
}
