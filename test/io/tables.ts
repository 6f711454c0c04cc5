import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import { afterAll } from 'vitest';
import { formatLevel } from '../../src/engine/data/levels.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { readTable } from '../../src/io/dataset.ts';
import { runEstimate } from '../../src/jobs/estimate.ts';
import { scoreDataset } from '../../src/jobs/score.ts';
import { requestSchema } from '../../src/schema/request.ts';

export const temporaryDirectory = mkdtempSync(join(tmpdir(), 'ceteris io é'));
afterAll(() => rmSync(temporaryDirectory, { recursive: true }));

export function writeSource(content, name = 'data.csv') {
  writeFileSync(join(temporaryDirectory, name), content);
  return { name, path: join(temporaryDirectory, name) };
}

let fileCount = 0;

/** A source as it is, or text or bytes as a file. */
function toSource(content) {
  if (content.name) return content;
  // Each has a file of its own, since analyses may run concurrently.
  return { ...writeSource(content, `table-${fileCount++}.csv`), name: 'data.csv' };
}

function listCells(column) {
  if (column.kind === 'categorical') return [...column.codes].map((k) => column.levels[k] ?? null);
  return [...column.values].map((v) =>
    Number.isNaN(v) ? null : column.time ? formatLevel(v, true) : v,
  );
}

/** Each column's cells by name, with null for missing, and all that the reader remarked on. */
export async function readCells(content, options) {
  const { table } = await readTable(toSource(content), options);
  return {
    cells: Object.fromEntries(table.columns.map((column) => [column.name, listCells(column)])),
    warnings: [...table.warnings, ...table.columns.flatMap((column) => column.warnings)],
    faults: table.columns.flatMap((column) => column.fault ?? []),
  };
}

export function toText(rows, separator = ',') {
  const quoted = (cell) => (String(cell).includes(separator) ? `"${cell}"` : cell);
  return rows.map((row) => `${row.map(quoted).join(separator)}\n`).join('');
}

/** A header and rows in which age confounds an effect of `drug` that grows with it. */
export function generateStudyRows(count = 200, seed = 1) {
  const random = new Random(seed);
  const rows = Array.from({ length: count }, () => {
    const [age, city] = [20 + random.integer(240) / 4, random.integer(3)];
    const drug = Number(random.uniform() < 0.1 + age / 120);
    const score = age / 10 + city + (drug * age) / 25 + random.normal();
    return [age, ['Zürich', 'São Paulo', 'Leeds'][city], drug, Number(score.toFixed(2))];
  });
  return [['age', 'city', 'drug', 'score'], ...rows];
}

/** The study with one column's cells replaced by `change(cell, row)`. */
export function mapColumn(name, change, [header, ...rows] = generateStudyRows()) {
  const j = header.indexOf(name);
  return [header, ...rows.map((cells, row) => cells.with(j, change(cells[j], row)))];
}

/** The quickest analysis of a study, unless `options` ask for another. */
export function estimateStudy(content, options) {
  const request = requestSchema.parse({
    treatment: 'drug',
    outcome: 'score',
    covariates: ['age', 'city'],
    estimator: 'bicause-tree',
    fitOnly: true,
    ...options,
  });
  const source = toSource(Array.isArray(content) ? toText(content) : content);
  return runEstimate(source, request, { threads: 1 });
}

export const FIXTURE_DIRECTORY = join(import.meta.dirname, '../fixtures/formats');

export function getFixture(name) {
  return { name, path: join(FIXTURE_DIRECTORY, name) };
}

/** The output of `predict`, parsed, with its warnings. */
export async function predictCells(result, content) {
  const warnings = [];
  const chunks = scoreDataset(result, toSource(content), (warning) => warnings.push(warning));
  const output = (await Array.fromAsync(chunks)).join('');
  const [header, ...rows] = Papa.parse(output.trimEnd(), { delimiter: ',' }).data;
  const getColumn = (name) => rows.map((row) => row[header.indexOf(name)]);
  return { header, getColumn, warnings };
}
