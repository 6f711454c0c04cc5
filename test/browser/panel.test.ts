import Papa from 'papaparse';
import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';
import { findSeriousViolations } from './axe.ts';
import { TABS } from './editor.ts';
import { captureExport, pollUntil, useBrowser } from './fixture.ts';
import { enlargeResult } from './large-result.ts';
import { runCli, fitClinicStudy, type FittedStudy } from './studies.ts';

const { openPanel } = useBrowser();
let study: FittedStudy;
beforeAll(() => {
  study = fitClinicStudy();
});

async function openPanelAtTab(tab: string, options?: Parameters<typeof openPanel>[0]) {
  const editor = await openPanel(options);
  await editor.show(study.result);
  await editor.openTab(tab);
  return editor;
}

test.each(['light', 'dark', 'high-contrast'] as const)(
  'no tab has a serious axe finding in the %s theme',
  async (theme) => {
    const editor = await openPanelAtTab('Summary', { theme });
    for (const tab of TABS) {
      await editor.openTab(tab);
      if (tab === 'Partition') await editor.page.getByRole('treeitem').first().click();
      if (tab === 'Decide')
        await editor.page.getByRole('radio', { name: 'Lower is better' }).check();
      expect(await findSeriousViolations(editor.page), tab).toEqual([]);
    }
  },
);

test('a change of theme redraws the canvases', async () => {
  const editor = await openPanelAtTab('Summary');
  const readPixels = () => editor.page.evaluate(`document.querySelector('canvas').toDataURL()`);
  const light = await readPixels();
  await editor.setTheme('dark');
  await pollUntil(readPixels).not.toBe(light);
});

describe('by keyboard', () => {
  test('arrow keys change the tab, and Enter enlarges a score function', async () => {
    const { page } = await openPanelAtTab('Summary');
    await page.keyboard.press('ArrowRight');
    const card = page.getByRole('button', { name: /^Enlarge/ }).first();
    await card.press('Enter');
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /^Table of/ })
      .press('Enter');
    const [term] = study.result.contrasts[0].scores!.moderating.terms;
    expect(await page.locator('dialog .table tbody tr').count()).toBe(
      term.x.length + Number('missing' in term),
    );
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await card.and(page.locator(':focus')).count()).toBe(1);
  });

  test('the tree is walked, pinned and collapsed', async () => {
    const { page } = await openPanelAtTab('Partition', { width: 420 });
    const { nodes } = study.result.contrasts[0].tree!;
    const items = page.getByRole('treeitem');
    await page.getByRole('button', { name: 'Export the tree as SVG' }).press('Tab');
    await page.keyboard.press('ArrowDown');
    expect(await page.getByRole('tooltip').innerText()).toContain(nodes[1].rule);
    await page.keyboard.press('Enter');
    expect(await page.getByRole('region', { name: 'Pinned node' }).innerText()).toContain(
      'Balance in this node',
    );
    await page.keyboard.press('Home');
    await page.keyboard.press('ArrowLeft');
    expect(await items.count()).toBe(1);
    await page.keyboard.press('ArrowRight');
    expect(await items.count()).toBe(nodes.length);
  });
});

test('in a narrow panel the whole width of the tree is in view, with its violations labelled', async () => {
  const { page } = await openPanelAtTab('Partition', { width: 420 });
  const { nodes } = study.result.contrasts[0].tree!;
  const violations = nodes.filter(({ excluded }) => excluded).length;
  expect(violations).toBeGreaterThan(0);
  expect(await page.getByRole('treeitem').filter({ hasText: 'Not comparable' }).count()).toBe(
    violations,
  );
  expect(
    await page.locator('.viewport').evaluate((view) => view.scrollWidth - view.clientWidth),
  ).toBe(0);
});

