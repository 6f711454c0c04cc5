import { crc32 } from 'node:zlib';
import type { ColumnChunk, ColumnData, FileMetaData } from 'hyparquet';
import { checkColumnCount, checkRowCount } from '../../limits.ts';
import {
  assertFormat,
  type Batch,
  type ByteSource,
  type Cells,
  type FileFormat,
  type OpenOptions,
  type TableReader,
} from '../format.ts';
import { rethrowAsFormatError } from '../library-error.ts';
import { listDurationTicks } from './arrow-schema.ts';
import { createField, type ParquetField } from './types.ts';

/** The mean length of a value, above which a column holds documents rather than measurements. */
const MAX_SCALAR_BYTES = 100;

/** The library decodes pages without testing the checksums that a writer may add. */
async function verifyChecksums(file: ByteSource, { meta_data: chunk }: ColumnChunk): Promise<void> {
  const { parquetHeader } = await import('hyparquet/src/column.js');
  const start = Number(chunk!.dictionary_page_offset || chunk!.data_page_offset);
  const bytes = file.read(start, Number(chunk!.total_compressed_size));
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  while (reader.offset < bytes.length - 1) {
    const { crc, compressed_page_size: length } = parquetHeader(reader);
    if (crc === undefined) return;
    const page = bytes.subarray(reader.offset, (reader.offset += length));
    assertFormat(length >= 0 && crc32(page) === crc >>> 0, 'a page fails its checksum');
  }
}

function toCells(
  field: ParquetField,
  chunks: ColumnData[],
  rowStart: number,
  rowCount: number,
): Cells {
  const decodedCount = chunks.reduce((sum, { columnData }) => sum + columnData.length, 0);
  assertFormat(decodedCount >= rowCount, 'a column is shorter than its row group');
  const cells = field.isNumeric ? new Float64Array(rowCount) : Array.from({ length: rowCount });
  const missing = field.isNumeric ? NaN : '';
  for (const chunk of chunks) {
    const offset = chunk.rowStart - rowStart;
    const length = Math.min(chunk.columnData.length, rowCount - offset);
    for (let k = Math.max(0, -offset); k < length; k++) {
      const value: unknown = chunk.columnData[k];
      cells[offset + k] = value === null || value === undefined ? missing : field.toCell(value);
    }
  }
  return cells as Cells;
}

function sumUncompressedBytes(metadata: FileMetaData): Map<string | undefined, number> {
  const byteCounts = new Map<string | undefined, number>();
  for (const { meta_data: chunk } of metadata.row_groups.flatMap(({ columns }) => columns)) {
    const name = chunk?.path_in_schema[0];
    byteCounts.set(name, (byteCounts.get(name) ?? 0) + Number(chunk?.total_uncompressed_size));
  }
  return byteCounts;
}

function findDurationTicks(metadata: FileMetaData): (number | undefined)[] {
  const schema = metadata.key_value_metadata?.find(({ key }) => key === 'ARROW:schema')?.value;
  return schema ? listDurationTicks(schema) : [];
}

async function openParquet(file: ByteSource, options: OpenOptions): Promise<TableReader> {
  const [parquet, { compressors }] = await Promise.all([
    import('hyparquet'),
    import('hyparquet-compressors'),
  ]);
  const buffer = {
    byteLength: file.size,
    slice: (start: number, end = file.size) => file.read(start, end - start).buffer as ArrayBuffer,
  };
  const metadata = await parquet.parquetMetadataAsync(buffer);
  const expectedRowCount = Number(metadata.num_rows);
  const groupSizes = metadata.row_groups.map((group) => Number(group.num_rows));
  assertFormat(
    groupSizes.every((size) => size >= 0) &&
      groupSizes.reduce((sum, size) => sum + size, 0) === expectedRowCount,
    'its row groups do not add up to its rows',
  );
  checkRowCount(file.source, expectedRowCount);
  const { children } = parquet.parquetSchema(metadata);
  checkColumnCount(file.source, children.length);
  const durationTicks = findDurationTicks(metadata);
  const byteCounts = sumUncompressedBytes(metadata);
  const fields = children.map(({ element }, j) => ({
    ...createField(element, durationTicks[j]),
    isBulky:
      element.type === undefined ||
      byteCounts.get(element.name)! > MAX_SCALAR_BYTES * (expectedRowCount + 10),
  }));
  const maxRowCount = Math.ceil((options.maxCellCount ?? Infinity) / fields.length);

  async function readColumn(groupIndex: number, rowStart: number, rowCount: number, j: number) {
    const { header } = fields[j];
    for (const chunk of metadata.row_groups[groupIndex].columns)
      if (chunk.meta_data?.path_in_schema[0] === header) await verifyChecksums(file, chunk);
    const chunks: ColumnData[] = [];
    await parquet.parquetRead({
      file: buffer,
      metadata,
      compressors,
      columns: [header],
      rowStart,
      rowEnd: rowStart + rowCount,
      utf8: children[j].children.length > 0,
      onChunk: (chunk) => void chunks.push(chunk),
    });
    return toCells(fields[j], chunks, rowStart, rowCount);
  }

  function* listBatches(): Generator<Batch> {
    let nextRow = 0;
    for (const [groupIndex, groupSize] of groupSizes.entries()) {
      const rowStart = nextRow;
      nextRow += groupSize;
      const createBatch = (start: number, rowCount: number): Batch => ({
        rowCount,
        getRowNumber: (row) => start + row + 1,
        readColumn: (j) => readColumn(groupIndex, start, rowCount, j).catch(rethrowAsFormatError),
      });
      // A preview stops after the first batch, and so decodes only the first pages of a long group.
      const firstCount = Math.min(groupSize, maxRowCount);
      if (firstCount > 0) yield createBatch(rowStart, firstCount);
      if (firstCount < groupSize) yield createBatch(rowStart + firstCount, groupSize - firstCount);
    }
  }
  return { fields, expectedRowCount, batches: listBatches(), warnings: [] };
}

export const parquetFormat: FileFormat = {
  name: 'Parquet',
  extensions: ['parquet', 'pq'],
  open: (file, options) => openParquet(file, options).catch(rethrowAsFormatError),
};
