import { type ContrastScores, createScorer, type Scorer } from '../engine/scoring.ts';
import { sliceRows } from '../engine/data/levels.ts';
import { pluralize, quoteList, getColumns } from '../engine/data/names.ts';
import { type DatasetSource, readDataset } from '../io/dataset.ts';
import { formatCell } from '../io/field-values.ts';
import type { Cells } from '../io/formats/format.ts';
import { createChangedFileError } from '../io/input-file.ts';
import { openTable } from '../io/open-table.ts';
import { createReplayOptions } from '../io/replay.ts';
import { createDamagedResultError } from '../io/result-file.ts';
import type { Warning } from '../schema/diagnostic.ts';
import { InputError } from '../schema/errors.ts';
import { formatCount } from '../schema/format.ts';
import type { Contrast, Result } from '../schema/result.ts';
import { toCsv } from '../schema/spreadsheet.ts';

/** The root's path is empty, which a spreadsheet would read as missing. */
const ROOT_LEAF = 'root';
const CHUNK_ROW_COUNT = 4096;

interface OutputColumn {
  name: string;
  cell: (scores: ContrastScores, row: number) => string | number;
}

const EFFECT_COLUMNS: OutputColumn[] = [
  { name: 'cate', cell: ({ effects }, row) => effects.estimate[row] },
  { name: 'cate_lower', cell: ({ effects }, row) => effects.lower[row] },
  { name: 'cate_upper', cell: ({ effects }, row) => effects.upper[row] },
  { name: 'leaf', cell: ({ leaf }, row) => (leaf.length === 0 ? '' : leaf[row] || ROOT_LEAF) },
  { name: 'supported', cell: ({ supported }, row) => String(supported[row] === 1) },
];

/** The unit of `cate`, unless it is the outcome's own. */
export function describeScoredUnit({ scale }: Result): string | undefined {
  if (scale.factor === 1) return undefined;
  return `probability (1 = ${scale.factor} ${scale.unit})`;
}

/** The tree as a propensity model and as an outcome model. */
function listTreeColumns({ tree }: Contrast): OutputColumn[] {
  if (!tree) {
    throw new InputError(
      'no-tree',
      'This result holds no tree. Estimate again without --fit-only, or with --estimator bicause-tree.',
    );
  }
  const nodes = new Map(tree.nodes.map((node) => [node.path, node]));
  return [
    {
      name: 'tree_propensity',
      cell: ({ leaf }, row) => nodes.get(leaf[row])!.treated / nodes.get(leaf[row])!.n,
    },
    ...(['control', 'treated'] as const).map((arm): OutputColumn => ({
      name: `tree_outcome_${arm}`,
      cell: ({ leaf }, row) => nodes.get(leaf[row])!.outcomes?.[arm] ?? '',
    })),
  ];
}

/** Loads the model and tries it on a row of gaps, so that damage shows before any output. */
function loadScorer(result: Result): Scorer {
  try {
    const scorer = createScorer(result);
    const codes = Int32Array.of(-1);
    const columns = result.features.map(
      ({ name }) => ({ kind: 'categorical', name, levels: [] as string[], codes }) as const,
    );
    const { contrasts } = scorer.score({ rowCount: 1, columns, warnings: [] });
    if (contrasts.every(({ effects }) => Number.isFinite(effects.estimate[0]))) return scorer;
  } catch (error) {
    if (error instanceof InputError) throw error;
  }
  throw createDamagedResultError('its fitted model cannot be loaded');
}

/** The added columns keep their names, so that scripts find them; an input column in the way is renamed. */
function joinHeaders(
  inputNames: string[],
  added: string[],
  warn: (warning: Warning) => void,
): string[] {
  const findUnusedName = (name: string): string =>
    added.includes(name) || inputNames.includes(name) ? findUnusedName(`${name}_input`) : name;
  const clashing = inputNames.filter((name) => added.includes(name));
  if (clashing.length > 0) {
    warn({
      code: 'renamed-column',
      message: `The data already has ${quoteList(clashing)}, which the output calls ${quoteList(clashing.map(findUnusedName))}.`,
    });
  }
  return [
    ...inputNames.map((name) => (added.includes(name) ? findUnusedName(name) : name)),
    ...added,
  ];
}

/**
 * The dataset as CSV text, with each row's effect after its own cells. The file is read twice, since a
 * column's type comes from all its rows; only the covariates are held in memory.
 */
export async function* scoreDataset(
  result: Result,
  source: DatasetSource,
  warn: (warning: Warning) => void = () => {},
  options: { tree?: boolean; withUnit?: boolean } = {},
): AsyncIterable<string> {
  const scorer = loadScorer(result);
  const outputs = result.contrasts.flatMap((contrast, index) =>
    [...EFFECT_COLUMNS, ...(options.tree ? listTreeColumns(contrast) : [])].map(
      ({ name, cell }) => ({
        name: result.contrasts.length > 1 ? `${name}_${contrast.treated}` : name,
        cell,
        index,
      }),
    ),
  );
  const unit = options.withUnit ? describeScoredUnit(result) : undefined;
  if (unit) outputs.push({ name: 'cate_unit', cell: () => unit, index: 0 });
  const readOptions = createReplayOptions(result.features);
  const { table, sha256 } = await readDataset(source, readOptions);
  const columns = getColumns(table, readOptions.columns);
  [...table.warnings, ...columns.flatMap((column) => column.warnings ?? [])].forEach(warn);

  const { fields, batches, file } = await openTable(source, readOptions);
  let scoredCount = 0;
  let unsupportedCount = 0;
  /** The output lines for the rows `start` to `end` of a batch, which are the next of `table`. */
  const scoreRows = (cells: Cells[], start: number, end: number): string => {
    const { contrasts } = scorer.score({
      rowCount: end - start,
      columns: columns.map((column) => sliceRows(column, scoredCount, scoredCount + end - start)),
      warnings: [],
    });
    const rows = Array.from({ length: end - start }, (_, row) => {
      if (contrasts.some(({ supported }) => !supported[row])) unsupportedCount++;
      return [
        ...fields.map((field, j) => formatCell(field, cells[j][start + row])),
        ...outputs.map(({ cell, index }) => cell(contrasts[index], row)),
      ];
    });
    scoredCount += rows.length;
    return toCsv(rows);
  };
  try {
    if (file.computeHash() !== sha256) throw createChangedFileError(source);
    const [headers, addedNames] = [
      fields.map(({ header }) => header),
      outputs.map(({ name }) => name),
    ];
    let headerLine = toCsv([joinHeaders(headers, addedNames, warn)]);
    for await (const batch of batches) {
      const cells: Cells[] = [];
      for (const j of fields.keys()) cells.push(await batch.readColumn(j));
      file.checkUnchanged();
      if (scoredCount + batch.rowCount > table.rowCount) throw createChangedFileError(source);
      for (let start = 0; start < batch.rowCount; start += CHUNK_ROW_COUNT) {
        yield (
          headerLine + scoreRows(cells, start, Math.min(batch.rowCount, start + CHUNK_ROW_COUNT))
        );
        headerLine = '';
      }
    }
    if (scoredCount < table.rowCount) throw createChangedFileError(source);
  } finally {
    file.close();
  }
  if (unsupportedCount > 0) {
    warn({
      code: 'unsupported-rows',
      message: `The data cannot support an effect for ${formatCount(unsupportedCount)} of ${pluralize(scoredCount, 'row')}, marked false under "supported": they have a level, a gap or a value that the fit did not see, a cell that cannot be read, or no comparable rows in one arm.`,
    });
  }
}
