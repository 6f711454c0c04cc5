import { join } from 'node:path';
import { prepareStudy } from '../src/engine/designs/adjusted/prepare-study.ts';
import type { ArmResponse } from '../src/engine/data/response.ts';
import type { NumericColumn } from '../src/engine/data/table.ts';
import { readDataset } from '../src/io/dataset.ts';
import { type RequestInput, requestSchema } from '../src/schema/request.ts';
import type { Problem } from './accuracy.ts';

/** The path of a public dataset. They are not part of the project: docs/benchmarks.md lists them. */
export function getPublicDataPath(name: string): string {
  const directory = process.env.CETERIS_SHARED;
  if (!directory)
    throw new Error('Set CETERIS_SHARED to the directory that holds data/ and reference/.');
  return join(directory, 'data', name);
}

async function readPublicTable(name: string) {
  return (await readDataset({ name, path: getPublicDataPath(name) }, {})).table;
}

export async function loadPublicStudy(name: string, request: RequestInput): Promise<ArmResponse> {
  return prepareStudy(await readPublicTable(name), requestSchema.parse(request)).study;
}

async function loadProblem(name: string): Promise<Problem> {
  const table = await readPublicTable(name);
  const getColumnValues = (columnName: string) =>
    (table.columns.find((column) => column.name === columnName) as NumericColumn).values;
  const covariates = table.columns
    .map((column) => column.name)
    .filter((column) => column.startsWith('x'));
  const { study } = prepareStudy(
    table,
    requestSchema.parse({ treatment: 'a', outcome: 'y', covariates }),
  );
  return { study, truth: getColumnValues('tau'), train: getColumnValues('train') };
}

function loadProblemSeries(name: string, length: number): Promise<Problem[]> {
  return Promise.all(Array.from({ length }, (_, k) => loadProblem(`${name}/${name}_${k + 1}.csv`)));
}

export const loadAcicProblems = (count = 5) => loadProblemSeries('acic', count);
export const loadIhdpProblems = (count = 10) => loadProblemSeries('ihdp', count);
