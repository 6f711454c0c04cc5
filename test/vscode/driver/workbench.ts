import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { errors, type Locator, type Page } from 'playwright-core';
import type { Profile } from './profile.ts';
import { waitUntil } from './wait.ts';

/** A menu ignores a click that is released at once. */
const MENU_CLICK_OPTIONS = { delay: 150 };
const SHORT_TIMEOUT = { timeout: 3000 };

/** A VS Code window, driven as a user would drive it. */
export class Workbench {
  readonly picker;
  readonly panel;
  readonly analyses;
  readonly page: Page;
  readonly profile: Profile;
  readonly close: () => Promise<void>;

  constructor(page: Page, profile: Profile, close: () => Promise<void>) {
    this.page = page;
    this.profile = profile;
    this.close = close;
    this.picker = page.locator('.quick-input-widget');
    this.panel = page
      .frameLocator('iframe.webview.ready[src*="extensionId=ceteris"]:visible')
      .frameLocator('#active-frame');
    this.analyses = page.getByRole('tree', { name: 'Causal Analyses' }).getByRole('treeitem');
  }

  /** Waits for the extension's contributions, and expands its view. */
  async waitUntilReady() {
    await this.runCommand('Explorer: Focus on Causal Analyses View');
  }

  /** Writes a screenshot in .vscode-test/. */
  async saveScreenshot(title: string) {
    await this.page.screenshot({ path: join('.vscode-test', `${title.replace(/\W+/g, '-')}.png`) });
  }

  async reload() {
    await Promise.all([
      this.page.waitForEvent('load'),
      this.runCommand('Developer: Reload Window'),
    ]);
    await this.waitUntilReady();
  }

  /** An editor that is still opening may take the focus and close a menu or the palette. */
  private async retryOnTimeout(description: string, attempt: () => Promise<void>) {
    await waitUntil(description, () =>
      attempt().then(
        () => true,
        async (error: unknown) => {
          if (!(error instanceof errors.TimeoutError)) throw error;
          await this.page.keyboard.press('Escape');
        },
      ),
    );
  }

  async runCommand(title: string) {
    await this.retryOnTimeout(`the command ${title}`, async () => {
      // Keys pressed in a webview reach the workbench late, so the focus leaves it first.
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      await this.picker.locator('input[type=text]').fill(`>${title}`, SHORT_TIMEOUT);
      await this.getPickerRow(title).waitFor(SHORT_TIMEOUT);
    });
    await this.getPickerRow(title).click();
  }

  getExplorerItem(name: string) {
    return this.page.locator('.explorer-folders-view').getByRole('treeitem', { name, exact: true });
  }

  getEditorTab(name: string) {
    return this.page.locator('.tabs-container .tab', { hasText: name });
  }

  /** The explorer's rows move as files come and go, so a click may hit another row. */
  async openFile(name: string) {
    await this.retryOnTimeout(`the tab of ${name}`, async () => {
      await this.getExplorerItem(name).dblclick();
      await this.getEditorTab(name).waitFor(SHORT_TIMEOUT);
    });
  }

