import type { ChartConfiguration, ChartDataset } from 'chart.js';
import type { Interval } from '../../src/schema/common.ts';
import type { TooltipContent } from '../components/tooltip.ts';
import type { Theme } from '../theme.ts';
import type { Units } from '../text/names.ts';

/** A point, or a bar from `x[0]` to `x[1]`. Only points with a tooltip respond to the pointer. */
export interface Point {
  x: number | [number, number];
  y: number;
  tooltip?: TooltipContent;
}

export type Config = ChartConfiguration<'line' | 'bar', Point[]> & { height: number };
export type Dataset = ChartDataset<'line' | 'bar', Point[]>;

export interface DataTable {
  header: string[];
  rows: (string | number)[][];
  /** How many leading columns hold a covariate's values, which are shown in full. */
  keyColumnCount?: number;
}

/** A chart as a pure function of the result. Drawing, the table and both exports all come from it. */
export interface ChartSpec {
  title: string;
  /** How to read it, in a sentence or two. */
  caption: string;
  /** The stem of its exported files, if the title does not identify it. */
  exportName?: string;
  table: DataTable;
  /** Lays the chart out for `width` pixels. Its height follows from its wrapped text. */
  createConfig(theme: Theme, width: number): Config;
}

export function getIntervalHeader(units: Units, quantity = 'Effect'): string[] {
  return [quantity, 'Lower 95%', 'Upper 95%'].map((title) => units.formatColumnTitle(title));
}

export function scaleInterval({ estimate, lower, upper }: Interval, { factor }: Units): Interval {
  return { estimate: factor * estimate, lower: factor * lower, upper: factor * upper };
}

export function getIntervalCells(interval: Interval, units: Units): number[] {
  const { estimate, lower, upper } = scaleInterval(interval, units);
  return [estimate, lower, upper];
}
