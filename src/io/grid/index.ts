// Finds the table in rows of cells that declare no header and no types: delimited text and worksheets.
import type { Warning } from '../../schema/diagnostic.ts';
import type { Batch, Cell, OpenOptions, TableReader } from '../formats/format.ts';
import { checkColumnCount } from '../limits.ts';
import type { DatasetSource } from '../source.ts';
import { findHeader } from './header.ts';
import { filterDataRows, type RowBatch } from './rows.ts';

export const SAMPLE_ROW_COUNT = 200;

export interface Grid {
  batches: AsyncIterable<Cell[][]> | Iterable<Cell[][]>;
  expectedRowCount: number;
  /** Delimited text only. */
  separator?: string;
  /** The rows may begin with a label that the header does not name, as R writes them. */
  mayHaveRowLabels?: boolean;
}

async function* toColumnBatches(batches: AsyncIterable<RowBatch>): AsyncGenerator<Batch> {
  for await (const { rows, rowNumbers } of batches) {
    yield {
      rowCount: rows.length,
      getRowNumber: (row) => rowNumbers[row],
      readColumn: (index) => rows.map((cells) => cells[index]),
    };
  }
}

export async function openGrid(
  source: DatasetSource,
  { batches, expectedRowCount, separator, mayHaveRowLabels = false }: Grid,
  { keepsAllRecords = false, requiredColumns }: OpenOptions,
): Promise<TableReader> {
  const remaining = (async function* () {
    yield* batches;
  })();
  let firstRows: Cell[][] = [];
  while (firstRows.length < SAMPLE_ROW_COUNT) {
    const next = await remaining.next();
    if (next.done) break;
    firstRows = firstRows.concat(next.value);
  }
  const sample = firstRows.slice(0, SAMPLE_ROW_COUNT);
  const widths = sample.map((row) => row.findLastIndex((cell) => cell !== '') + 1);
  checkColumnCount(source, Math.max(0, ...widths));
  const header = findHeader(
    source,
    sample,
    mayHaveRowLabels,
    keepsAllRecords ? requiredColumns : [],
  );
  const allRows = (async function* () {
    yield firstRows.splice(0);
    yield* remaining;
  })();
  const warnings: Warning[] = [];
  const context = { source, header, separator, keepsAllRecords, warnings };
  return {
    fields: header.cells.map((cell) => ({ header: cell })),
    expectedRowCount,
    batches: toColumnBatches(filterDataRows(allRows, context)),
    warnings,
    layout: {
      separator,
      headerRowNumber: header.index + 1,
      sample: sample.slice(header.index + 1),
    },
  };
}
