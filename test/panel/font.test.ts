import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Font } from '../../webview/text/font.ts';
import { CHARACTER_WIDTH, useFixedWidthFont } from './fixed-width-font.ts';

useFixedWidthFont();
const wrap = (text: string, length: number) =>
  new Font('serif').wrap(text, CHARACTER_WIDTH * length);

test.each([
  ['blood_pressure_at_week_12 ≤ 140.6', 16, ['blood_pressure_', 'at_week_12', '≤ 140.6']],
  ['site = North Campus', 16, ['site', '= North Campus']],
  ['signup > 2024-06-22 16:00', 20, ['signup', '> 2024-06-22 16:00']],
  ['初診時の血圧', 4, ['初診時の', '血圧']],
  ['👍🏽a👍🏽', 5, ['👍🏽a', '👍🏽']],
])('"%s" wraps at %i characters', (text, length, expected) => {
  expect(wrap(text, length)).toEqual(expected);
});

test('wrapping keeps every character, within the width', async () => {
  const texts = fc.string({
    unit: fc.constantFrom('a', 'bc', ' ', '_', '-x', '血'),
    maxLength: 80,
  });
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 27, max: 40 }), async (text, length) => {
      const lines = wrap(text, length);
      expect(lines.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
      expect(lines.filter((line) => line.length > length)).toEqual([]);
    }),
    { seed: 1 },
  );
});
