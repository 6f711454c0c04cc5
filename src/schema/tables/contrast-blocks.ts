import type { Analysis, Contrast } from '../result.ts';
import { formatContrast } from '../wording.ts';
import type { ResultTable, TableRow } from './model.ts';

export type ContrastBlock = Pick<ResultTable, 'columns' | 'rows'>;

/** One table with a group of columns for each contrast that has a block. Rows are joined on section and label. */
export function joinContrasts(
  analysis: Analysis,
  createBlock: (analysis: Analysis, contrast: Contrast, index: number) => ContrastBlock | undefined,
  text: Omit<ResultTable, keyof ContrastBlock>,
): ResultTable | undefined {
  const blocks = analysis.contrasts.flatMap((contrast, index) => {
    const block = createBlock(analysis, contrast, index);
    return block
      ? { ...block, groups: analysis.contrasts.length > 1 ? [formatContrast(contrast)] : [] }
      : [];
  });
  if (blocks.length === 0) return undefined;
  const columns = blocks.flatMap((block) =>
    block.columns.map((column) => ({
      ...column,
      groups: [...block.groups, ...(column.groups ?? [])],
    })),
  );
  const rows = new Map<string, TableRow>();
  let offset = 0;
  for (const block of blocks) {
    for (const { section, label, cells } of block.rows) {
      const key = JSON.stringify([section, label]);
      if (!rows.has(key)) rows.set(key, { section, label, cells: columns.map(() => undefined) });
      rows.get(key)!.cells.splice(offset, cells.length, ...cells);
    }
    offset += block.columns.length;
  }
  return { ...text, columns, rows: [...rows.values()] };
}

/** The analysis with one contrast alone, for a view that shows one at a time. */
export function selectContrast<Target extends Analysis>(analysis: Target, index: number): Target {
  const { arms, contrasts } = analysis;
  return { ...analysis, arms: [arms[0], arms[index + 1]], contrasts: [contrasts[index]] };
}
