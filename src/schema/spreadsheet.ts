/** A cell that a spreadsheet would run, unless it is a signed number or a lone sign. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;
const SIGNED_NUMBER = /^[+-]\p{Sc}?[\d.,':]*(e[+-]?\d+)?[%\p{Sc}]?$/iu;
/** Control codes other than tabs and line breaks, which a terminal would act on. */
const CONTROL_CODES = /[^\P{Cc}\t\n\r]/gu;
const ORDINARY = /^(-?\d[\d.]*|\w[\w. -]*|)$/;

function toCell(value: string | number): string {
  if (typeof value === 'number') return Number.isFinite(value) ? String(value) : '';
  if (ORDINARY.test(value)) return value;
  const printable = value.replace(CONTROL_CODES, '\uFFFD');
  const isFormula = FORMULA.test(printable) && !SIGNED_NUMBER.test(printable.replace(/\s/g, ''));
  const inert = isFormula ? `'${printable}` : printable;
  return /[",;\t\n\r]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Comma-separated lines, each ending in a line feed, in which no cell is a live formula. */
export function toCsv(rows: (string | number)[][]): string {
  return rows.map((row) => `${row.map(toCell).join(',')}\n`).join('');
}
