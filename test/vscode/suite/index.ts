import { TIMEOUT_MS } from '../driver/wait.ts';

/** Called by VS Code inside the extension host. */
export async function run() {
  // Mocha is an ES module, and this bundle is CommonJS.
  const { default: Mocha } = await import('mocha');
  const mocha = new Mocha({ timeout: 2 * TIMEOUT_MS, slow: 0, color: false, failZero: true });
  // The tests are in this bundle, so Mocha has no file to load, and is told to set up its globals.
  mocha.suite.emit('pre-require', globalThis, __filename, mocha);
  await import('./extension.test.ts');
  // Last, so that the log covers every other test.
  await import('./host-log.test.ts');
  const failureCount = await new Promise<number>((done) => mocha.run(done));
  if (failureCount > 0) throw new Error(`${failureCount} tests failed.`);
}
