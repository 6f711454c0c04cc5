import { freemem, totalmem } from 'node:os';
import { pluralize } from '../engine/data/names.ts';
import { type DatasetSource, createFileError } from './source.ts';

export const MAX_ROW_COUNT = 20_000_000;
export const MAX_COLUMN_COUNT = 5_000;
export const MAX_FILE_BYTES = 8e9;
/** A workbook's cells are all held in memory, in about 15 times its size. */
export const MAX_WORKBOOK_BYTES = 50e6;
export const MAX_WORKBOOK_XML_BYTES = 600e6;
/** Bytes that reading needs with room to spare, and that a whole analysis takes at its peak. */
const BYTES = { reading: { cell: 20, row: 0 }, analysis: { cell: 30, row: 200 } };

export type Purpose = keyof typeof BYTES;

function formatBytes(bytes: number): string {
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function checkByteCount(
  source: DatasetSource,
  bytes: number,
  limit: number,
  remedy: string,
): void {
  if (bytes <= limit) return;
  const predicate = `is ${formatBytes(bytes)}, and the limit is ${formatBytes(limit)}. ${remedy}`;
  throw createFileError(source, 'too-large', predicate);
}

export function checkColumnCount(source: DatasetSource, columns: number): void {
  if (columns <= MAX_COLUMN_COUNT) return;
  const predicate = `has ${pluralize(columns, 'column')}, and the limit is ${pluralize(MAX_COLUMN_COUNT, 'column')}. Save a copy with only those that you need.`;
  throw createFileError(source, 'too-large', predicate);
}

export function checkRowCount(source: DatasetSource, rows: number): void {
  if (rows <= MAX_ROW_COUNT) return;
  const predicate = `has more than the limit of ${pluralize(MAX_ROW_COUNT, 'row')}. Analyse a random sample of them.`;
  throw createFileError(source, 'too-large', predicate);
}

function getAvailableMemory(): number {
  // macOS counts its file cache as used, so its free memory says little.
  const free = process.platform === 'darwin' ? totalmem() : freemem();
  return Math.min(free, process.constrainedMemory() || Infinity);
}

export function checkMemory(
  source: DatasetSource,
  rows: number,
  columns: number,
  purpose: Purpose,
  availableBytes = getAvailableMemory(),
): void {
  const requiredBytes = rows * (columns * BYTES[purpose].cell + BYTES[purpose].row);
  if (requiredBytes <= availableBytes) return;
  const predicate = `needs about ${formatBytes(requiredBytes)} of memory for ${pluralize(columns, 'column')} of about ${pluralize(Math.round(rows), 'row')}, and ${formatBytes(availableBytes)} is free. Choose fewer covariates, analyse a random sample of the rows, or close other programs.`;
  throw createFileError(source, 'too-large', predicate);
}
