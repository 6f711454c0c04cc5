import type { ResultTable } from '../../src/schema/tables/model.ts';

/** Names that mean something in one format or another. */
export const SPECIAL_NAMES = [
  '50% of R&D_spend #1',
  '=SUM(A1:A2)',
  '@mention, "quoted"',
  '-2+3',
  '<b>bold</b> &amp; <!-- x',
  'a | b \\| c \\',
  '**strong** _em_ `code` ~~del~~',
  '[link](page.md) ![image](a.png)',
  '$x^2$ {a} ~ \\textbf{b}',
  '[3pt] after a row',
  '* after a row',
  '1. numbered',
  '# heading',
  "a--b ''c'' !` ,,",
  'Größe é ñ Łódź ą þ «x» Việt',
  'β ≤ 5 µg ± 1 °C €',
  'возраст 年齢 🙂',
];

export function createTableOfNames(names: string[]): ResultTable {
  return {
    title: names.join(' ').slice(0, 60),
    rowHeader: names[0],
    columns: [{ title: names[0], groups: [names[0]], isText: true }, { title: 'Effect' }],
    rows: names.map((name) => ({
      label: name,
      cells: [name, { text: '−1.2 (−2.3 to 0.5)', value: -1.234, lower: -2.345, upper: 0.456 }],
    })),
    notes: names,
  };
}
