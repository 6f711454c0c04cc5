import {
  BarController,
  BarElement,
  Chart,
  Filler,
  Interaction,
  LineController,
  LineElement,
  LinearScale,
  PointElement,
  type ChartEvent,
  type InteractionItem,
  type InteractionModeFunction,
} from 'chart.js';
import { html } from '../dom.ts';
import { renderDataTable } from '../components/table.ts';
import { hideTooltip, showTooltip } from '../components/tooltip.ts';
import { readPrintTheme, readTheme, type Theme } from '../theme.ts';
import { drawLines, Font } from '../text/font.ts';
import type { ChartSpec, Config, Point } from './spec.ts';

declare module 'chart.js' {
  interface InteractionModeMap {
    nearestWithTooltip: InteractionModeFunction;
  }
}

const EXPORT_WIDTH = 720;
const EXPORT_MARGIN = 14;
const EXPORT_PIXEL_RATIO = 3;
/** The report may be printed, which needs more pixels than a screen. */
const PRINT_PIXEL_RATIO = 2.5;

Chart.register(
  BarController,
  BarElement,
  Filler,

  LineController,
  LineElement,
  LinearScale,
  PointElement,
);

function getTooltip(chart: Chart, { datasetIndex, index }: InteractionItem): Point['tooltip'] {
  return (chart.data.datasets[datasetIndex].data[index] as Point).tooltip;
}

/** The nearest mark that has a tooltip; whiskers and bands have none. */
Interaction.modes.nearestWithTooltip = (chart, { x, y }, { axis }) => {
  const [alongX, alongY] = [axis === 'y' ? 0.01 : 1, axis === 'x' ? 0.01 : 1];
  let nearest: InteractionItem[] = [];
  let minimum = Infinity;
  for (const { data, index: datasetIndex } of chart.getSortedVisibleDatasetMetas()) {
    data.forEach((element, index) => {
      const item = { element, datasetIndex, index };
      const distance = Math.hypot(alongX * (element.x - (x ?? 0)), alongY * (element.y - (y ?? 0)));
      if (distance < minimum && getTooltip(chart, item)) [nearest, minimum] = [[item], distance];
    });
  }
  return nearest;
};

function onHover({ x, y }: ChartEvent, [item]: InteractionItem[], chart: Chart): void {
  const tooltip = item && getTooltip(chart, item);
  // Chart.js handles events a frame late, when the pointer may have left.
  if (!tooltip || !chart.canvas.matches(':hover')) return hideTooltip();
  const box = chart.canvas.getBoundingClientRect();
  const top = box.top + (y ?? 0);
  showTooltip(tooltip, { left: box.left + (x ?? 0), top, bottom: top + 4 });
}

export function drawChart(
  canvas: HTMLCanvasElement,
  spec: ChartSpec,
  theme: Theme,
  width: number,
  options: Config['options'],
): Chart<'line' | 'bar', Point[]> {
  Object.assign(Chart.defaults.font, { family: theme.font, size: 11 });
  const { height, ...config } = spec.createConfig(theme, width);
  Object.assign(canvas, { width, height });
  return new Chart(canvas, { ...config, options: { ...config.options, ...options } });
}

interface FrameOptions {
  /** Defers drawing until the frame is near the viewport. */
  lazy?: boolean;
  onDraw?(width: number, height: number): void;
}

/** Holds a chart for as long as it is in the page, and lays it out again when its width changes. */
class ChartFrame extends HTMLElement {
  private chart?: Chart<'line' | 'bar', Point[]>;
  private readonly intersectionObserver = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.draw(),
    { root: document, rootMargin: '200px' },
  );
  // Drawing changes the observed height, which must not happen inside the observer's callback.
  private readonly resizeObserver = new ResizeObserver(() =>
    requestAnimationFrame(() => this.clientWidth !== this.chart?.width && this.draw()),
  );
  private readonly spec: ChartSpec;
  private readonly options: FrameOptions;

  constructor(spec: ChartSpec, options: FrameOptions) {
    super();
    this.spec = spec;
    this.options = options;
  }

  connectedCallback(): void {
    if (this.options.lazy) this.intersectionObserver.observe(this);
    else this.draw();
  }

  disconnectedCallback(): void {
    this.intersectionObserver.disconnect();
    this.resizeObserver.disconnect();
    this.chart?.destroy();
    this.chart = undefined;
    hideTooltip();
  }

  draw(): void {
    if (!this.isConnected) return;
    this.intersectionObserver.disconnect();
    if (!this.chart) this.resizeObserver.observe(this);
    const width = this.clientWidth;
    if (width === 0) return;
    const { title, caption, table } = this.spec;
    const canvas = html(
      'canvas',
      { role: 'img', 'aria-label': `${title}. ${caption}`, onpointerleave: hideTooltip },
      renderDataTable(title, table).querySelector('table') ?? undefined,
    );
    const minRatio = document.body.classList.contains('on-paper') ? PRINT_PIXEL_RATIO : 1;
    const options = { onHover, devicePixelRatio: Math.max(minRatio, devicePixelRatio) };
    const previous = this.chart;
    // The new canvas has its size before it replaces the old one, so that the page does not scroll.
    this.chart = drawChart(canvas, this.spec, readTheme(), width, options);
    this.replaceChildren(canvas);
    previous?.destroy();
    this.options.onDraw?.(width, this.chart.height);
  }
}
customElements.define('chart-frame', ChartFrame);

export function renderChartFrame(spec: ChartSpec, options: FrameOptions = {}): HTMLElement {
  return new ChartFrame(spec, options);
}

export function redrawDialogCharts(): void {
  for (const frame of document.querySelectorAll<ChartFrame>('dialog chart-frame')) frame.draw();
}

/** The chart under its title, on white and at print resolution, as base 64. */
export function toPng(spec: ChartSpec): string {
  const theme = readPrintTheme();
  const width = EXPORT_WIDTH - 2 * EXPORT_MARGIN;
  const chart = drawChart(html('canvas'), spec, theme, width, {
    devicePixelRatio: EXPORT_PIXEL_RATIO,
  });
  const font = new Font(theme.font, 14, 600);
  const title = font.wrap(spec.title, width);
  const top = EXPORT_MARGIN + 17 * title.length + 6;
  const canvas = html('canvas', {
    width: EXPORT_PIXEL_RATIO * EXPORT_WIDTH,
    height: EXPORT_PIXEL_RATIO * (top + chart.height + EXPORT_MARGIN),
  });
  const context = canvas.getContext('2d')!;
  context.fillStyle = theme.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(EXPORT_PIXEL_RATIO, EXPORT_PIXEL_RATIO);
  context.fillStyle = theme.ink;
  drawLines(context, font, title, EXPORT_MARGIN, EXPORT_MARGIN);
  context.drawImage(chart.canvas, EXPORT_MARGIN, top, width, chart.height);
  chart.destroy();
  return canvas.toDataURL('image/png').split(',')[1];
}
