// Retakes the pictures in docs/images/ from the installed VSIX. pngquant, if installed, makes them smaller.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import which from 'which';
import { launchEditor } from '../test/vscode/driver/launch.ts';
import { Profile } from '../test/vscode/driver/profile.ts';

const DATASET = 'blood-pressure.csv';
const VIEWS = {
  'score-functions': 'Score functions',
  partition: 'Partition',
  checks: 'Checks',
  decide: 'Decide',
};
const EXAMPLES = {
  instrument: ['job-training.csv', 'Treatment', 'Outcome', 'Covariates'],
  dose: ['fertiliser.csv', 'Treatment', 'Dose', 'Outcome', 'Covariates'],
};
const PANEL_LEFT = 600;
/** Time for the charts to follow a change of size. */
const SETTLING_MILLISECONDS = 1500;

async function main() {
  const profile = new Profile({ 'breadcrumbs.enabled': false }, 'study');
  profile.writeFile(DATASET, readFileSync(`examples/${DATASET}`));
  const code = await launchEditor(profile, { scale: 1.5 });
  const { page, panel } = code;
  const pngquant = await which('pngquant', { nothrow: true });

  async function take(name: string, subject = page.locator('.monaco-workbench')) {
    const path = `docs/images/${name}.png`;
    await page.mouse.move(0, 0);
    await page.waitForTimeout(SETTLING_MILLISECONDS);
    await subject.screenshot({ path, animations: 'disabled' });
    if (pngquant) execFileSync(pngquant, ['--force', '--nofs', '--strip', '--output', path, path]);
  }

  try {
    await page.setViewportSize({ width: 1600, height: 1190 });
    await code.clickContextMenuItem(code.getExplorerItem(DATASET), 'Estimate CATE');
    await code.waitForQuickPick('Treatment');
    await take('pick', code.picker);
    await page.keyboard.press('Escape');
    await code.openTextEditor(DATASET);
    await code.waitForResult(() => code.startEstimate(DATASET, 'new_drug', 'sbp_change'));
    const { x, y } = (await page.locator('.editor-group-container').last().boundingBox())!;
    await page.mouse.move(x, y + 200);
    await page.mouse.down();
    await page.mouse.move(PANEL_LEFT, y + 200, { steps: 4 });
    await page.mouse.up();
    await take('summary');

    await code.runCommand('View: Close Editors in Other Groups');
    await page.setViewportSize({ width: 1480, height: 2100 });
    for (const [name, view] of Object.entries(VIEWS)) {
      await code.selectPanelTab(view);
      if (view === 'Decide') {
        await panel.getByRole('spinbutton', { name: 'baseline_sbp', exact: true }).fill('170');
        await panel.getByRole('spinbutton', { name: /^Cost/ }).fill('5');
        await panel.getByRole('radio', { name: 'Lower is better' }).check();
      }
      // The Checks tab is taller than the window, so its picture is that of the editor.
      const subject = panel.locator(view === 'Partition' ? '.explorer' : '#app');
      await take(
        name,
        view === 'Checks' ? page.locator('.editor-group-container').last() : subject,
      );
    }

    await page.setViewportSize({ width: 1480, height: 1080 });
    for (const [name, [file, ...placeholders]] of Object.entries(EXAMPLES)) {
      await code.resetWindow();
      await code.runExample(file, placeholders);
      await code.runCommand('View: Close Editors in Other Groups');
      await take(name, page.locator('.editor-group-container').last());
    }
  } finally {
    await code.close();
    profile.remove();
  }
}

void main();
