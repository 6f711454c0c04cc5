// Usage: npm run bench -- [SUITE...] [--scale 0.1]
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Suite } from './suite.ts';

const { values, positionals } = parseArgs({
  options: { scale: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const suiteNames = readdirSync(join(import.meta.dirname, 'suites')).map((file) =>
  basename(file, '.ts'),
);
const unknownName = positionals.find((name) => !suiteNames.includes(name));
if (unknownName)
  throw new Error(`No suite "${unknownName}". Choose from: ${suiteNames.join(', ')}.`);

const scaleDrawCount = (defaultCount: number): number =>
  Math.max(1, Math.round(defaultCount * Number(values.scale)));

for (const name of positionals.length > 0 ? positionals : suiteNames) {
  const { suite }: { suite: Suite } = await import(`./suites/${name}.ts`);
  console.log(`\n## ${name}\n\n| Figure | Measured | Reference |\n|---|---|---|`);
  for await (const { label, measured, reference = '' } of suite({ draws: scaleDrawCount })) {
    console.log(`| ${label} | ${measured} | ${reference} |`);
  }
}
