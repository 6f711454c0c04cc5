import { formatBarePValue, getRatioLabel } from '../effect-figures.ts';
import type { Analysis } from '../result.ts';
import { formatContrast, formatRowCount } from '../wording.ts';
import { createRatioCell } from './effect-rows.ts';
import {
  createIntervalCell,
  createNumberCell,
  type ResultTable,
  type TableDefinition,
} from './model.ts';

const TITLE = 'Every pair of arms';

function createTable({ comparisons, scale }: Analysis): ResultTable | undefined {
  if (!comparisons) return undefined;
  const { pairs, commonRows } = comparisons;
  const notes = [
    `Holm p is corrected for the ${pairs.length} comparisons, and decides whether a pair differs. Each 95% interval is for one pair alone.`,
  ];
  if (commonRows !== undefined) {
    notes.push(
      `The contrasts cover different rows, so every pair here is averaged over the ${formatRowCount(commonRows)} that all can compare.`,
    );
  }
  return {
    title: TITLE,
    rowHeader: 'Pair',
    columns: ['Effect', getRatioLabel(scale), 'p', 'Holm p'].map((title) => ({ title })),
    rows: pairs.map((pair) => ({
      label: formatContrast(pair),
      cells: [
        createIntervalCell(pair, scale),
        createRatioCell(pair.ratio),
        createNumberCell(pair.pValue, formatBarePValue),
        createNumberCell(pair.adjustedPValue, formatBarePValue),
      ],
    })),
    notes,
  };
}

export const pairsTable: TableDefinition = {
  label: TITLE,
  createTable,
  remedy: 'It needs more than two arms, and a run that includes the checks.',
};
