import {
  linkSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import {
  createExportKind,
  REPORT_OUTPUT,
  RESULT_OUTPUT,
  SCORES_OUTPUT,
} from '../../src/io/output-kinds.ts';
import { checkDestination, writeAtomically } from '../../src/io/write.ts';
import { temporaryDirectory } from './tables.ts';

let outputDirectory;
const getPath = (name) => join(outputDirectory, name);
const readFiles = () =>
  Object.fromEntries(
    readdirSync(outputDirectory).map((name) => [name, readFileSync(getPath(name), 'utf8')]),
  );
beforeEach(() => {
  outputDirectory = mkdtempSync(join(temporaryDirectory, 'write'));
  writeFileSync(getPath('old'), 'earlier');
});

test('the earlier file stands until the new one is whole', async () => {
  async function* chunks() {
    yield 'one, ';
    yield readFileSync(getPath('old'), 'utf8');
  }
  await writeAtomically(getPath('old'), chunks(), []);
  expect(readFiles()).toEqual({ old: 'one, earlier' });
});

test.each(['old', 'new'])('a disk that fills while %s is written loses nothing', async (name) => {
  async function* chunks() {
    yield 'half';
    throw Object.assign(new Error('no space'), { code: 'ENOSPC', syscall: 'write' });
  }
  await expect(writeAtomically(getPath(name), chunks(), [])).rejects.toThrow(/the disk is full/);
  expect(readFiles()).toEqual({ old: 'earlier' });
});

test('two writes at once leave one of them whole', async () => {
  const texts = ['a', 'b'].map((letter) => letter.repeat(1e6));
  await Promise.all(texts.map((text) => writeAtomically(getPath('old'), text, [])));
  expect(texts).toContain(readFiles().old);
  expect(readdirSync(outputDirectory)).toEqual(['old']);
});

test.skipIf(process.platform === 'win32')('no link leads a write onto an input', async () => {
  symlinkSync('old', getPath('soft'));
  linkSync(getPath('old'), getPath('hard'));
  symlinkSync('.', getPath('here'));
  for (const [path, input] of [
    ['old', 'old'],
    ['soft', 'old'],
    ['old', 'soft'],
    ['hard', 'old'],
    ['here/old', 'old'],
  ]) {
    await expect(writeAtomically(getPath(path), 'new', [getPath(input)])).rejects.toThrow(
      /overwrite an input/,
    );
  }
  expect(readFileSync(getPath('old'), 'utf8')).toBe('earlier');
});

test('a folder is not written over, nor one made up', async () => {
  await expect(writeAtomically(outputDirectory, '', [])).rejects.toThrow(/it is a folder/);
  await expect(writeAtomically(getPath('absent/new'), '', [])).rejects.toThrow(
    /no such file or folder/,
  );
});

test.each([
  [RESULT_OUTPUT, '{"formatVersion":1}'],
  [REPORT_OUTPUT, '<!doctype html>\n<title>Ceteris report</title>'],
  [SCORES_OUTPUT, 'age,cate,cate_lower,cate_upper,leaf,supported\n'],
  [createExportKind(Buffer.from('age,Score\n1,2\n')), 'age,Score\n3,4\n'],
])('$name replaces only its own kind, or an empty file', async (kind, earlier) => {
  for (const content of [earlier, '']) {
    writeFileSync(getPath('old'), content);
    await writeAtomically(getPath('old'), 'new', [], kind);
    expect(readFiles()).toEqual({ old: 'new' });
  }
  for (const content of ['age,drug\n1,2\n', '{"name":"a"}', '<!doctype html>']) {
    writeFileSync(getPath('old'), content);
    await expect(writeAtomically(getPath('old'), 'new', [], kind)).rejects.toThrow(
      /exists and is not/,
    );
    expect(readFiles()).toEqual({ old: content });
  }
});

test.each(['old/new', 'new/', 'n'.repeat(250)])(
  'an unusable path is refused beforehand (%#)',
  async (name) => {
    await expect(checkDestination(getPath(name), [])).rejects.toMatchObject({
      code: 'cannot-write',
    });
    expect(readFiles()).toEqual({ old: 'earlier' });
  },
);
