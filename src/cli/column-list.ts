import Papa from 'papaparse';
import { quote, normalizeText } from '../engine/data/names.ts';
import { InputError } from '../schema/errors.ts';

function splitList(list: string): string[] {
  const { data, errors } = Papa.parse<string[]>(list, { delimiter: ',' });
  if (errors.length === 0) return data.flat();
  throw new InputError(
    'bad-list',
    `The quotes in the list ${quote(list)} do not pair up. Write it as a line of CSV, such as age,"income, net".`,
  );
}

/**
 * The column names in the values of a list option. Each value is a line of CSV. Pieces that are not
 * columns of their own are joined again where they spell one, so a comma seldom needs quotes.
 */
export function parseColumnList(lists: string[], header: string[]): string[] {
  const isColumn = (name: string) => header.includes(normalizeText(name));
  const maxPieceCount = Math.max(1, ...header.map((name) => name.split(',').length));
  const names: string[] = [];
  for (const pieces of lists.map(splitList)) {
    for (let start = 0; start < pieces.length;) {
      const joined = (end: number) => pieces.slice(start, end).join(',');
      const spellsColumn = (end: number) =>
        !pieces.slice(start, end).every(isColumn) && isColumn(joined(end));
      let end = Math.min(pieces.length, start + maxPieceCount);
      while (end > start + 1 && !spellsColumn(end)) end--;
      names.push(normalizeText(joined(end)));
      start = end;
    }
  }
  return [...new Set(names.filter((name) => name !== ''))];
}
