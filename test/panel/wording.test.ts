import { expect, test } from 'vitest';
import type { Contrast, Result } from '../../src/schema/result.ts';
import { getHeterogeneityCaveat } from '../../webview/text/evidence.ts';
import { createFileName } from '../../webview/text/names.ts';

const interval = { estimate: 1, lower: 0, upper: 2 };

test.each([
  ['pass', true, 4, undefined],
  ['info', true, 4, 'do not yet confirm'],
  ['info', false, 4, 'No difference'],
  ['info', false, 0, 'has not been tested'],
])(
  'per-row effects go without a caveat only if held-out rows confirm them (%s, %s, %i groups)',
  (status, detected, groupCount, expected) => {
    const groups = Array.from({ length: groupCount }, () => interval);
    const heterogeneity = { verdict: { status }, detected, pValue: 0.01, groups };
    const caveat = getHeterogeneityCaveat({ checks: { heterogeneity } } as unknown as Contrast, '');
    expect(caveat).toEqual(expected && expect.stringContaining(expected));
  },
);

test('different charts get different file names, which every file system accepts', () => {
  const long = 'baseline_systolic_blood_pressure_'.repeat(4);
  const names = [
    'age',
    'Age',
    'a b',
    'a_b',
    'a/b',
    '%',
    '$',
    `${long}1`,
    `${long}2`,
    '血圧'.repeat(90),
    'bmi',
  ];
  const result = {
    dataset: { name: 'trial.csv' },
    request: { treatment: 'drug', outcome: 'pain' },
    features: names.map((name) => ({ name })),
    contrasts: [],
  };
  const context = { result: result as unknown as Result, contrast: {} as Contrast };
  const fileNames = names.map((name) => createFileName(context, `Shift, by ${name}`, 'png'));
  expect(new Set(fileNames).size).toBe(names.length);
  expect(fileNames.at(-1)).toBe('trial-drug-pain-shift-by-bmi.png');
  for (const fileName of fileNames) {
    expect(fileName).toMatch(/^[\p{L}\d-]+\.png$/u);
    expect(new TextEncoder().encode(fileName).length).toBeLessThan(255);
  }
});
