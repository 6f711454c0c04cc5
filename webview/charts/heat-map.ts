import type { Interval } from '../../src/schema/common.ts';
import type { Feature } from '../../src/schema/feature.ts';
import { appendUnit, formatEffect, formatNumber } from '../../src/schema/format.ts';
import type { Interaction } from '../../src/schema/scores.ts';
import { appendVariableLabel, formatKnotLabels, toTableCell } from '../text/features.ts';
import type { Theme } from '../theme.ts';
import { createColumnAxis, createThinnedColumnAxis, type Axis } from './axes.ts';
import { createChartConfig } from './config.ts';
import { createDots, withOpacity } from './marks.ts';
import { createCellPlugin } from './overlays.ts';
import { layOutRows, type RowLayout } from './row-layout.ts';
import type { ScoreStyle } from './score.ts';
import {
  getIntervalCells,
  getIntervalHeader,
  type ChartSpec,
  type Dataset,
  type Point,
} from './spec.ts';

const MAX_OPACITY = 0.7;
/** A cell under this share of the largest value has no sign, unless its interval excludes zero. */
const MIN_MARKED_SHARE = 0.2;
const MIN_PLOT_HEIGHT = 220;
const LABEL_HEIGHT = 17;

/** One covariate of the pair, with a label for each of its knots. */
interface Dimension {
  feature: Feature;
  labels: string[];
}

interface Cell extends Interval {
  /** The index of its knot in each dimension. */
  indices: number[];
}

function excludesZero({ lower, upper }: Interval): boolean {
  return lower > 0 || upper < 0;
}

/** Every level has its label. Numbers ascend from the bottom, and are thinned. */
function layOutVertical(theme: Theme, width: number, { feature, labels }: Dimension): RowLayout {
  const rowHeight = MIN_PLOT_HEIGHT / labels.length;
  if (feature.kind === 'categorical')
    return layOutRows(
      theme,
      width,
      labels.map((label) => ({ label })),
      Math.max(LABEL_HEIGHT, rowHeight),
    );
  const stride = Math.ceil(LABEL_HEIGHT / rowHeight);
  const rows = labels.map((label, i) => ({ label: i % stride === 0 ? label : '' })).reverse();
  const layout = layOutRows(theme, width, rows, rowHeight);
  return { ...layout, centres: layout.centres.toReversed(), heights: layout.heights.toReversed() };
}

/** Levels that do not fit under their columns are numbered, and named in a key. */
function layOutHorizontal(
  theme: Theme,
  length: number,
  { feature, labels }: Dimension,
): { axis: Axis; key?: string[] } {
  if (feature.kind === 'numeric') return { axis: createThinnedColumnAxis(theme, labels, length) };
  const axis = createColumnAxis(theme, labels, length);
  if (axis) return { axis };
  const numbers = labels.map((_, i) => String(i + 1));
  return {
    axis: createThinnedColumnAxis(theme, numbers, length),
    key: labels.map((label, i) => `${numbers[i]}: ${label}`),
  };
}

