import { beforeAll, expect, test } from 'vitest';
import { describeMethods } from '../../src/engine/methods/paragraph.ts';
import { readResult } from '../../src/io/result-file.ts';
import { formatBibtex } from '../../src/schema/methods/bibtex.ts';
import type { Result } from '../../src/schema/result.ts';
import { TABLE_FORMATS } from '../../src/schema/tables/formats/registry.ts';
import { mergeTables } from '../../src/schema/tables/side-by-side.ts';
import { createTableOfNames, SPECIAL_NAMES } from '../tables/examples.ts';
import { findSeriousViolations } from './axe.ts';
import { type MockEditor, TABS } from './editor.ts';
import { pollUntil, useBrowser } from './fixture.ts';

const { openPanel, newPage } = useBrowser();
let result: Result;
beforeAll(async () => {
  result = await readResult('test/fixtures/v2/auto.ceteris.json');
});

async function copyAs({ page }: MockEditor, format: string): Promise<string> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(`navigator.clipboard.writeText('')`);
  await page
    .getByRole('button', { name: /^Copy / })
    .last()
    .click();
  await page.getByRole('button', { name: format }).click();
  const readText = () => page.evaluate<string>('navigator.clipboard.readText()');
  await pollUntil(readText).not.toBe('');
  return readText();
}

test('a copied table pastes into a rich-text editor as a table of the same text', async () => {
  // The second table lacks rows, so the merged one has empty cells.
  const tables = [SPECIAL_NAMES, SPECIAL_NAMES.slice(0, 3)].map(createTableOfNames);
  const table = mergeTables(tables, ['a', 'b'], 'Names');
  const editor = await openPanel({ page: 'tables' });
  await editor.send({ type: 'tables', names: ['a', 'b'], tables: [table], omissions: ['None.'] });
  expect(await editor.page.getByRole('rowheader').allTextContents()).toEqual(SPECIAL_NAMES);
  expect(await findSeriousViolations(editor.page)).toEqual([]);
  expect(await copyAs(editor, 'CSV')).toBe(TABLE_FORMATS.csv.formatTable(table));
  expect(await copyAs(editor, 'LaTeX')).toBe(TABLE_FORMATS.latex.formatTable(table));

  await copyAs(editor, 'Word (HTML)');
  const document = await newPage();
  await document.setContent('<div contenteditable></div>');
  await document.locator('div').press('ControlOrMeta+v');
  const labels = document.locator('tbody td:first-child');
  await pollUntil(() => labels.allTextContents()).toEqual(SPECIAL_NAMES);
  expect(await labels.last().getAttribute('style')).toContain('border-bottom');
  await document.close();
});

test('the panel asks for the methods, shows them, and copies their BibTeX', async () => {
  const editor = await openPanel();
  await editor.show(result);
  await editor.page.getByRole('button', { name: 'More actions' }).click();
  await editor.page.getByRole('button', { name: 'Methods and references' }).click();
  await pollUntil(() => editor.posted.at(-1)).toEqual({ type: 'action', action: 'methods' });
  const methods = describeMethods(result);
  await editor.send({ type: 'methods', methods });
  expect(await editor.page.locator('dialog .methods').textContent()).toBe(methods.paragraph);
  expect(await copyAs(editor, 'BibTeX')).toBe(formatBibtex(methods.references));
});

/** Runs in a page. Lists each image's size and shapes, and the texts that cross its edge. */
const MEASURE_IMAGES = `(sources) => sources.map((source) => {
  const parsed = new DOMParser().parseFromString(source, 'image/svg+xml').documentElement;
  const image = document.body.appendChild(parsed);
  const frame = image.getBoundingClientRect();
  const texts = [...image.querySelectorAll('text')];
  const isCut = (box) => Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom) > 1;
  return {
    millimetres: Math.round((frame.width * 25.4) / 96),
    hasShapes: image.querySelectorAll(':not(clipPath) > path, g > rect').length > 0,
    hasText: texts.length > 0,
    cutTexts: texts.filter((text) => isCut(text.getBoundingClientRect())).map((text) => text.textContent),
  };
})`;

test('every chart exports as a vector image of a column’s width, with whole text', async () => {
  const editor = await openPanel({ theme: 'dark' });
  const renamed = JSON.stringify(result).replaceAll(`"${result.request.outcome}"`, '"<R&D> 5%"');
  await editor.show(JSON.parse(renamed));
  let chartCount = 0;
  for (const tab of TABS) {
    await editor.openTab(tab);
    const scope = tab === 'Score functions' ? editor.page.getByRole('dialog') : editor.page;
    if (scope !== editor.page) await editor.page.locator('.score-card').first().click();
    for (const button of await scope.getByRole('button', { name: /as SVG$/ }).all()) {
      await button.click();
      await editor.page.getByRole('button', { name: 'One column' }).click();
      chartCount++;
    }
    await editor.page.keyboard.press('Escape');
  }
  const listFiles = () => editor.posted.filter((message) => message.type === 'export');
  expect(chartCount).toBeGreaterThan(7);
  await pollUntil(() => listFiles().length).toBe(chartCount);
  const sources = listFiles().map(({ content }) => content);
  expect(sources[0]).toContain('>Effect on &lt;R&amp;D&gt; 5%</text>');
  expect(sources.join('')).not.toMatch(/<image|NaN|var\(/);

  const viewer = await newPage();
  expect(await viewer.evaluate(`(${MEASURE_IMAGES})(${JSON.stringify(sources)})`)).toEqual(
    sources.map(() => ({ millimetres: 85, hasShapes: true, hasText: true, cutTexts: [] })),
  );
  await viewer.close();
});
