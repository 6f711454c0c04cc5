import type { Page } from 'playwright-core';
import { quantile } from '../../src/engine/numeric/statistics.ts';
import { MockEditor, launchBrowser } from '../../test/browser/editor.ts';
import { enlargeResult } from '../../test/browser/large-result.ts';
import { fitClinicStudy } from '../../test/browser/studies.ts';
import type { Suite } from '../suite.ts';

/** Milliseconds of CPU time that the page's main thread has used. */
async function createCpuClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return 1000 * metrics.find(({ name }) => name === 'TaskDuration')!.value;
  };
}

/** The panel's first paint and its hover, as CPU time of the page, on a usual and on a very large result. */
export const suite: Suite = async function* (options) {
  const { result } = fitClinicStudy();
  const browser = await launchBrowser();
  const samples = new Map<string, number[]>();
  try {
    for (let draw = 0; draw < options.draws(5); draw++) {
      const editor = await MockEditor.open(browser, { width: 1400 });
      const { page } = editor;
      const readCpuTime = await createCpuClock(page);
      const measureAction = async (
        label: string,
        action: () => Promise<unknown>,
        repeats = 1,
      ): Promise<void> => {
        const start = await readCpuTime();
        await action();
        samples.getOrInsert(label, []).push(((await readCpuTime()) - start) / repeats);
      };
      const measureHover = async (label: string, selector: string): Promise<void> => {
        const { x, y, width, height } = (await page.locator(selector).first().boundingBox())!;
        const moveMouse = async (): Promise<void> => {
          for (let step = 1; step <= 20; step++) {
            await page.mouse.move(x + (width * (10 + step)) / 32, y + (height * step) / 26);
            await editor.waitForPaint();
          }
        };
        await measureAction(label, moveMouse, 20);
      };

      await measureAction('First paint of the Summary', () => editor.show(result));
      await editor.show(enlargeResult(result));
      await measureAction('Opening 200 score functions', () => editor.openTab('Score functions'));
      await measureHover('Hover among 200 score functions, per move', '.score-card canvas');
      await measureAction('Opening a tree of 511 nodes', () => editor.openTab('Partition'));
      await measureHover('Hover in a tree of 511 nodes, per move', '.viewport');
      await page.close();
    }
  } finally {
    await browser.close();
  }
  for (const [label, times] of samples) {
    const median = quantile(Float64Array.from(times).sort(), 0.5);
    yield {
      label,
      measured: `${median.toFixed(0)} ms`,
    };
  }
};
