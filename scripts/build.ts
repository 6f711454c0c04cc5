// Bundles each runtime into dist/.
import { copyFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { writeNotices } from './notices.ts';

const OUTPUT_DIRECTORY = 'dist';
/** Libraries that few runs need. Each is a separate bundle, compiled only when it is imported. */
const LAZY_LIBRARIES = [
  '@tensorflow/tfjs-core',
  '@tensorflow/tfjs-backend-wasm',
  'hyparquet',
  'hyparquet-compressors',
  'hyparquet/src/column.js',
  'jschardet',
  'numfmt',
  'yauzl',
];
const getBundleName = (library: string): string =>
  `lib-${library.replace(/\W+/g, '-').replace(/^-/, '')}`;
const lazyLibrariesPlugin: Plugin = {
  name: 'lazy-libraries',
  setup: (builder) =>
    builder.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind !== 'entry-point' && LAZY_LIBRARIES.includes(path)
        ? { path: `./${getBundleName(path)}.js`, external: true }
        : undefined,
    ),
};

/** The lowest runtime is the Node of the VS Code release in `engines.vscode`. */
const nodeOptions: BuildOptions = {
  plugins: [lazyLibrariesPlugin],
  supported: { 'dynamic-import': false },
  platform: 'node',
  target: 'node22',
  define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
  mainFields: ['module', 'main'],
  // TensorFlow.js would fetch models with node-fetch. Ceteris never does, and ships no way to.
  // Piscina loads @napi-rs/nice only to change thread priorities, which Ceteris does not do.
  external: ['vscode', '@tensorflow/tfjs-node', 'node-fetch', '@napi-rs/nice'],
};
const bundles: Record<string, BuildOptions & { entry: string }> = {
  cli: { ...nodeOptions, entry: 'src/cli/main.ts' },
  // VS Code takes the module format from the manifest's "type" unless the name ends in .cjs.
  extension: {
    ...nodeOptions,
    outExtension: { '.js': '.cjs' },
    // Libraries read `navigator` to detect a browser, and the extension host logs each read as an error.
    define: { ...nodeOptions.define, navigator: 'undefined', 'globalThis.navigator': 'undefined' },
    entry: 'src/extension/main.ts',
  },
  child: { ...nodeOptions, entry: 'src/worker/child.ts' },
  thread: { ...nodeOptions, entry: 'src/worker/thread.ts' },
  // Piscina starts each thread from the worker.js beside its own code, which then loads thread.js.
  worker: { ...nodeOptions, entry: 'node_modules/piscina/dist/worker.js' },
  ...Object.fromEntries(
    LAZY_LIBRARIES.map((entry) => [getBundleName(entry), { ...nodeOptions, entry }]),
  ),
  // The panel scores saved models but never trains, so it leaves TensorFlow.js out.
  panel: {
    platform: 'browser',
    target: 'es2024',
    external: ['@tensorflow/*'],
    alias: { '@stdlib/assert-has-generator-support': './webview/has-generators.cjs' },
    entry: 'webview/main.ts',
  },
};

const results = await Promise.all(
  Object.entries(bundles).map(([name, { entry, ...options }]) =>
    build({
      ...options,
      entryPoints: { [name]: entry },
      outdir: OUTPUT_DIRECTORY,
      bundle: true,
      minify: true,
      metafile: true,
      logLevel: 'warning',
    }),
  ),
);

await writeFile(join(OUTPUT_DIRECTORY, 'package.json'), '{ "type": "commonjs" }\n');
await writeNotices(
  results.map(({ metafile }) => metafile),
  OUTPUT_DIRECTORY,
);

for (const file of ['tfjs-backend-wasm.wasm', 'tfjs-backend-wasm-simd.wasm']) {
  const url = import.meta.resolve(`@tensorflow/tfjs-backend-wasm/dist/${file}`);
  await copyFile(fileURLToPath(url), join(OUTPUT_DIRECTORY, file));
}
