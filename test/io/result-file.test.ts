import { mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { estimators } from '../../src/engine/effects/registry.ts';
import {
  parseResult,
  readResult,
  createResultJsonSchema,
  writeResult,
} from '../../src/io/result-file.ts';
import { SCORES_OUTPUT } from '../../src/io/output-kinds.ts';
import { scoreDataset } from '../../src/jobs/score.ts';
import {
  estimateStudy,
  temporaryDirectory,
  writeSource,
  generateStudyRows,
  toText,
} from './tables.ts';

const FIXTURES = 'test/fixtures/v1';
const fixture = (name) => readFileSync(join(FIXTURES, name), 'utf8');
const names = readdirSync(FIXTURES).flatMap(
  (file) => /^(.*)\.ceteris\.json$/.exec(file)?.[1] ?? [],
);

async function expectPredictions(result, expectedCsv) {
  const parse = (text) => Papa.parse(text.trimEnd(), { dynamicTyping: true }).data;
  const frozen = parse(expectedCsv);
  const text = toText(frozen.map((row) => row.slice(0, 2)));
  let output = '';
  for await (const chunk of scoreDataset(result, { name: 'new.csv', text })) output += chunk;
  const near = (cell) => (typeof cell === 'number' ? expect.closeTo(cell, 6) : cell);
  expect(parse(output)).toEqual(frozen.map((row) => row.map(near)));
}

test('media/result.schema.json is what scripts/write-schema.ts writes', () => {
  expect(JSON.parse(readFileSync('media/result.schema.json', 'utf8'))).toEqual(
    createResultJsonSchema(),
  );
});

describe('a version 1 file', () => {
  test('keeps the name ICNN if MC dropout drew its curves', () => {
    const saved = JSON.parse(fixture('icnn.ceteris.json'));
    saved.request.settings = { uncertainty: 'dropout' };
    expect(parseResult(JSON.stringify(saved))).toMatchObject({
      request: { estimator: 'icnn' },
      model: { estimator: 'icnn' },
      contrasts: [{ scores: { model: 'icnn', label: 'ICNN' } }],
    });
  });

  test.each(names)('of %s opens whole, and predicts what it did', async (name) => {
    const result = await readResult(join(FIXTURES, `${name}.ceteris.json`));
    // What release 0.1.0 called ICNN or R-NAM was the Bayesian GAM.
    const saved = JSON.parse(
      fixture(`${name}.ceteris.json`)
        .replaceAll('"icnn"', '"bayesian-gam"')
        .replace('"r-nam","parameters"', '"bayesian-gam","parameters"')
        .replaceAll('ICNN', 'Bayesian GAM')
        .replaceAll('R-NAM', 'Bayesian GAM without pairs'),
    );
    for (const { scores } of result.contrasts)
      expect(scores?.model ?? 'bayesian-gam').toBe('bayesian-gam');
    expect({ ...result, formatVersion: 1, checksum: saved.checksum }).toMatchObject(saved);
    expect(result).toMatchObject({ formatVersion: 2, version: '0.1.0', design: 'adjusted' });

    await expectPredictions(result, fixture(`${name}.csv`));
  });
});

test.each([...estimators.map(({ name }) => name), 'three-arms'])(
  'a version 2 file of %s opens whole, and predicts what it did',
  async (name) => {
    const path = `test/fixtures/v2/${name}`;
    const result = await readResult(`${path}.ceteris.json`);
    const saved = JSON.parse(readFileSync(`${path}.ceteris.json`, 'utf8'));
    expect({ ...result, checksum: saved.checksum }).toMatchObject(saved);
    await expectPredictions(result, readFileSync(`${path}.csv`, 'utf8'));
  },
);

describe('a damaged file', () => {
  const text = fixture('icnn.ceteris.json');
  const altered = (change) => JSON.stringify({ ...JSON.parse(text), ...change });

  test.each([
    ['', /is empty/],
    [text.slice(0, 999), /not complete JSON/],
    ['null', /no format version/],
    [altered({ formatVersion: 3 }), /newer version.*Update/],
    [altered({ arms: 'two' }), /field "arms"/],
    [altered({ contrasts: [] }), /contrasts do not match/],
    [text.replace(/"center":\d/, '$&1'), /changed after it was saved/],
  ])('%# is refused by name', (content, cause) => {
    expect(() => parseResult(content, 'a.ceteris.json')).toThrow(cause);
    expect(() => parseResult(content, 'a.ceteris.json')).toThrow(/^"a.ceteris.json"/);
  });

  test('with no checksum is still caught before any row is scored', async () => {
    const model = { estimator: 'icnn', parameters: {} };
    const result = parseResult(altered({ model, checksum: undefined }));
    await expect(scoreDataset(result, writeSource('age,site\n1,a\n')).next()).rejects.toThrow(
      /damaged/,
    );
  });

  test('is not one that an editor has only reformatted', async () => {
    const { path } = writeSource(
      `\uFEFF${JSON.stringify(JSON.parse(text), undefined, 2)}`,
      'a.json',
    );
    expect(await readResult(path)).toEqual(parseResult(text));
  });
});

test('a result finds its dataset after the two have moved together', async () => {
  mkdirSync(join(temporaryDirectory, 'here/results'), { recursive: true });
  const result = await estimateStudy(writeSource(toText(generateStudyRows()), 'here/study.csv'));
  await writeResult(join(temporaryDirectory, 'here/results/a.ceteris.json'), result);
  renameSync(join(temporaryDirectory, 'here'), join(temporaryDirectory, 'there'));
  const path = join(temporaryDirectory, 'there/results/a.ceteris.json');
  expect(JSON.parse(readFileSync(path, 'utf8')).dataset.path).toBe('../study.csv');
  expect((await readResult(path)).dataset.path).toBe(join(temporaryDirectory, 'there/study.csv'));
});

test.each([
  ['no nodes', () => []],
  ['a lost child', (nodes) => nodes.slice(0, -1)],
  ['a repeated node', (nodes) => [...nodes, nodes[1]]],
  ['an unknown covariate', (nodes) => nodes.with(0, { ...nodes[0], feature: 'absent' })],
])('a tree with %s is refused', (_, damageNodes) => {
  const saved = JSON.parse(fixture('bicause-tree.ceteris.json'));
  const { tree } = saved.contrasts[0];
  tree.nodes = damageNodes(tree.nodes);
  expect(() => parseResult(JSON.stringify(saved))).toThrow(/is damaged.*its tree/);
});

test('scores of a yes/no outcome can state their unit, and are still recognised as scores', async () => {
  const scoreFixture = async (name) => {
    const result = await readResult(join(FIXTURES, `${name}.ceteris.json`));
    const source = writeSource('age,site\n40,a\n');
    const chunks = await Array.fromAsync(
      scoreDataset(result, source, undefined, { withUnit: true }),
    );
    return chunks.join('');
  };
  const text = await scoreFixture('three-arms');
  expect(text).toMatch(/,cate_unit\s+.*,probability \(1 = 100 percentage points\)\s*$/);
  expect(SCORES_OUTPUT.matches(text)).toBe(true);
  expect(await scoreFixture('icnn')).not.toContain('cate_unit');
});
