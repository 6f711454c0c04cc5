import * as fc from 'fast-check';
import { marked } from 'marked';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { TABLE_FORMATS } from '../../src/schema/tables/formats/registry.ts';
import { createTableOfNames, SPECIAL_NAMES } from './examples.ts';

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"' };

/** The text of each `tag` of `html`. An element inside one stays as markup, and so fails a comparison. */
function listTexts(html, tag) {
  return [...html.matchAll(new RegExp(`<${tag}(?: [^>]*)?>(.*?)</${tag}>`, 'g'))].map(([, text]) =>
    text
      .replace(/<(?=[/!\w])/g, 'MARKUP')
      .replace(/&#?(\w+);/g, (_, name) => ENTITIES[name] ?? String.fromCodePoint(Number(name))),
  );
}

const HTML_RENDERERS = {
  markdown: (table) => marked.parse(TABLE_FORMATS.markdown.formatTable(table)),
  html: TABLE_FORMATS.html.formatTable,
};

test.each(Object.keys(HTML_RENDERERS))('%s renders any name as its own text', async (format) => {
  const punctuation = fc.string({ minLength: 1 }).filter((text) => text.trim() === text);
  const examples = [...SPECIAL_NAMES, 'www.example.org', 'https://example.org', '---', '1)'];
  await fc.assert(
    fc.property(punctuation, (name) => {
      const html = HTML_RENDERERS[format](createTableOfNames([name]));
      expect(listTexts(html, 'td').slice(-3)).toEqual([name, name, '−1.2 (−2.3 to 0.5)']);
      expect(listTexts(html, 'p').at(-1)).toBe(name);
    }),
    { seed: 1, numRuns: 500, examples: examples.map((name) => [name]) },
  );
});

test('CSV has unrounded numbers in fields of their own, and no formula', () => {
  const text = TABLE_FORMATS.csv.formatTable(createTableOfNames(SPECIAL_NAMES));
  const [header, ...records] = Papa.parse(text.trimEnd()).data;
  expect(header.slice(2)).toEqual(['Effect', 'Effect: lower', 'Effect: upper']);
  expect(records).toEqual(
    SPECIAL_NAMES.map((name) => name.replace(/^[=@-]/, "'$&")).map((name) => [
      name,
      name,
      '-1.234',
      '-2.345',
      '0.456',
    ]),
  );
});

test.each(Object.keys(TABLE_FORMATS))(
  '%s has no control code, and no line break in a name',
  (format) => {
    const text = TABLE_FORMATS[format].formatTable(
      createTableOfNames(['one\r\n\ntwo\u001B[0m\u202E']),
    );
    expect(text).toContain('one two');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  },
);
