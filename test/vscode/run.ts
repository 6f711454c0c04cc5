// Usage: npm run test:vscode -- [suite] [walk] [--grep TEXT]
import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import Mocha from 'mocha';
import { codeServerPrefix } from './driver/code-server.ts';
import { Profile } from './driver/profile.ts';
import { TIMEOUT_MS } from './driver/wait.ts';

/** Writes an executable that replaces desktop VS Code in `runTests`, and returns its path. */
function writeCodeServerLauncher({ root }: Profile) {
  const path = join(root, 'code');
  const script = '#!/bin/sh\nexec node test/vscode/driver/code-server-suite.ts "$@"\n';
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

/** Runs the tests that execute inside the extension host. */
async function runHostTests() {
  const outfile = resolve('.vscode-test', 'suite.cjs');
  await build({
    entryPoints: [join(import.meta.dirname, 'suite', 'index.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    external: ['vscode', 'mocha'],
  });
  const profile = new Profile();
  try {
    await runTests({
      vscodeExecutablePath: codeServerPrefix && writeCodeServerLauncher(profile),
      extensionDevelopmentPath: resolve(),
      extensionTestsPath: outfile,
      launchArgs: [profile.workspace, ...profile.flags],
    });
  } finally {
    profile.remove();
  }
}

/** Runs the tests that drive the installed VSIX through Playwright. */
async function runEndToEndTests(grep?: string) {
  const mocha = new Mocha({ timeout: 3 * TIMEOUT_MS, slow: 0, grep, failZero: true });
  const testDirectory = join(import.meta.dirname, 'walk');
  for (const file of readdirSync(testDirectory))
    if (file.endsWith('.test.ts')) mocha.addFile(join(testDirectory, file));
  await mocha.loadFilesAsync();
  const failureCount = await new Promise<number>((resolveCount) =>
    mocha.run(resolveCount).on('fail', (_test, error: Error) => console.error(error.message)),
  );
  if (failureCount > 0)
    throw new Error(`${failureCount} tests failed. Their screenshots are in .vscode-test/.`);
}

// Mocha leaves an `unhandledRejection` listener installed, so the exit code is set explicitly.
function reportFailure(error: unknown) {
  console.error(error);
  process.exitCode = 1;
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { grep: { type: 'string' } },
    allowPositionals: true,
  });
  const isSelected = (part: string) => positionals.length === 0 || positionals.includes(part);
  if (isSelected('suite')) await runHostTests().catch(reportFailure);
  if (isSelected('walk')) await runEndToEndTests(values.grep).catch(reportFailure);
}

main().catch(reportFailure);
