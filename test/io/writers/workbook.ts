import { zipSync } from 'fflate';

const RELATIONSHIP_TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

function escapeXml(text) {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A workbook of `sheets`: `{ name, rows, state, type, extraRows, merges }`. A cell is a number, text,
 * null, `{ value, format }`, or `{ xml, type, format }` for the content of its element.
 */
export function writeWorkbook(sheets, workbookXml = '') {
  const formats = ['General'];
  const writeCell = (cell) => {
    if (cell === null) return '<c/>';
    if (typeof cell === 'string') return `<c t="inlineStr"><is><t>${escapeXml(cell)}</t></is></c>`;
    const { value = cell, format = 'General', type = 'n', xml = `<v>${value}</v>` } = cell;
    if (!formats.includes(format)) formats.push(format);
    return `<c t="${type}" s="${formats.indexOf(format)}">${xml}</c>`;
  };
  const writeSheet = ({ rows = [], extraRows = '', merges = [] }) =>
    `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(writeCell).join('')}</row>`).join('')}${extraRows}</sheetData><mergeCells>${merges.map((range) => `<mergeCell ref="${String(range)}"/>`).join('')}</mergeCells></worksheet>`;
  const joinMapped = (items, write) => items.map(write).join('');
  const parts = {
    ...Object.fromEntries(sheets.map((sheet, k) => [`xl/sheet${k}.xml`, writeSheet(sheet)])),
    'xl/workbook.xml': `<workbook>${workbookXml}<sheets>${joinMapped(sheets, ({ name = 'Data', state = 'visible' }, k) => `<sheet name="${escapeXml(name)}" state="${state}" r:id="r${k}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${joinMapped(sheets, ({ type = 'worksheet' }, k) => `<Relationship Id="r${k}" Type="${RELATIONSHIP_TYPES}/${type}" Target="sheet${k}.xml"/>`)}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${joinMapped(formats, (format, k) => `<numFmt numFmtId="${164 + k}" formatCode="${escapeXml(String(format))}"/>`)}</numFmts><cellXfs>${joinMapped(formats, (format, k) => `<xf numFmtId="${typeof format === 'number' ? format : 164 + k}"/>`)}</cellXfs></styleSheet>`,
  };
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, Buffer.from(xml)])),
  );
}
