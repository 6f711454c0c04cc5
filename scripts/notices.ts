// The licence notices of the libraries that are inside the bundles.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_DIRECTORY = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

async function readNotice(directory: string): Promise<{ title: string; text: string }> {
  const { name, version, license, author } = JSON.parse(
    await readFile(join(directory, 'package.json'), 'utf8'),
  );
  const files = (await readdir(directory)).filter((file) => LICENCE_FILE.test(file)).sort();
  const texts = await Promise.all(files.map((file) => readFile(join(directory, file), 'utf8')));
  const owner = author ? `, by ${author.name ?? author}` : '';
  return {
    title: `${name} ${version} (${license}${owner})`,
    text: texts.join('\n').trim() || `Licensed under ${license}; the package ships no text of it.`,
  };
}

/** Writes each distinct licence text once, under the packages that carry it. */
export async function writeNotices(metafiles: Metafile[], outputDirectory: string): Promise<void> {
  const inputs = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .filter((input) => !input.startsWith('(disabled)'));
  const directories = new Set(inputs.flatMap((input) => PACKAGE_DIRECTORY.exec(input)?.[0] ?? []));
  const titlesByText = new Map<string, string[]>();
  for (const directory of [...directories].sort((a, b) => a.localeCompare(b))) {
    const { title, text } = await readNotice(directory);
    titlesByText.getOrInsert(text, []).push(title);
  }
  const sections = [...titlesByText].map(([text, titles]) => `${titles.join('\n')}\n\n${text}`);
  const notices = ['Ceteris bundles these libraries.', ...sections];
  await writeFile(
    join(outputDirectory, 'THIRD-PARTY-NOTICES.txt'),
    `${notices.join(`\n\n${'='.repeat(80)}\n\n`)}\n`,
  );
}
