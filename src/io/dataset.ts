import { isIdentifierName } from '../engine/data/column-kind.ts';
import { locateColumns, normalizeText, quote } from '../engine/data/names.ts';
import type { Column, Table } from '../engine/data/table.ts';
import { listSelectionColumns } from '../engine/study/conditions.ts';
import { profileTable } from '../engine/study/profile.ts';
import { listRequestedColumns } from '../engine/study/roles.ts';
import { parseDeclaration } from '../schema/declaration.ts';
import { InputError } from '../schema/errors.ts';
import type { DatasetProfile } from '../schema/profile.ts';
import type { Request } from '../schema/request.ts';
import { ColumnBuilder, type ColumnOptions } from './column-builder.ts';
import { describeFile } from './conventions.ts';
import { decodeValues } from './field-values.ts';
import type { OpenOptions } from './formats/format.ts';
import { InputFile } from './input-file.ts';
import { checkMemory, checkRowCount, MAX_ROW_COUNT, type Purpose } from './limits.ts';
import { type OpenTable, openTable } from './open-table.ts';
import type { DatasetSource } from './source.ts';
import { parseTypedValue } from './typed-value.ts';
import { inferLabelledColumn } from './value-labels.ts';

export type { DatasetSource } from './source.ts';

const PREVIEW_CELL_COUNT = 100_000;
/** Columns that a request does not name are read for the detectors, up to this many cells. */
const MAX_UNREQUESTED_CELLS = 2_000_000;
/** This many columns that are named like identifiers are read whatever the row count. */
const MIN_IDENTIFIER_COLUMNS = 3;
/** The count of rows is estimated from the first lines, and may be this many times too high. */
const ESTIMATE_MARGIN = 2;
const MAX_LABEL_LENGTH = 256;

export interface ReadOptions extends OpenOptions {
  /** Absent means all. */
  columns?: string[];
  /** Columns of labels, in which no word is invalid and no code loses its zeros. */
  categorical?: string[];
  /** How to read particular columns, by name. */
  columnOptions?: [name: string, options: ColumnOptions][];
  /** Also read the other columns, as far as `MAX_UNREQUESTED_CELLS` allows. */
  includeUnrequested?: boolean;
  /** What the available memory must be enough for. */
  purpose?: Purpose;
}

function listUnrequestedColumns(input: OpenTable, requested: Set<number>): number[] {
  const { names, fields, expectedRowCount } = input;
  const others = [...names.keys()].filter((j) => !requested.has(j) && !fields[j].isBulky);
  const identifiers = others.filter((j) => isIdentifierName(names[j]));
  const maxCount = Math.max(
    MAX_UNREQUESTED_CELLS / expectedRowCount,
    Math.min(identifiers.length, MIN_IDENTIFIER_COLUMNS),
  );
  return [...new Set([...identifiers, ...others])].slice(0, maxCount);
}

function resolveColumnOptions({ names, file }: OpenTable, options: ReadOptions): ColumnOptions[] {
  const { categorical = [], columnOptions = [] } = options;
  const entries = [
    ...categorical.map((name) => [name, { isCategorical: true }] as const),
    ...columnOptions,
  ];
  const resolved = names.map((): ColumnOptions => ({}));
  locateColumns(
    names,
    entries.map(([name]) => name),
    quote(file.source.name),
  ).forEach((j, k) => Object.assign(resolved[j], entries[k][1]));
  return resolved;
}

/** Adds the variable label, and a warning if other columns have the same header. */
function annotateColumn(column: Column, index: number, { fields, names }: OpenTable): Column {
  const duplicates = names.filter(
    (name, j) => name.startsWith(column.name) && normalizeText(fields[j].header) === column.name,
  );
  if (duplicates.length > 1) {
    column.warnings?.push({
      code: 'repeated-column',
      message: `${duplicates.length} columns are named ${quote(column.name)}. That name means the first, column ${index + 1}; the next is called ${quote(duplicates[1])}.`,
    });
  }
  const label = normalizeText(fields[index].label?.slice(0, MAX_LABEL_LENGTH) ?? '');
  return label === '' || label === column.name ? column : { ...column, label };
}

