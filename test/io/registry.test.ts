import { readFileSync } from 'node:fs';
import { matchesGlob } from 'node:path';
import { expect, test } from 'vitest';
import { updateFilePatterns } from '../../scripts/file-patterns.ts';
import extensions from '../../src/io/formats/extensions.json' with { type: 'json' };
import { DATASET_GLOB, DATASET_PATTERN } from '../../src/io/formats/file-patterns.ts';
import { FILE_FORMATS, findFormat } from '../../src/io/formats/registry.ts';

test('extensions.json and package.json are what scripts/write-file-patterns.ts writes', () => {
  expect(extensions).toEqual(FILE_FORMATS.flatMap((format) => format.extensions));
  const manifest = readFileSync('package.json', 'utf8');
  expect(updateFilePatterns(manifest)).toBe(manifest);
  const [{ when }] = JSON.parse(manifest).contributes.menus['explorer/context'];
  expect(when).toContain(String(DATASET_PATTERN));
});

test.each([
  ['data/Trial.DTA', 'Stata'],
  ['data/trial.Csv.GZ', 'gzipped text'],
  ['data/trial.sas7bdat', 'SAS'],
  ['data/TRIAL.XLSX', 'Excel'],
])('%s is offered, and read as %s', (path, name) => {
  expect([DATASET_PATTERN.test(path), matchesGlob(path, DATASET_GLOB)]).toEqual([true, true]);
  expect(findFormat(path).name).toBe(name);
});

test('any other name is read as delimited text, but not offered', () => {
  expect(findFormat('trial.dat').name).toBe('delimited text');
  expect(['trial.dat', 'code.tar.gz'].filter((name) => DATASET_PATTERN.test(name))).toEqual([]);
});
