import { expect, it } from 'vitest';
import { createLabels } from '../../src/extension/analyses/labels.ts';
import { toFileSuffix } from '../../src/extension/plain-text.ts';
import { requestSchema } from '../../src/schema/request.ts';

/** The labels of runs that each change a common request, oldest first. */
function listLabels(...runs) {
  const entries = runs.map(({ name, title = 'a → y', inputs, ...changes }, index) => ({
    id: `${index}-0`,
    fileName: 'study-a-y.ceteris.json',
    title,
    name,
    inputs: {
      request: requestSchema.parse({
        treatment: 'a',
        outcome: 'y',
        covariates: ['age', 'sex'],
        ...changes,
      }),
      directory: '.',
      sha256: 'first',
      rowCount: 1000,
      ...inputs,
    },
  }));
  const labels = createLabels(entries.toReversed());
  return entries.map(({ id }) => labels.get(id));
}

it.each([
  [
    [{}, { title: 'b → y', seed: 2 }],
    [undefined, undefined],
  ],
  [
    [{}, { covariates: ['age'] }],
    ['with sex', 'without sex'],
  ],
  [
    [{}, { covariates: ['sex', 'age'] }],
    ['run 1', 'run 2'],
  ],
  [
    [{}, { estimand: 'att' }, { seed: 2 }],
    ['run 1', 'estimand: att', 'seed: 2'],
  ],
  [
    [{}, { settings: { 'tree.alpha': '0.1' } }],
    ['tree.alpha: default', 'tree.alpha: 0.1'],
  ],
  [
    [{}, { inputs: { sha256: 'second', rowCount: 1001 } }],
    ['1,000 rows', '1,001 rows'],
  ],
  [
    [{}, { inputs: { sha256: 'second' } }],
    ['data version 1', 'data version 2'],
  ],
  [
    [{}, { inputs: { sha256: undefined } }],
    ['run 1', 'run 2'],
  ],
  [
    [{ inputs: { directory: 'old' } }, { name: 'Main' }],
    ['in old', 'Main'],
  ],
  [
    [{}, {}, { seed: 2 }, { seed: 2 }],
    ['run 1, seed: 1', 'run 2, seed: 1', 'run 3, seed: 2', 'run 4, seed: 2'],
  ],
])('labels the runs %j', (runs, expected) => {
  expect(listLabels(...runs)).toEqual(expected);
});

it('numbers entries of the first release, which stored no request', () => {
  const entries = ['1-0', '2-0'].map((id) => ({ id, title: 'a → y', fileName: 'study' }));
  expect([...createLabels(entries).values()]).toEqual(['run 1', 'run 2']);
});

it('gives long labels different file names of bounded length', () => {
  const suffixes = ['1', '2'].map((end) => toFileSuffix(`${'血圧/'.repeat(40)}${end}`));
  expect(suffixes[0]).not.toBe(suffixes[1]);
  expect(Buffer.byteLength(suffixes[0])).toBeLessThan(60);
  expect(toFileSuffix('estimand: att')).toBe('estimand_att');
});