async function readColumns(
  input: OpenTable,
  options: ReadOptions,
): Promise<{ table: Table; complete: boolean }> {
  const { maxCellCount = Infinity, purpose = 'reading' } = options;
  const { fields, names, warnings } = input;
  const { source } = input.file;
  const requested = new Set(
    options.columns ? locateColumns(names, options.columns, quote(source.name)) : names.keys(),
  );
  const indices = options.includeUnrequested
    ? [...requested, ...listUnrequestedColumns(input, requested)].sort((a, b) => a - b)
    : [...requested];
  const columnOptions = resolveColumnOptions(input, options);
  const maxRowCount = maxCellCount / indices.length;
  let expectedRowCount = Math.min(input.expectedRowCount, maxRowCount);
  checkRowCount(source, expectedRowCount / ESTIMATE_MARGIN);
  checkMemory(source, expectedRowCount, indices.length, purpose);

  const capacity = Math.ceil(Math.min((input.layout ? 1.1 : 1) * expectedRowCount, MAX_ROW_COUNT));
  const builders = new Map(
    indices.map((j) => [j, new ColumnBuilder(names[j], columnOptions[j], capacity)]),
  );
  let rowCount = 0;
  let complete = true;
  for await (const batch of input.batches) {
    complete = rowCount < maxRowCount;
    if (!complete) break;
    rowCount += batch.rowCount;
    if (rowCount > ESTIMATE_MARGIN * expectedRowCount)
      checkMemory(source, (expectedRowCount = rowCount), indices.length, purpose);
    for (const [j, builder] of builders) {
      try {
        builder.append(
          decodeValues(fields[j], await batch.readColumn(j)),
          batch,
          fields[j].measure,
        );
      } catch (error) {
        // A column that cannot be decoded stops only an analysis that names it.
        if (requested.has(j) || !(error instanceof InputError)) throw error;
        builders.delete(j);
      }
    }
  }
  const file = describeFile(source.name, input.layout);
  const columns = Array.from(builders, ([j, builder]) =>
    annotateColumn(inferLabelledColumn(builder, fields[j], file), j, input),
  );
  return { table: { rowCount, columns, warnings }, complete };
}

async function withTable<T>(
  source: DatasetSource,
  options: ReadOptions,
  consume: (input: OpenTable) => Promise<T> | T,
): Promise<T> {
  const input = await openTable(source, { requiredColumns: options.columns, ...options });
  try {
    const output = await consume(input);
    input.file.checkUnchanged();
    return output;
  } finally {
    input.file.close();
  }
}

export function readTable(
  source: DatasetSource,
  options: ReadOptions = {},
): Promise<{ table: Table; complete: boolean }> {
  return withTable(source, options, (input) => readColumns(input, options));
}

/** The table, with the hash of the bytes that it was read from. */
export function readDataset(
  source: DatasetSource,
  options: ReadOptions = {},
): Promise<{ table: Table; sha256: string }> {
  return withTable(source, options, async (input) => {
    const { table } = await readColumns(input, options);
    return { table, sha256: input.file.computeHash() };
  });
}

export async function hashDataset(source: DatasetSource): Promise<string> {
  const file = new InputFile(source);
  try {
    return file.computeHash();
  } finally {
    file.close();
  }
}

/** The columns that a request names, and the others for the detectors. */
export async function readRequested(
  source: DatasetSource,
  request: Request,
): Promise<{ table: Table; sha256: string }> {
  const { categorical, cluster, outcome, event, sheet = source.sheet } = request;
  const declarations = [...(request.missing ?? []), ...(request.keepLevels ?? [])];
  const columns = listRequestedColumns(request);
  if (request.where || request.by)
    columns.push(...listSelectionColumns(request, await readHeader({ ...source, sheet }, columns)));
  const { table, sha256 } = await readDataset(
    { ...source, sheet },
    {
      columns,
      categorical: [
        ...categorical,
        ...[cluster, request.unit].filter((name) => name !== undefined),
      ],
      columnOptions: [
        [outcome, { isQuantity: event === undefined }],
        // An empty entry makes the reader refuse a declaration of an unknown column.
        ...declarations.map((text): [string, ColumnOptions] => [parseDeclaration(text).column, {}]),
      ],
      includeUnrequested: true,
      purpose: 'analysis',
    },
  );
  return { table: { ...table, parseValue: parseTypedValue }, sha256 };
}

/** The names of the columns. `requiredColumns` tell a workbook's sheets apart. */
export function readHeader(source: DatasetSource, requiredColumns?: string[]): Promise<string[]> {
  return withTable(source, { requiredColumns }, ({ names }) => names);
}

function readProfile(source: DatasetSource, options: ReadOptions): Promise<DatasetProfile> {
  return withTable(source, options, async (input) => {
    const { table, complete } = await readColumns(input, options);
    return { ...profileTable(table, complete), sheets: input.sheets };
  });
}

/** A profile of the start of the file, which takes no longer for a large one. */
export function previewDataset(source: DatasetSource): Promise<DatasetProfile> {
  return readProfile(source, { maxCellCount: PREVIEW_CELL_COUNT });
}

export function profileDataset(source: DatasetSource): Promise<DatasetProfile> {
  return readProfile(source, {});
}