/** A pair's joint contribution, one cell per pair of knots. The sign is encoded by both colour and a symbol. */
export function createHeatMap(
  pair: Interaction,
  features: [Feature, Feature],
  { units, quantity, model = '' }: ScoreStyle,
): ChartSpec {
  const knots = [pair.x, pair.y];
  const dimensions = features.map((feature, side): Dimension => ({
    feature,
    labels: formatKnotLabels(feature, knots[side]),
  }));
  const cells = pair.x.flatMap((_, i) =>
    pair.y.map((_, k): Cell => ({
      indices: [i, k],
      estimate: pair.estimate[i][k],
      lower: pair.lower[i][k],
      upper: pair.upper[i][k],
    })),
  );
  // Rows have space for long labels, so the covariate with more levels is the vertical one.
  const levelCounts = features.map((feature) =>
    feature.kind === 'categorical' ? feature.levels.length : 0,
  );
  const [xSide, ySide] = levelCounts[0] > levelCounts[1] ? [1, 0] : [0, 1];
  // Where no cell differs from zero, the intervals set the scale, so that noise stays pale.
  const bounds = cells.some(excludesZero) ? (['estimate'] as const) : (['lower', 'upper'] as const);
  const largest =
    Math.max(...cells.flatMap((cell) => bounds.map((bound) => Math.abs(cell[bound])))) || 1;
  const isLarge = ({ estimate }: Interval): boolean =>
    Math.abs(estimate) > MIN_MARKED_SHARE * largest;
  const extreme = appendUnit(formatNumber(units.factor * largest, 2), units.scale.symbol);
  const title = pair.features.join(' × ');
  return {
    title,
    exportName: `${model} ${quantity}, by ${title}`,
    caption: `What the pair adds beyond its two score functions (an interaction); deeper colour is further from zero. A + or − gives the direction, and is bold where the 95% interval leaves out zero. ${pair.source === 'named' ? 'You named this pair.' : 'A screen found this pair.'}`,
    table: {
      keyColumnCount: 2,
      header: [...pair.features, ...getIntervalHeader(units, 'Score')],
      rows: cells.map((cell) => [
        ...features.map((feature, side) => toTableCell(feature, knots[side][cell.indices[side]])),
        ...getIntervalCells(cell, units),
      ]),
    },
    createConfig(theme, width) {
      const y = layOutVertical(theme, width, dimensions[ySide]);
      const { axis, key } = layOutHorizontal(theme, y.plotWidth, dimensions[xSide]);
      const getColour = (value: number): string =>
        withOpacity(
          value > 0 ? theme.accent : theme.second,
          (MAX_OPACITY * Math.abs(value)) / largest,
        );
      const selectPoints = (predicate: (cell: Cell) => boolean): Point[] =>
        cells.filter(predicate).map((cell) => ({
          x: cell.indices[xSide],
          y: y.centres[cell.indices[ySide]],
          tooltip: {
            title: dimensions
              .map(({ feature, labels }, side) => `${feature.name}: ${labels[cell.indices[side]]}`)
              .join(', '),
            facts: [[quantity, formatEffect(cell, units.scale)]],
          },
        }));
      const createSignMarks = (
        predicate: (cell: Cell) => boolean,
        colour: string,
        radius: number,
        borderWidth: number,
      ): Dataset[] =>
        [1, -1].map((sign) => {
          const points = selectPoints((cell) => sign * cell.estimate > 0 && predicate(cell));
          return {
            ...createDots(points, { colour, radius, shape: sign > 0 ? 'cross' : 'line' }),
            borderWidth,
          };
        });
      const radius = Math.min(
        4.5,
        0.33 * Math.min(y.plotWidth / knots[xSide].length, ...y.heights),
      );
      return createChartConfig(theme, {
        width,
        hover: 'xy',
        datasets: [
          createDots([], { colour: getColour(-largest), shape: 'rect', label: `−${extreme}` }),
          createDots([], { colour: getColour(largest), shape: 'rect', label: `+${extreme}` }),
          ...createSignMarks(excludesZero, theme.ink, radius, radius > 2 ? 2 : 1.3),
          ...createSignMarks(
            (cell) => !excludesZero(cell) && isLarge(cell),
            theme.muted,
            0.6 * radius,
            0.8,
          ),
          createDots(
            selectPoints((cell) => !excludesZero(cell) && !isLarge(cell)),
            { colour: theme.ink, radius: 0 },
          ),
        ],
        x: { ...axis, title: appendVariableLabel(pair.features[xSide], features) },
        y: { ...y, title: appendVariableLabel(pair.features[ySide], features) },
        key,
        plugins: [
          createCellPlugin(
            cells.map(({ indices, estimate }) => {
              const [column, row] = [indices[xSide], indices[ySide]];
              const [centre, halfHeight] = [y.centres[row], y.heights[row] / 2];
              return {
                x: [column - 0.5, column + 0.5],
                y: [centre + halfHeight, centre - halfHeight],
                colour: getColour(estimate),
              };
            }),
          ),
        ],
      });
    },
  };
}
