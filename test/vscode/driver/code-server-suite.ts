// Takes the arguments that @vscode/test-electron gives to desktop VS Code, and runs the suite in code-server.
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { startCodeServer } from './code-server.ts';

const STARTUP_LOG_PATTERN = /^(Ignoring fetching|Creati|Resolv|Updating additional|\[)/;

async function main() {
  const stringOption = { type: 'string', default: '' } as const;
  const { values, positionals } = parseArgs({
    strict: false,
    options: { 'user-data-dir': stringOption, 'extensions-dir': stringOption },
  });
  const flags = ['user-data-dir', 'extensions-dir'].map((name) => `--${name}=${values[name]}`);
  const configDirectory = dirname(String(values['user-data-dir']));
  const { page, address, close } = await startCodeServer(configDirectory, [
    ...flags,
    '--disable-workspace-trust',
  ]);
  const payload = ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [
    name,
    `vscode-remote://${address.host}${values[name]}`,
  ]);
  address.searchParams.set('folder', positionals[0]);
  address.searchParams.set('payload', JSON.stringify(payload));

  await page.exposeFunction('codeAutomationLog', (_type: string, args: unknown[]) => {
    if (!STARTUP_LOG_PATTERN.test(String(args[0]))) console.log(...args);
  });
  process.exitCode = await new Promise<number>((resolve, reject) => {
    page.on('crash', () => resolve(1));
    page
      .exposeFunction('codeAutomationExit', resolve)
      .then(() => page.goto(address.href))
      .catch(reject);
  });
  await close();
}

void main();
