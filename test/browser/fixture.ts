import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { MockEditor, launchBrowser } from './editor.ts';

/** `expect.poll`, whose own limit of one second is too short for a busy machine. */
export function pollUntil<T>(probe: () => T) {
  return expect.poll(probe, { timeout: 30_000 });
}

/** One browser for a file of tests. Every panel opened in it must end its test without an error. */
export function useBrowser() {
  let browser: Browser;
  const opened: MockEditor[] = [];
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());
  afterEach(async () => {
    const editors = opened.splice(0);
    await Promise.all(editors.map(({ page }) => page.close()));
    expect(editors.flatMap(({ errors }) => errors)).toEqual([]);
  });
  return {
    newPage: () => browser.newPage(),
    openPanel: async (options?: Parameters<typeof MockEditor.open>[1]) => {
      const editor = await MockEditor.open(browser, options);
      opened.push(editor);
      return editor;
    },
  };
}

/** Clicks an export button and any `menuItem` that it offers, and returns the file that the panel posts. */
export async function captureExport(editor: MockEditor, name: string | RegExp, menuItem?: string) {
  const listExports = () => editor.posted.filter((message) => message.type === 'export');
  const before = listExports().length;
  await editor.page.getByRole('button', { name }).first().click();
  if (menuItem) await editor.page.getByRole('button', { name: menuItem }).click();
  await pollUntil(() => listExports().length).toBe(before + 1);
  const message = listExports()[before];
  return { name: message.fileName, bytes: Buffer.from(message.content, message.encoding) };
}