test('the table of leaves sorts both ways', async () => {
  const { page } = await openPanelAtTab('Partition');
  const leaves = study.result.contrasts[0].tree!.nodes.filter(
    ({ feature }) => feature === undefined,
  );
  const ascending = leaves.map(({ n }) => n).sort((a, b) => a - b);
  const readRowCounts = async () =>
    (await page.locator('.leaves td:nth-child(2)').allInnerTexts()).map((text) =>
      Number(text.replaceAll(',', '')),
    );
  await page.getByRole('button', { name: 'Rows', exact: true }).click();
  expect(await readRowCounts()).toEqual(ascending);
  await page.getByRole('button', { name: /^Rows/ }).click();
  expect(await readRowCounts()).toEqual(ascending.toReversed());
});

test('hovering a score function reads off its value', async () => {
  const { page } = await openPanelAtTab('Score functions');
  await page.locator('.score-card canvas').first().hover();
  const [term] = study.result.contrasts[0].scores!.moderating.terms;
  expect(await page.getByRole('tooltip').innerText()).toMatch(
    new RegExp(`^${term.feature}: .*\\d+ to `, 's'),
  );
});

test('a chart exports as PNG and CSV, and the tree as SVG that needs no style sheet', async () => {
  const editor = await openPanelAtTab('Summary', { theme: 'dark' });
  const png = await captureExport(editor, /as PNG$/);
  expect(png.name).toBe('clinic-new-drug-sbp-change-estimates-of-the-average-effect.png');
  expect(png.bytes.toString('latin1', 1, 4)).toBe('PNG');
  expect(png.bytes.readUInt32BE(16)).toBe(2160);

  const csv = await captureExport(editor, /as CSV$/);
  const { estimate, lower, upper } = study.result.contrasts[0].effect!;
  expect(csv.bytes.toString().split('\n')[1]).toContain(`,${estimate},${lower},${upper}`);

  await editor.openTab('Partition');
  const svg = (
    await captureExport(editor, 'Export the tree as SVG', 'As on screen')
  ).bytes.toString();
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
  expect(svg).toContain('fill="#ffffff"');
  expect(svg).toContain('Not comparable');
  expect(svg).not.toContain('var(');
});

test('what-if gives the numbers of predict, and its waterfall adds up to them', async () => {
  const profile = {
    age: 71,
    sex: 'female',
    region: 'South',
    bmi: '',
    smoking: 'former',
    exercise_hours: 2.5,
    diabetes: 'yes',
    kidney_disease: 'no',
    baseline_sbp: 163,
  };
  const editor = await openPanelAtTab('Decide');
  for (const [name, value] of Object.entries(profile)) {
    const control = editor.page.getByLabel(name, { exact: true });
    await (value && typeof value === 'string'
      ? control.selectOption(value)
      : control.fill(String(value)));
  }
  const csv = await captureExport(editor, 'Export From the average to this profile as CSV');
  const steps = Papa.parse<[string, number]>(csv.bytes.toString().trim(), { dynamicTyping: true })
    .data.slice(1)
    .map(([, value]) => value);
  const [estimate, lower, upper] = steps.splice(-3);

  const path = getTemporaryPath('profile.csv');
  writeFileSync(path, Papa.unparse([profile]));
  const [predicted] = Papa.parse<Record<string, string>>(
    runCli('predict', study.resultPath, path),
    { header: true },
  ).data;
  expect(estimate).toBeCloseTo(Number(predicted.cate), 3);
  expect(lower).toBeCloseTo(Number(predicted.cate_lower), 3);
  expect(upper).toBeCloseTo(Number(predicted.cate_upper), 3);
  expect(steps.reduce((sum, value) => sum + value)).toBeCloseTo(estimate, 9);
  const leaf = study.result.contrasts[0].tree!.nodes.find((node) => node.path === predicted.leaf)!;
  expect(await editor.page.getByText(/^It falls in the leaf/).innerText()).toContain(leaf.rule);
});

