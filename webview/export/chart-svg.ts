import { drawChart } from '../charts/frame.ts';
import type { ChartSpec } from '../charts/spec.ts';
import { html, svg } from '../dom.ts';
import { readJournalTheme, serializeSvg, toPixels } from './print-size.ts';
import { recordSvg } from './svg-recorder.ts';

/** The chart laid out for a printed width. A journal sets the caption, so the title is only metadata. */
export function exportChartSvg(spec: ChartSpec, millimetres: number): string {
  const theme = readJournalTheme();
  const width = toPixels(millimetres);
  const canvas = html('canvas');
  const drawing = recordSvg(canvas.getContext('2d')!);
  const chart = drawChart(canvas, spec, theme, width, {
    devicePixelRatio: 1,
    // Without segment options, Chart.js caches each line in a Path2D, which cannot be read back.
    datasets: { line: { segment: {} } },
  });
  const { height } = chart;
  const image = svg(
    'svg',
    { viewBox: `0 0 ${width} ${height}` },
    svg('desc', {}, spec.caption),
    svg('rect', { width, height, fill: theme.paper }),
    drawing,
  );
  const content = serializeSvg(image, spec.title, millimetres);
  chart.destroy();
  return content;
}
