import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { describeMethods } from '../../src/engine/methods/paragraph.ts';
import { REFERENCES } from '../../src/engine/methods/references.ts';
import { readResult } from '../../src/io/result-file.ts';
import { escapeLatex, prependLatexMacros } from '../../src/schema/latex.ts';
import { formatBibtex, parseReference } from '../../src/schema/methods/bibtex.ts';
import { METHODS_FORMATS } from '../../src/schema/methods/formats.ts';
import { formatLatexTable } from '../../src/schema/tables/formats/latex.ts';
import { TABLES } from '../../src/schema/tables/registry.ts';
import { mergeTables } from '../../src/schema/tables/side-by-side.ts';
import { temporaryDirectory } from '../io/tables.ts';
import { createTableOfNames, SPECIAL_NAMES } from './examples.ts';

const references = Object.values(REFERENCES);

function runProgram(program, ...args) {
  const { status, stdout } = spawnSync(program, args, {
    cwd: temporaryDirectory,
    encoding: 'latin1',
  });
  expect(status, stdout.slice(-1500)).toBe(0);
  return stdout;
}

/** Compiles `body` in an article with no packages, and returns the log. Draft mode renders no fonts. */
function compileLatex(body) {
  const source = `\\documentclass{article}\n\\begin{document}\n${body}\\end{document}\n`;
  writeFileSync(join(temporaryDirectory, 'paper.tex'), source);
  runProgram('pdflatex', '-interaction=nonstopmode', '-halt-on-error', '-draftmode', 'paper.tex');
  return readFileSync(join(temporaryDirectory, 'paper.log'), 'latin1');
}

test('the special characters of LaTeX are escaped', () => {
  expect(escapeLatex('50% R&D_x #1 $2 {a} −1 é')).toBe(
    String.raw`50\% R\&D\_x \#1 \$2 \{a\} $-$1 é`,
  );
});

test('every reference gives a BibTeX entry with its own key and its citation', () => {
  const entries = references.map(({ full }) => parseReference(full));
  expect(entries.map(({ citation }) => citation)).toEqual(references.map(({ short }) => short));
  expect(new Set(entries.map(({ key }) => key)).size).toBe(entries.length);
  // A source in an unknown style would be read as a publisher.
  expect(entries.filter(({ fields }) => /\d/.test(fields.publisher ?? ''))).toEqual([]);
  expect(formatBibtex([REFERENCES.eValue.full])).toBe(`@article{vanderweele2017sensitivity,
  author = {VanderWeele, T. J. and Ding, P.},
  title = {Sensitivity analysis in observational research: introducing the {E}-value},
  journal = {Annals of Internal Medicine},
  volume = {167},
  number = {4},
  pages = {268--274},
  year = {2017},
}
`);
});

describe.skipIf(!which.sync('pdflatex', { nothrow: true }))('pdfLaTeX', () => {
  test('sets special names, and long and wide tables, within the page', async () => {
    const result = await readResult('test/fixtures/v2/three-arms.ceteris.json');
    const ownTables = Object.values(TABLES).flatMap((table) => table.createTable(result) ?? []);
    const long = createTableOfNames(Array.from({ length: 150 }, (_, index) => `x_${index}`));
    const tables = [
      createTableOfNames(SPECIAL_NAMES),
      ...SPECIAL_NAMES.map((name) => createTableOfNames([name])),
      { ...long, rows: long.rows.map((row) => ({ ...row, section: 'R&D' })), notes: [] },
      ...ownTables,
      ...ownTables.map((table) => mergeTables(Array(5).fill(table), SPECIAL_NAMES.slice(0, 5), '')),
    ];
    const body = `${tables.map(formatLatexTable).join('\\clearpage\n')}\\listoftables\n`;
    compileLatex(body);
    // The second pass reads the captions back.
    expect(
      compileLatex(body).match(/^(Overfull|.*Float too large|Missing character).*\n.*/gm),
    ).toBeNull();
  });

  test('sets or replaces every character from Latin to the mathematical symbols', () => {
    const lines = Array.from({ length: 0x2800 - 0x20 }, (_, index) =>
      escapeLatex(String.fromCodePoint(0x20 + index)),
    );
    expect(compileLatex(prependLatexMacros(`${lines.join('\n')}\n`))).not.toContain(
      'Missing character',
    );
  });

  test('resolves each citation of the methods paragraph through BibTeX', async () => {
    const methods = describeMethods(await readResult('test/fixtures/v1/auto.ceteris.json'));
    const paragraph = METHODS_FORMATS.latex.formatMethods(methods);
    expect(new Set(paragraph.match(/\\cite\{\w+\}/g)).size).toBe(methods.references.length);
    const bibtex = formatBibtex(references.map(({ full }) => full));
    writeFileSync(join(temporaryDirectory, 'works.bib'), bibtex);
    const body = `${paragraph}\\nocite{*}\\bibliographystyle{plain}\\bibliography{works}\n`;
    compileLatex(body);
    expect(runProgram('bibtex', 'paper')).not.toContain('Warning');
    compileLatex(body);
    expect(compileLatex(body)).not.toContain('undefined');
  });
});
