import { expect, test } from 'vitest';
import { learnNumericFeature } from '../../src/engine/data/encoding/numeric-feature.ts';
import { tabulate } from '../../src/engine/numeric/arrays.ts';
import { routeRows } from '../../src/engine/rules/route.ts';
import { formatRule } from '../../src/engine/rules/format-rule.ts';

const numeric = (name, value) => learnNumericFeature(name, tabulate(1000, value));
const categorical = (name, levels) => ({ kind: 'categorical', name, levels, pooled: [] });
const features = [
  numeric('age', (i) => 20 + (i % 60)),
  numeric('sex', (i) => i % 2),
  numeric('dose', (i) => (i < 990 ? 0 : (i - 989) / 10) + (i < 975 ? 0 : i / 1e4)),
  categorical('smokes', ['no', 'yes']),
  categorical('region', ['north', 'south', 'east', 'west', 'centre']),
];
const left = (feature, rest) => ({ split: { feature, ...rest }, left: true });
const right = (feature, rest) => ({ split: { feature, ...rest }, left: false });

test.each([
  ['all rows', []],
  ['age ≤ 52', [left('age', { threshold: 60 }), left('age', { threshold: 52 })]],
  [
    '40 < age ≤ 52 and sex = 0',
    [
      left('age', { threshold: 52 }),
      left('sex', { threshold: 0, values: [0, 1] }),
      right('age', { threshold: 40 }),
    ],
  ],
  ['sex = 1', [right('sex', { threshold: 0, values: [0, 1] })]],
  ['dose > 0', [right('dose', { threshold: 0 })]],
  ['age ≤ 0.0004', [left('age', { threshold: 0.0004 })]],
  ['smokes = no', [left('smokes', { level: 'yes' })]],
  ['region = east', [left('region', { level: 'west' }), right('region', { level: 'east' })]],
  ['region ≠ west', [left('region', { level: 'west' })]],
  ['region = north or centre', ['south', 'east', 'west'].map((level) => left('region', { level }))],
  [
    '(age > 52 or missing) and smokes = yes',
    [right('age', { threshold: 52, missingLeft: false }), right('smokes', { level: 'yes' })],
  ],
  ['age is recorded', [left('age', { isMissing: true })]],
  [
    'age is missing',
    [left('age', { threshold: 52, missingLeft: true }), right('age', { isMissing: true })],
  ],
])('a path reads "%s"', (words, steps) => {
  expect(formatRule(steps, features)).toBe(words);
});

test.each([
  [{ threshold: 30, missingLeft: true }, 'LRL'],
  [{ threshold: 30, missingLeft: false }, 'LRR'],
  [{ threshold: 30 }, 'LRR'],
  [{ threshold: 60 }, 'LRL'],
  [{ isMissing: true }, 'LLR'],
])('%j routes 30, 70 and a gap to %s', (split, paths) => {
  const nodes = [{ path: '', feature: 'age', ...split }, { path: 'L' }, { path: 'R' }];
  const x = { rowCount: 3, features: [features[0]], columns: [Float64Array.of(30, 70, NaN)] };
  expect(Array.from(routeRows({ nodes }, x), (leaf) => nodes[leaf].path).join('')).toBe(paths);
});
