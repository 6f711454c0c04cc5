import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { toFileStem, escapeMarkup } from '../../src/extension/plain-text.ts';

const pieces = fc.constantFrom(
  '$',
  '(',
  ')',
  '[',
  ']',
  'zap',
  'https:',
  '//',
  'command:',
  '\\',
  'é',
);

it('plain text holds no icon or link, and reads the same', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 12 }), (text) => {
      expect(escapeMarkup(text)).not.toMatch(/\$\(|\]\(|:\/\//);
      expect(escapeMarkup(text).replaceAll('\u2060', '')).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('plain text has no control codes', () => {
  expect(escapeMarkup('a\r\nb\u001b[31m')).toBe('a b [31m');
});

it('a file stem has no separators, and fits a file name', () => {
  expect(toFileStem('../étude 1', 'a/b\\c:d', '?')).toBe('étude_1-a_b_c_d');
  expect(Buffer.byteLength(toFileStem(...Array(3).fill('治'.repeat(200))))).toBeLessThan(200);
});
