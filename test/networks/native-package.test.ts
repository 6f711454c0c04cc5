import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { loadNativePackage } from '../../src/engine/learners/networks/native-package.ts';

const directory = mkdtempSync(join(tmpdir(), 'ceteris-native-'));
const packageDirectory = join(directory, 'node_modules', '@tensorflow', 'tfjs-node');
mkdirSync(packageDirectory, { recursive: true });
writeFileSync(
  join(packageDirectory, 'index.js'),
  `const util = require('util');
   exports.results = [null, undefined, 0].map((value) => util.isNullOrUndefined(value));`,
);

const originalDirectory = process.cwd();
const expectedError = { code: 'backend-missing', message: expect.stringContaining('npm install') };

afterEach(() => {
  vi.unstubAllEnvs();
  process.chdir(originalDirectory);
});
afterAll(() => rmSync(directory, { recursive: true }));

test.each([
  ['the directory that it was installed in', directory],
  ['its own directory', packageDirectory],
])('the package loads from %s, with the util functions that it calls', async (_, path) => {
  vi.stubEnv('CETERIS_TFJS_NODE', path);
  expect(await loadNativePackage()).toEqual({ results: [true, true, false] });
});

test('a copy in the working directory is not loaded, and the error says how to install one', async () => {
  vi.stubEnv('CETERIS_TFJS_NODE', '');
  process.chdir(directory);
  await expect(loadNativePackage()).rejects.toMatchObject(expectedError);
});

test('a relative path is rejected', async () => {
  process.chdir(tmpdir());
  vi.stubEnv('CETERIS_TFJS_NODE', `./${relative(tmpdir(), directory)}`);
  await expect(loadNativePackage()).rejects.toMatchObject(expectedError);
});
