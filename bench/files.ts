import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import type { ArmResponse } from '../src/engine/data/response.ts';

let temporaryDirectory: string | undefined;

/** A path in a temporary directory that is removed at process exit. */
export function getTemporaryPath(name: string): string {
  if (!temporaryDirectory) {
    const directory = (temporaryDirectory = mkdtempSync(join(tmpdir(), 'ceteris-')));
    process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  }
  return join(temporaryDirectory, name);
}

/** A study as CSV: its covariates, the treatment `a`, the outcome `y`, then any extra columns. */
export function formatStudyCsv(
  { x, arm, outcome }: ArmResponse,
  extraColumns: Record<string, ArrayLike<number>> = {},
): string {
  const formatCell = (value: number) => (Number.isNaN(value) ? '' : Number(value.toPrecision(7)));
  const fields = [
    ...x.features.map((feature) => feature.name),
    'a',
    'y',
    ...Object.keys(extraColumns),
  ];
  const numericColumns = [arm, outcome, ...Object.values(extraColumns)];
  const data = Array.from({ length: x.rowCount }, (_, row) => [
    ...x.features.map((feature, j) =>
      feature.kind === 'numeric'
        ? formatCell(x.columns[j][row])
        : feature.levels[x.columns[j][row]],
    ),
    ...numericColumns.map((column) => formatCell(column[row])),
  ]);
  return `${Papa.unparse({ fields, data }, { newline: '\n' })}\n`;
}

export function writeStudy(
  name: string,
  study: ArmResponse,
  extraColumns?: Record<string, ArrayLike<number>>,
): string {
  const path = getTemporaryPath(name);
  writeFileSync(path, formatStudyCsv(study, extraColumns));
  return path;
}
