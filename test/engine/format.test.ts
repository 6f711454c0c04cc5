import { expect, test } from 'vitest';
import { OUTCOME_KINDS } from '../../src/engine/outcomes/registry.ts';
import { formatEffect, formatPValue, formatShare } from '../../src/schema/format.ts';

test.each([
  [[3.4321, 2.4812, 4.383], false, '3.4 (2.5 to 4.4)'],
  [[1794.3, 479.2, 3109.4], false, '1,800 (500 to 3,100)'],
  [[-0.0693, -0.0812, -0.0574], true, '−6.9 pp (−8.1 to −5.7)'],
  [[-0.001, -1.2, 1.2], false, '0.0 (−1.2 to 1.2)'],
  [[3.43e-9, 2.48e-9, 4.38e-9], false, '3.40e-9 (2.50e-9 to 4.40e-9)'],
])('%j keeps the digits that its interval supports', ([estimate, lower, upper], binary, text) => {
  expect(
    formatEffect({ estimate, lower, upper }, OUTCOME_KINDS[binary ? 'binary' : 'continuous'].scale),
  ).toBe(text);
});

test('a share reads 0% or 100% only when it is exact', () => {
  expect([0, 1e-5, 0.256, 0.9999, 1].map(formatShare)).toEqual([
    '0%',
    '<0.1%',
    '26%',
    '>99.9%',
    '100%',
  ]);
});

test('a tiny p is not shown as 0', () => {
  expect([0, 0.1834].map(formatPValue)).toEqual(['p < 0.001', 'p = 0.18']);
});
