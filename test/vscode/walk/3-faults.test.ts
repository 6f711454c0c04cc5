import assert from 'node:assert/strict';
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isProcessRunning, waitUntil } from '../driver/wait.ts';
import { generateTrialCsv } from '../trial.ts';
import { FAST_ESTIMATOR, useWindow } from './fixtures.ts';

/** Pauses or resumes a run, so that no test depends on which is faster. Windows has no such signals. */
function sendSignal(pid: number, signal: 'SIGSTOP' | 'SIGCONT') {
  if (process.platform !== 'win32') process.kill(pid, signal);
}

describe('Faults', () => {
  const getWindow = useWindow((profile) => {
    profile.writeFile('small.csv', generateTrialCsv(300));
    profile.writeFile('medium.csv', generateTrialCsv(2000));
    // Over 50 MB, which VS Code does not share with extensions as a document.
    profile.writeFile('large.csv', generateTrialCsv(800_000, { note: () => 'x'.repeat(55) }));
  });
  const startEstimate = (file: string) => getWindow().startEstimate(file, 'treated', 'score');
  const startLongRun = () =>
    getWindow().waitForChildProcess('estimate', () => startEstimate('large.csv'));
  const waitForExit = (pid: number) =>
    waitUntil(`process ${pid} to end`, () => !isProcessRunning(pid));

  // The estimator is remembered for the file's later runs.
  before(() =>
    getWindow().waitForResult(() =>
      getWindow().startEstimate('small.csv', 'treated', 'score', [], FAST_ESTIMATOR),
    ),
  );
  beforeEach(() => getWindow().resetWindow());

  it('the tree comes early, and cancelling ends the child and keeps nothing', async () => {
    const code = getWindow();
    const initialDirectories = code.profile.listResultDirectories();
    await code.openFile('large.csv');
    const { pid } = await startLongRun();
    await code.panel.getByRole('img', { name: /^Estimates of the average effect/ }).waitFor();
    await code.clickButton('Cancel');
    await code.waitForStatus('cancelled');
    await waitForExit(pid);
    assert.deepEqual(code.profile.listResultDirectories(), initialDirectories);
    assert.equal(await code.getNotification(/Ceteris|analysis/).count(), 0);
  });

  it('a killed child gives a clear message, and a rerun dies with a killed host', async () => {
    const code = getWindow();
    process.kill((await startLongRun()).pid, 'SIGKILL');
    await code.getBanner('The analysis process').waitFor();
    const { pid, host } = await code.waitForChildProcess('estimate', () =>
      code.clickButton('Rerun'),
    );
    await code.panel.getByRole('tab', { name: 'Summary' }).waitFor();
    process.kill(host, 'SIGKILL');
    await waitForExit(pid);
    await code.reload();
  });

  it('reloading ends the child, and the panel offers to run again', async () => {
    const code = getWindow();
    const { pid } = await startLongRun();
    await code.waitForStatus('running');
    await code.reload();
    await waitForExit(pid);
    await code.getBanner('reloaded').waitFor();
    const rerunProcess = await code.waitForChildProcess('estimate', () =>
      code.clickButton('Rerun'),
    );
    await code.clickContextMenuItem(
      code.analyses.filter({ hasText: 'large.csv' }),
      'Cancel Analysis',
    );
    await waitForExit(rerunProcess.pid);
    await code.analyses.filter({ hasText: 'small.csv' }).waitFor();
  });

  it('a run is kept after its panel is closed, while another run goes on', async () => {
    const code = getWindow();
    const before = code.profile.listResultDirectories().length;
    const { pid } = await startLongRun();
    sendSignal(pid, 'SIGSTOP');
    const second = await code.waitForChildProcess('estimate', () => startEstimate('medium.csv'));
    sendSignal(second.pid, 'SIGSTOP');
    await code.getEditorTab('medium-treated').click({ button: 'middle' });
    sendSignal(second.pid, 'SIGCONT');
    await code.getNotification('has finished').waitFor();
    assert.ok(isProcessRunning(pid));
    await code.runCommand('Ceteris: Cancel Analysis');
    await waitForExit(pid);
    assert.equal(code.profile.listResultDirectories().length, before + 1);
    assert.equal(code.profile.readLastResult().rows.used, 2000);
  });

  it('cancelling a scoring leaves no file behind', async () => {
    const code = getWindow();
    const files = readdirSync(code.profile.workspace);
    await code.clickContextMenuItem(
      code.analyses.filter({ hasText: 'small.csv' }),
      'Score a Dataset',
    );
    await code.pickItem('Which dataset', 'large.csv');
    const { pid } = await code.waitForChildProcess('score', () =>
      code.acceptSaveDialog('scored.csv'),
    );
    await code.getNotification('Scoring').getByRole('button', { name: 'Cancel' }).click();
    await waitForExit(pid);
    await waitUntil(
      'the partial file to go',
      () => readdirSync(code.profile.workspace).length === files.length,
    );
  });

  it('storage that takes no more, as on a full disk, does not lose the result', async () => {
    const code = getWindow();
    const storage = dirname(code.profile.listResultDirectories()[0]);
    renameSync(storage, `${storage}-backup`);
    writeFileSync(storage, '');
    try {
      await startEstimate('small.csv');
      await code.getNotification('could not be kept').waitFor();
      await code.resetWindow();
      await code.analyses.filter({ hasText: 'not kept' }).click();
      await code.clickButton('Save…');
      await code.saveAs('saved.ceteris.json');
      assert.equal(JSON.parse(code.profile.readFile('saved.ceteris.json')).rows.used, 300);
    } finally {
      rmSync(storage);
      renameSync(`${storage}-backup`, storage);
    }
  });

  it('no child is left at the end', async () => {
    const children = getWindow().profile.listChildProcesses();
    assert.ok(children.length > 0);
    for (const { pid } of children) await waitForExit(pid);
  });
});
