// Latency in a real VS Code, from each click to the rendered response.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Locator } from 'playwright-core';
import { launchEditor } from '../../test/vscode/driver/launch.ts';
import { Profile } from '../../test/vscode/driver/profile.ts';
import { waitUntil } from '../../test/vscode/driver/wait.ts';
import type { Workbench } from '../../test/vscode/driver/workbench.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { formatStudyCsv } from '../files.ts';
import type { Figure, Suite } from '../suite.ts';

/** Returns a function that gives the milliseconds from now until a locator is visible, polled more finely than Playwright's own waits. */
function startTimer() {
  const start = performance.now();
  return async (locator: Locator) => {
    await waitUntil('a timed element', () => locator.first().isVisible());
    return Math.round(performance.now() - start);
  };
}

async function* timeFirstPick(code: Workbench, file: string, size: string): AsyncIterable<Figure> {
  await code.clickContextMenuItem(code.getExplorerItem(file), 'Estimate CATE');
  const waitAndTime = startTimer();
  const openMs = await waitAndTime(code.picker.getByText(`Estimate CATE: ${file}`));
  const populatedMs = await waitAndTime(code.picker.locator('.monaco-list-row'));
  yield {
    label: `First quick pick, ${size}: open; columns listed`,
    measured: `${openMs} ms; ${populatedMs} ms`,
  };
}

async function* timeRun(code: Workbench, size: string): AsyncIterable<Figure> {
  await code.toggleAndAccept('Covariates');
  const waitAndTime = startTimer();
  const paintMs = await waitAndTime(code.panel.locator('#app[data-status]'));
  yield { label: `The panel's first paint, ${size}`, measured: `${paintMs} ms` };
  await code.selectPanelTab('Partition');
  const treeMs = await waitAndTime(code.panel.getByRole('treeitem'));
  const totalMs = await waitAndTime(code.panel.locator('#app[data-status=done]'));
  yield {
    label: `The tree in the panel, ${size}`,
    measured: `${treeMs} ms`,
  };
  yield { label: `The whole run, ${size}`, measured: `${totalMs} ms` };
}

export const suite: Suite = async function* ({ draws }) {
  execFileSync(process.execPath, ['scripts/package.ts'], { stdio: 'pipe' });
  const profile = new Profile();
  const [largeRowCount, maxRowCount] = [draws(100_000), draws(1_000_000)];
  const formatRowCount = (rows: number) => `${rows.toLocaleString('en-US')} rows`;
  profile.writeFile('small.csv', readFileSync('examples/blood-pressure.csv'));
  profile.writeFile('many.csv', formatStudyCsv(simulate(paperDesign, largeRowCount, 1).study));
  profile.writeFile('most.csv', formatStudyCsv(simulate(paperDesign, maxRowCount, 1).study));
  const code = await launchEditor(profile);
  try {
    yield* timeFirstPick(code, 'small.csv', 'as the extension starts');
    await code.resetWindow();
    yield* timeFirstPick(code, 'most.csv', formatRowCount(maxRowCount));
    await code.resetWindow();
    const runs = [
      ['small.csv', formatRowCount(4000), 'new_drug', 'sbp_change'],
      ['many.csv', formatRowCount(largeRowCount), 'a', 'y'],
    ];
    for (const [file, size, treatment, outcome] of runs) {
      yield* timeFirstPick(code, file, size);
      await code.pickItem('Treatment', treatment);
      await code.pickItem('Outcome', outcome);
      yield* timeRun(code, size);
      await code.resetWindow();
    }
  } finally {
    await code.close();
    profile.remove();
  }
};
