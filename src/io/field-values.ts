// The two readings of a field's stored cells: their values, and their display.
import { formatLevel } from '../engine/data/levels.ts';
import type { Cell, Cells, Field } from './formats/format.ts';
import { DURATION_UNIT, formatDuration } from './measures.ts';

/** Applies the declared missing values, the measure and the labels of text, in place. */
export function decodeValues({ isMissing, measure, valueLabels }: Field, cells: Cells): Cells {
  if (cells instanceof Float64Array) {
    if (isMissing)
      for (let row = 0; row < cells.length; row++) if (isMissing(cells[row])) cells[row] = NaN;
    if (measure)
      for (let row = 0; row < cells.length; row++) cells[row] = measure.convert(cells[row]);
    return cells;
  }
  if (!isMissing && !valueLabels?.size) return cells;
  return (cells as string[]).map((text) =>
    isMissing?.(text) ? '' : (valueLabels?.get(text) ?? text),
  );
}

/** A stored cell as its source shows it: with its value label, or as a date, a duration or a percentage. */
export function formatCell({ isMissing, measure, valueLabels }: Field, cell: Cell): string {
  if (typeof cell === 'object') return String(cell);
  if (Number.isNaN(cell)) return '';
  const label = valueLabels?.get(cell);
  if (label || typeof cell === 'string' || !measure || isMissing?.(cell))
    return label || String(cell);
  const value = measure.convert(cell);
  if (!Number.isFinite(value)) return String(cell);
  if (measure.isTime) return formatLevel(value, true);
  if (measure.unit === DURATION_UNIT) return formatDuration(value);
  return measure.unit === '%' ? `${value}%` : `${measure.unit ?? ''}${value}`;
}
