import { build } from 'esbuild';
import { expect, it } from 'vitest';

// The extension host loads the bundle on activation. Models and file readers belong in the child process.
it('the extension bundles no model, design or file reader', async () => {
  const { metafile } = await build({
    entryPoints: ['src/extension/main.ts'],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  });
  const forbidden = /^src\/(engine\/(designs|effects|learners)\/|io\/(binary\/|formats\/registry))/;
  expect(Object.keys(metafile.inputs).filter((path) => forbidden.test(path))).toEqual([]);
});
