// Each view agrees with the other views, the data, `predict` and the report.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';
import { beforeAll, describe, expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';
import { readResult } from '../../src/io/result-file.ts';
import { formatCount } from '../../src/schema/format.ts';
import { parseRule } from '../tree/rule-parser.ts';
import { TABS } from './editor.ts';
import { captureExport, pollUntil, useBrowser } from './fixture.ts';
import { findLabelFaults, readCanvasText } from './labels.ts';
import { fitRareTreatmentStudy, fitSubscriptionStudy, runCli } from './studies.ts';

const { openPanel, newPage } = useBrowser();
let study: ReturnType<typeof fitSubscriptionStudy>;
beforeAll(() => {
  study = fitSubscriptionStudy();
});

async function openPanelAtTab(tab: string, options?: Parameters<typeof openPanel>[0]) {
  const editor = await openPanel(options);
  await editor.show(study.result);
  await editor.openTab(tab);
  return editor;
}

function writeProfile(row: Record<string, string>): string {
  const path = getTemporaryPath('profile.csv');
  writeFileSync(path, Papa.unparse([row]));
  return path;
}

describe('the partition', () => {
  test('each leaf’s rule selects the rows that stand beside it', async () => {
    const { page } = await openPanelAtTab('Partition');
    const rules = await page.locator('.leaves td:nth-child(1)').allInnerTexts();
    const names = Object.keys(study.rows[0]);
    const counts = rules.map((rule) => study.rows.filter(parseRule(rule, names)).length);
    expect(rules.join()).toMatch(/visit_time ≤ 2026-11-27 \d\d:\d\d/);
    expect(await page.locator('.leaves td:nth-child(2)').allInnerTexts()).toEqual(
      counts.map(formatCount),
    );
  });

  test('zoom and focus survive the page’s scrollbar and a resize', async () => {
    const editor = await openPanelAtTab('Partition', { width: 1000, height: 1300 });
    const { page } = editor;
    const hasScrollbar = () => page.evaluate('document.documentElement.scrollHeight > innerHeight');
    const readZoom = () =>
      page
        .getByRole('tree')
        .evaluate(
          (tree) => tree.getBoundingClientRect().width / Number(tree.getAttribute('width')),
        );
    const height: number = await page.evaluate('document.body.offsetHeight');
    await page.setViewportSize({ width: 1000, height: height + 400 });
    await editor.waitForPaint();
    const initialZoom = await readZoom();
    await page.getByRole('button', { name: 'Zoom in' }).click();
    await page.getByRole('button', { name: 'Export the tree as SVG' }).press('Tab');
    await page.keyboard.press('ArrowDown');
    const focused = await page.locator(':focus').getAttribute('aria-label');

    for (const width of [1000, 900]) {
      await page.setViewportSize({ width, height: 500 });
      await editor.waitForPaint();
      expect(await hasScrollbar()).toBe(true);
      expect(await page.evaluate('document.documentElement.clientWidth')).toBeLessThan(width);
      expect(await readZoom()).toBeCloseTo(1.25 * initialZoom, 2);
      expect(await page.locator('[role=treeitem]:focus').getAttribute('aria-label')).toBe(focused);
    }
  });
});

describe('with a rare treatment', () => {
  test('the overlap chart marks as many rows as the text leaves out', async () => {
    const { result } = fitRareTreatmentStudy('ate');
    const { excludedRows } = result.contrasts[0].effect!;
    expect(excludedRows).toBeGreaterThan(2500);
    const editor = await openPanel();
    await editor.show(result);
    await editor.openTab('Checks');
    const { bytes } = await captureExport(editor, 'Export Propensity by arm as CSV');
    const { data } = Papa.parse<Record<string, number>>(bytes.toString().trim(), {
      header: true,
      dynamicTyping: true,
    });
    expect(
      data.reduce((sum, bin) => sum + bin['Treated left out'] + bin['Control left out'], 0),
    ).toBe(excludedRows);
    const chart = editor.page.getByRole('img', {
      name: `Grey marks the ${formatCount(excludedRows)} rows left out`,
    });
    expect(await readCanvasText(chart)).toContain('Left out');
  });

  test('under ATT the per-row effects are those of the treated rows', async () => {
    const { result } = fitRareTreatmentStudy('att');
    const treatedCount = result.arms[1].n;
    const editor = await openPanel();
    await editor.show(result);
    expect(await editor.page.getByRole('main').innerText()).toContain(
      `Nine in ten of the ${treatedCount} treated rows`,
    );
    const { counts } = result.contrasts[0].rowEffects!.histogram;
    expect(counts.reduce((sum, count) => sum + count)).toBe(treatedCount);
  });
});

test('Top moderators and Score functions give the same order and sizes', async () => {
  expect(study.result.contrasts[0].scores!.moderating.interactions).not.toEqual([]);
  const editor = await openPanelAtTab('Summary', { width: 1400 });
  const chart = editor.page.getByRole('img', { name: /^Top moderators/ });
  const names = await chart.locator('td:first-child').allTextContents();
  const sizes = (await readCanvasText(chart)).join('\n');
  await editor.openTab('Score functions');
  const cards = (await editor.page.locator('.score-name').allInnerTexts()).slice(0, names.length);
  expect(cards.map((card) => card.split('\n')[0])).toEqual(names);
  for (const card of cards)
    expect(sizes.replaceAll(' ', '')).toContain(
      card.split('\n').slice(0, 2).join('\n').replace('SD ', ''),
    );
});

test('What if takes a row with a time of day and a refund, and gives its scored effect', async () => {
  const editor = await openPanelAtTab('Decide');
  for (const row of [study.rows[50], study.rows[100]]) {
    for (const { name, kind } of study.result.features) {
      const control = editor.page.getByLabel(name, { exact: true });
      await (kind === 'categorical'
        ? control.selectOption(row[name])
        : control.fill(row[name].replace(' ', 'T')));
    }
    const { bytes } = await captureExport(editor, 'Export From the average to this profile as CSV');
    const [scored] = Papa.parse<{ cate: number }>(
      runCli('predict', study.resultPath, writeProfile(row)),
      { header: true, dynamicTyping: true },
    ).data;
    expect(Number(/This profile,(.*)/.exec(bytes.toString())![1])).toBeCloseTo(scored.cate, 4);
  }
});

test('every score function and pair exports under its own name', async () => {
  const editor = await openPanelAtTab('Score functions');
  const names: string[] = [];
  for (const block of [/^Moderating/, /^Prognostic/]) {
    await editor.page.getByRole('radio', { name: block }).check();
    if (names.length === 0) names.push((await captureExport(editor, / × .* as CSV$/)).name);
    for (const card of await editor.page.getByRole('button', { name: /^Enlarge/ }).all()) {
      await card.click();
      names.push((await captureExport(editor, /^Export Shift.* as CSV$/)).name);
      await editor.page.keyboard.press('Escape');
    }
  }
  expect(names.length).toBeGreaterThan(6);
  expect(new Set(names).size).toBe(names.length);
});

test('the report shows the direction, the cost, the profile and the score model that the panel does', async () => {
  const editor = await openPanelAtTab('Decide');
  const row = study.rows[50];
  for (const { name, kind } of study.result.features) {
    const control = editor.page.getByLabel(name, { exact: true });
    await (kind === 'categorical'
      ? control.selectOption(row[name])
      : control.fill(row[name].replace(' ', 'T')));
  }
  await editor.page.getByRole('radio', { name: 'Higher is better' }).check();
  await editor.page.getByRole('spinbutton', { name: /^Cost/ }).fill('2.5');
  await editor.openTab('Score functions');
  await editor.page.getByRole('radio', { name: /ICNN/ }).check();
  const scoreSource = await editor.page.locator('.source').innerText();
  await editor.openTab('Decide');
  const inputs = {
    scoreModel: 'icnn',
    better: 'higher',
    cost: 2.5,
    profile: expect.arrayContaining([['state', row.state]]),
  };
  await pollUntil(() => editor.posted.at(-1)).toEqual({ type: 'decision-inputs', inputs });
  // A restored panel sends them again, since the host may have restarted.
  editor.posted.length = 0;
  await editor.load();
  await pollUntil(() => editor.posted.at(-1)).toEqual({ type: 'decision-inputs', inputs });
  await editor.show(study.result);

  const path = getTemporaryPath('decision.html');
  runCli(
    'report',
    study.resultPath,
    '--out',
    path,
    '--better',
    'higher',
    '--cost',
    '2.5',
    '--profile',
    writeProfile(row),
    '--score-model',
    'icnn',
  );
  const report = await newPage();
  await report.goto(pathToFileURL(path).href);
  for (const selector of ['.recommendation', '.what-if-effect'])
    expect(await report.locator(selector).innerText()).toBe(
      await editor.page.locator(selector).innerText(),
    );
  expect(await report.locator('.recommendation').innerText()).toMatch(/treat where/i);
  expect(await report.locator('.source').innerText()).toBe(scoreSource);
  await report.close();
});

test('charts and What if show a variable label', async () => {
  const label = 'Time of the visit';
  const features = study.result.features.map((feature) =>
    feature.name === 'visit_time' ? { ...feature, label } : feature,
  );
  const editor = await openPanel();
  await editor.show({ ...study.result, features });
  const chart = editor.page.getByRole('img', { name: /^Top moderators/ });
  expect(await readCanvasText(chart)).toContain(`visit_time (${label})`);
  for (const tab of ['Score functions', 'Decide']) {
    await editor.openTab(tab);
    expect(await editor.page.getByRole('main').innerText(), tab).toContain(label);
  }
});

test('several diagnostics that qualify the answer share one box', async () => {
  const messages = [
    'Rows repeat by patient.',
    'Stores are fixed effects.',
    'Codes of −99 are missing.',
  ];
  const warnings = messages.map((message) => ({
    code: message,
    severity: 'resolved' as const,
    columns: [],
    message,
    remedies: [],
  }));
  const editor = await openPanel();
  await editor.show({ ...study.result, warnings });
  expect(await editor.page.locator('.answer .notice.info li').allInnerTexts()).toEqual(messages);
});

test.each(['auto', 'bicause-tree'])(
  'the version 1 result "%s" is legible, with its stored rules',
  async (name) => {
    const result = await readResult(`test/fixtures/v1/${name}.ceteris.json`);
    const editor = await openPanel({ width: 360 });
    await editor.show(result);
    for (const tab of TABS) {
      await editor.openTab(tab);
      expect(await findLabelFaults(editor.page), tab).toEqual([]);
    }
    await editor.openTab('Partition');
    const leaves = result.contrasts[0].tree!.nodes.filter(({ feature }) => feature === undefined);
    expect(await editor.page.locator('.leaves td:first-child').allInnerTexts()).toEqual(
      leaves.map(({ path, rule }) => (path ? rule : 'All rows')),
    );
  },
);
