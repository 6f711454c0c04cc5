import { delimitedFormat, gzipFormat } from './delimited/index.ts';
import type { FileFormat } from './format.ts';
import { parquetFormat } from './parquet/index.ts';
import { sasDatasetFormat } from './sas/dataset.ts';
import { sasTransportFormat } from './sas/transport.ts';
import { spssFormat } from './spss/index.ts';
import { stataFormat } from './stata/index.ts';
import { workbookFormat } from './workbook/index.ts';

export const FILE_FORMATS: FileFormat[] = [
  delimitedFormat,
  gzipFormat,
  workbookFormat,
  parquetFormat,
  stataFormat,
  spssFormat,
  sasDatasetFormat,
  sasTransportFormat,
];

/** "delimited text (.csv, .tsv), ...", for the help. */
export function describeFormats(): string {
  return FILE_FORMATS.map(({ name, extensions }) => `${name} (.${extensions.join(', .')})`).join(
    ', ',
  );
}

/** The format that a file's name indicates. Any other name is taken as delimited text. */
export function findFormat(path: string): FileFormat {
  const name = path.toLowerCase();
  const format = FILE_FORMATS.find(({ extensions }) =>
    extensions.some((extension) => name.endsWith(`.${extension}`)),
  );
  return format ?? (name.endsWith('.gz') ? gzipFormat : delimitedFormat);
}
