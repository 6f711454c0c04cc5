// `COL=A,B`: the syntax of the request fields that say how to read particular values of a column.
import Papa from 'papaparse';
import { InputError } from './errors.ts';

export interface Declaration {
  column: string;
  labels: string[];
}

/** The last `=` separates the two, unless it is part of a label such as `<=5`. */
const DECLARATION = /^(.*[^<>=])=(.+)$/s;

export function parseDeclaration(text: string): Declaration {
  const [, column, list = ''] = DECLARATION.exec(text) ?? [];
  const { data, errors } = Papa.parse<string[]>(list, { delimiter: ',' });
  const labels = data.flatMap((line) => line.map((label) => label.trim())).filter(Boolean);
  if (errors.length === 0 && labels.length > 0) return { column, labels };
  throw new InputError(
    'bad-declaration',
    `${JSON.stringify(text)} does not name a column and its values. Write it as income=77,99.`,
  );
}

export function formatDeclaration(column: string, labels: (string | number)[]): string {
  return `${column}=${Papa.unparse([labels.map(String)])}`;
}
