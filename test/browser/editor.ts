// A mock of VS Code: it serves the built panel under the extension's policy, and records what it posts.
import { join, resolve } from 'node:path';
import { chromium, type Browser, type Page } from 'playwright-core';
import which from 'which';
import type {
  HostMessage,
  PanelMessage,
  PanelStatus,
  TablesMessage,
} from '../../src/schema/panel-messages.ts';
import type { Result } from '../../src/schema/result.ts';
import { installLabelAudit } from './labels.ts';
import { THEMES, type ThemeName } from './themes.ts';

export const DIST = resolve(process.env.CETERIS_DIST ?? 'dist');
export const TABS = ['Summary', 'Score functions', 'Partition', 'Checks', 'Decide'];
export const DONE: PanelStatus = { kind: 'done', dataset: 'unchanged', saved: false };

// Requests to this address are answered inside the browser's driver, and never reach a socket.
const ORIGIN = 'http://127.0.0.1';
const PAGE = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Panel</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-n'; style-src 'nonce-n'">
<meta property="csp-nonce" content="n"><link rel="stylesheet" nonce="n" href="panel.css"></head>
<body><div id="app"></div><script nonce="n" src="panel.js"></script></body></html>`;

/** The Chromium on the PATH, or else the one that Playwright installed. */
export async function launchBrowser(): Promise<Browser> {
  const executablePath = (await which('chromium', { nothrow: true })) ?? undefined;
  return chromium.launch({
    executablePath,
    // Headless Chromium hides its scrollbars, which take width from the page in the editor.
    ignoreDefaultArgs: ['--hide-scrollbars'],
    args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
}

/** Collects exceptions and console errors, which include what the content security policy blocks. */
export async function collectErrors(page: Page): Promise<string[]> {
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.addInitScript(
    `addEventListener('securitypolicyviolation', (event) => console.error('Blocked: ' + event.violatedDirective))`,
  );
  return errors;
}

export class MockEditor {
  readonly posted: PanelMessage[] = [];
  readonly page: Page;
  readonly errors: string[];

  private constructor(page: Page, errors: string[]) {
    this.page = page;
    this.errors = errors;
  }

  static async open(
    browser: Browser,
    {
      width = 600,
      height = 900,
      theme = 'light' as ThemeName,
      scale = 1,
      page: pageName = 'result',
    } = {},
  ): Promise<MockEditor> {
    const page = await browser.newPage({ viewport: { width, height }, deviceScaleFactor: scale });
    const editor = new MockEditor(page, await collectErrors(page));
    await installLabelAudit(page);
    await page.route('**/*', (route) => {
      const { pathname } = new URL(route.request().url());
      return pathname.startsWith('/panel.')
        ? route.fulfill({ path: join(DIST, pathname) })
        : route.fulfill({
            contentType: 'text/html',
            body: PAGE.replace('id="app"', `$& data-page="${pageName}"`),
          });
    });
    await page.exposeFunction('record', (message: PanelMessage) => editor.posted.push(message));
    await page.addInitScript(`window.acquireVsCodeApi = () => ({
      postMessage: (message) => record(message),
      getState: () => JSON.parse(sessionStorage.state ?? 'null') ?? undefined,
      setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    })`);
    await editor.load(theme);
    return editor;
  }

  /** Loads the page afresh, as VS Code does when a hidden panel is shown again. */
  async load(theme: ThemeName = 'light'): Promise<void> {
    await this.page.goto(ORIGIN);
    await this.setTheme(theme);
  }

  async setTheme(name: ThemeName): Promise<void> {
    const { bodyClass, colours } = THEMES[name];
    const variables = {
      ...colours,
      'font-family': 'Inter, system-ui, sans-serif',
      'font-size': '13px',
    };
    const css = Object.entries(variables).map(([key, value]) => `--vscode-${key}: ${value}`);
    await this.page
      .evaluate(`document.documentElement.style.cssText = ${JSON.stringify(css.join(';'))};
      document.body.className = document.body.dataset.vscodeThemeKind = '${bodyClass}'`);
  }

  /** Delivers a message, and waits until what it changed is painted. */
  async send(message: HostMessage | TablesMessage): Promise<void> {
    await this.page.evaluate(
      `dispatchEvent(new MessageEvent('message', { data: JSON.parse(${JSON.stringify(JSON.stringify(message))}) }))`,
    );
    await this.waitForPaint();
  }

  async show(result: Result, status = DONE): Promise<void> {
    await this.send({ type: 'status', title: 'Analysis', status });
    await this.send({ type: 'result', result });
  }

  async openTab(name: string): Promise<void> {
    await this.page.getByRole('tab', { name }).click();
    await this.page.getByRole('heading', { level: 2, name }).waitFor({ state: 'attached' });
    await this.waitForPaint();
  }

  async waitForPaint(): Promise<void> {
    for (let frame = 0; frame < 3; frame++)
      await this.page.evaluate('new Promise(requestAnimationFrame)');
  }
}