  /** Opens a text file, and waits for its editor to take the focus, which would close a menu. */
  async openTextEditor(name: string) {
    await this.openFile(name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${encodeURI(name)}"]`).waitFor();
  }

  /** The first menu of a window may lack the contributed items, and is then opened again. */
  async clickContextMenuItem(target: Locator, name: string) {
    const item = this.page.getByRole('menuitem', { name });
    await this.retryOnTimeout(`the menu item ${name}`, async () => {
      await target.click({ button: 'right' });
      await item.hover(SHORT_TIMEOUT);
    });
    await item.click(MENU_CLICK_OPTIONS);
  }

  getPickerRow(label: string) {
    const exactLabel = this.page.locator('.label-name').getByText(label, { exact: true });
    return this.picker.locator('.monaco-list-row').filter({ has: exactLabel }).first();
  }

  /** Waits for the quick pick whose placeholder starts with `placeholder`, and for its rows. */
  async waitForQuickPick(placeholder: string) {
    await this.picker.locator(`input[placeholder^="${placeholder}"]`).waitFor();
    await this.picker.locator('.monaco-list-row').first().waitFor();
  }

  async pickItem(placeholder: string, label: string) {
    await this.waitForQuickPick(placeholder);
    await this.picker.locator('input[type=text]').fill(label);
    await this.getPickerRow(label).click();
  }

  async submitInput(prompt: string, text: string) {
    await this.picker.locator('.quick-input-message', { hasText: prompt }).waitFor();
    await this.picker.locator('input[type=text]').fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** Toggles the checkboxes of `toggledLabels`, and clicks `button`. */
  async toggleAndAccept(placeholder: string, toggledLabels: string[] = [], button = 'OK') {
    await this.waitForQuickPick(placeholder);
    for (const label of toggledLabels) {
      await this.picker.locator('input[type=text]').fill(label);
      await this.getPickerRow(label).getByRole('checkbox').click();
    }
    await this.picker.getByRole('button', { name: button }).click();
  }

  async pickColumns(
    treatment: string,
    outcome: string,
    toggledLabels: string[] = [],
    estimator?: string,
  ) {
    await this.pickItem('Treatment', treatment);
    await this.pickItem('Outcome', outcome);
    await this.toggleAndAccept('Covariates', toggledLabels, estimator && 'Advanced options');
    if (estimator) await this.estimateWith(estimator);
  }

  /** From the option list, chooses `estimator` and starts the run. */
  async estimateWith(estimator: string) {
    await this.pickItem('Options', 'Estimator');
    await this.pickItem('Estimator', estimator);
    await this.pickItem('Options', 'Estimate');
  }

  /** Starts an estimate from the context menu of `file`, and completes the three quick picks. */
  async startEstimate(
    file: string,
    treatment: string,
    outcome: string,
    toggledLabels: string[] = [],
    estimator?: string,
  ) {
    await this.clickContextMenuItem(this.getExplorerItem(file), 'Estimate CATE');
    await this.pickColumns(treatment, outcome, toggledLabels, estimator);
  }

  /** Opens a bundled example, and takes the suggestion at each of the questions with these placeholders. */
  async runExample(file: string, placeholders: string[]) {
    return this.waitForResult(async () => {
      await this.runCommand('Ceteris: Open Example');
      await this.pickItem('Which example', file);
      for (const placeholder of placeholders) {
        await this.waitForQuickPick(placeholder);
        await this.picker.locator('input[type=text]').press('Enter');
      }
    });
  }

  /** Accepts a save dialog with a name in the workspace. */
  async acceptSaveDialog(name: string) {
    const input = this.picker.locator('input[type=text]');
    await this.getPickerRow('..').waitFor();
    await waitUntil('the suggested file name', async () => /\.\w+$/.test(await input.inputValue()));
    await input.fill(this.profile.resolvePath(name));
    await this.picker.getByRole('button', { name: 'OK' }).click();
  }

  async acceptOpenDialog(name: string) {
    await this.getPickerRow('..').waitFor();
    await this.picker.locator('input[type=text]').fill(this.profile.resolvePath(name));
    await this.picker.getByRole('button', { name: 'OK' }).click();
  }

  async saveAs(name: string) {
    await this.acceptSaveDialog(name);
    await waitUntil(`the file ${name}`, () => existsSync(this.profile.resolvePath(name)));
  }

  waitForStatus(kind: 'running' | 'done' | 'cancelled' | 'failed') {
    return this.panel.locator(`#app[data-status=${kind}]`).waitFor();
  }

  getBanner(text: string | RegExp) {
    return this.panel.locator('.banner', { hasText: text });
  }

  async clickButton(button: string | RegExp) {
    await this.panel.getByRole('button', { name: button }).first().click();
  }

  async selectPanelTab(name: string) {
    await this.panel.getByRole('tab', { name }).click();
  }

  getNotification(text: string | RegExp) {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  /** Waits for an error message, asserts that it is the only one and not an internal error, and clears it. */
  async assertSingleError(text: RegExp) {
    await this.getNotification(text).waitFor();
    await this.picker.waitFor({ state: 'hidden' });
    const errors = this.getNotification(/./).filter({ has: this.page.locator('.codicon-error') });
    assert.equal(await errors.count(), 1);
    assert.equal(await this.getNotification('Show Log').count(), 0);
    await this.runCommand('Notifications: Clear All Notifications');
  }

  /** Calls `start`, and returns the child process that it spawns for `job`. */
  async waitForChildProcess(job: string, start: () => Promise<unknown>) {
    const listJobProcesses = () =>
      this.profile.listChildProcesses().filter((child) => child.job === job);
    const initialCount = listJobProcesses().length;
    await start();
    return waitUntil(`a process for ${job}`, () => listJobProcesses()[initialCount]);
  }

  /** Calls `start`, and returns the result of its analysis once that is stored and rendered. */
  async waitForResult(start: () => Promise<unknown>) {
    const initialCount = this.profile.listResultDirectories().length;
    const initialErrorCount = this.profile.listInternalErrors().length;
    await start();
    await waitUntil('the result to be stored', async () => {
      const [internalError] = this.profile.listInternalErrors().slice(initialErrorCount);
      if (internalError) throw new Error(internalError);
      return this.profile.listResultDirectories().length > initialCount;
    });
    await this.waitForStatus('done');
    return this.profile.readLastResult();
  }

  async resetWindow() {
    await this.page.keyboard.press('Escape');
    await this.runCommand('Notifications: Clear All Notifications');
    await this.runCommand('View: Close All Editors');
    await this.page.locator('.tabs-container .tab').first().waitFor({ state: 'detached' });
  }
}
