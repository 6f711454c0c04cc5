import { readFileSync } from 'node:fs';
import { stripTypeScriptTypes } from 'node:module';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';

const source = readFileSync(join(import.meta.dirname, 'in-page/label-audit.ts'), 'utf8');

/** Must precede navigation, so that the text of every canvas is recorded. */
export async function installLabelAudit(page: Page): Promise<void> {
  await page.addInitScript(`{${stripTypeScriptTypes(source)}}`);
}

/** Text that is clipped, overlaps other text, repeats a label, or breaks inside a number. */
export function findLabelFaults(page: Page): Promise<string[]> {
  return page.evaluate('auditLabels()');
}

/** The labels that were drawn on a canvas. */
export function readCanvasText(canvas: Locator): Promise<string[]> {
  return canvas.evaluate((element) => Reflect.get(globalThis, 'readCanvasText')(element));
}