test('whom to treat follows the direction and the cost, which are restored with the tab', async () => {
  const editor = await openPanelAtTab('Decide');
  const readAdvice = () => editor.page.locator('.recommendation').innerText();
  expect(await readAdvice()).toMatch(/If higher is better.*If lower is better/s);
  await editor.page.getByRole('radio', { name: 'Lower is better' }).check();
  expect(await readAdvice()).not.toMatch(/treat nobody\./i);
  await editor.page.getByRole('spinbutton', { name: /^Cost/ }).fill('100');
  expect(await readAdvice()).toMatch(/treat nobody\./i);

  await editor.load();
  await editor.show(study.result);
  expect(await readAdvice()).toMatch(
    /^[^]*If lower is better, at a cost of 100:\s+.*treat nobody/i,
  );
});

test('a run fills in stage by stage, and can be cancelled and rerun', async () => {
  const editor = await openPanel();
  const { page } = editor;
  const { treated, control, naive, tree } = study.result.contrasts[0];
  const early = {
    ...study.result,
    model: undefined,
    contrasts: [{ treated, control, naive, tree }],
  };
  await editor.show(early, { kind: 'running', progress: { stage: 'Fitting', fraction: 0.25 } });
  expect(await page.getByRole('progressbar').getAttribute('value')).toBe('0.25');
  for (const tab of ['Decide', 'Checks', 'Score functions']) {
    await editor.openTab(tab);
    expect(await page.getByRole('main').innerText()).toContain('will appear here');
  }
  await page.getByRole('button', { name: 'Cancel' }).click();
  await editor.send({ type: 'status', title: '', status: { kind: 'cancelled' } });
  expect(await page.locator('.banner').innerText()).toContain('cancelled');
  expect(await page.getByRole('main').innerText()).not.toContain('will appear here');
  await page.getByRole('button', { name: 'Rerun' }).click();
  await pollUntil(() => editor.posted).toEqual([
    { type: 'ready' },
    { type: 'action', action: 'cancel' },
    { type: 'action', action: 'rerun' },
  ]);

  await editor.show(study.result, { kind: 'done', dataset: 'changed', saved: true });
  expect(await page.locator('.banner').innerText()).toContain('has changed');
  expect(await page.locator('.score-card').count()).toBeGreaterThan(0);
});

test('a failure is shown without any result, and offers its remedy', async () => {
  const editor = await openPanel();
  await editor.send({
    type: 'status',
    title: 'a → y',
    status: {
      kind: 'failed',
      message: 'It reproduces y.',
      diagnostics: [
        {
          code: 'outcome-reproduced',
          severity: 'blocking',
          columns: ['z'],
          message: 'It reproduces y.',
          remedies: [{ label: 'Leave out z', patch: { exclude: ['z'] } }],
        },
      ],
    },
  });
  expect(await editor.page.getByRole('alert').innerText()).toContain('It reproduces y.');
  expect(await editor.page.getByRole('tab').count()).toBe(0);
  await editor.page.getByRole('button', { name: 'Resolve…' }).click();
  await pollUntil(() => editor.posted.at(-1)).toEqual({ type: 'action', action: 'resolve' });
});

test('every action reaches the editor', async () => {
  const editor = await openPanelAtTab('Checks');
  const click = (name: string) => editor.page.getByRole('button', { name }).click();
  for (const name of ['Save…', 'Report…', 'Check robustness', 'Fit the other estimators'])
    await click(name);
  for (const name of ['Change…', 'Rerun', 'Score a dataset…', 'Copy as command']) {
    await click('More actions');
    await click(name);
  }
  const actions = () =>
    editor.posted.flatMap((message) => (message.type === 'action' ? message.action : []));
  await pollUntil(actions).toEqual([
    'save',
    'report',
    'robustness',
    'compare',
    'change',
    'rerun',
    'score',
    'copy-command',
  ]);
});

test('of 200 score functions, only those near the window are drawn', async () => {
  const editor = await openPanel();
  await editor.show(enlargeResult(study.result));
  await editor.openTab('Score functions');
  const cards = editor.page.locator('.score-card');
  expect(await cards.count()).toBe(200);
  expect(await cards.locator('canvas').count()).toBeLessThan(20);
  await cards.last().scrollIntoViewIfNeeded();
  await cards.last().locator('canvas').waitFor();
});
