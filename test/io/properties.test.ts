import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import iconv from 'iconv-lite';
import { beforeAll, describe, expect, test } from 'vitest';
import { toJsonOutput } from '../../src/cli/json.ts';
import { InputError } from '../../src/schema/errors.ts';
import {
  mapColumn,
  estimateStudy,
  readCells,
  writeSource,
  generateStudyRows,
  toText,
} from './tables.ts';
import { writeSasDataset, writeTransport } from './writers/sas.ts';
import { writeSpss } from './writers/spss.ts';
import { writeStata } from './writers/stata.ts';
import { writeWorkbook } from './writers/workbook.ts';

const seed = 1;

test('separator, decimal mark, encoding, line ending and column order leave the answer alone', async () => {
  const form = fc.record({
    study: fc.nat(1000),
    separator: fc.constantFrom(',', ';', '\t', '|', ' '),
    mark: fc.constantFrom('.', ','),
    encoding: fc.constantFrom('utf8', 'utf16', 'windows-1252'),
    ending: fc.constantFrom('\n', '\r\n', '\r'),
    order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
  });
  const property = fc.asyncProperty(
    form,
    async ({ study, separator, mark, encoding, ending, order }) => {
      const rows = generateStudyRows(120, study);
      const written = rows.map((row) => order.map((j) => String(row[j]).replace('.', mark)));
      const bytes = iconv.encode(toText(written, separator).replaceAll('\n', ending), encoding);
      const { features, contrasts, warnings } = await estimateStudy(rows);
      expect(await estimateStudy(bytes)).toMatchObject({
        features: features.map((feature) => ({ ...feature, format: {} })),
        contrasts,
        warnings,
      });
    },
  );
  await fc.assert(property, { seed, numRuns: 40 });
});

test('one table gives one answer in every format', async () => {
  const variant = fc.record({
    study: fc.nat(1000),
    scale: fc.constantFrom(1, -1e-7, Math.PI, 1e9 / 7),
    gapInterval: fc.integer({ min: 5, max: 200 }),
    isLittleEndian: fc.boolean(),
    word: fc.constantFrom(4, 8),
    method: fc.constantFrom('SASYZCRL', 'SASYZCR2'),
  });
  const property = fc.asyncProperty(variant, async ({ study, scale, gapInterval, ...layout }) => {
    const scaleAge = (age, row) => ((row + 1) % gapInterval === 0 ? null : age * scale);
    const rows = mapColumn('age', scaleAge, generateStudyRows(150, study));
    const text = toText(rows.map((row) => row.map((cell) => cell ?? '')));
    const columnData = rows[0].map((name, j) => ({
      name,
      data: rows.slice(1).map((row) => row[j]),
      type: name === 'city' ? 'STRING' : 'DOUBLE',
    }));
    const files = {
      'csv.gz': gzipSync(text),
      xlsx: writeWorkbook([{ rows }]),
      parquet: new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 64 })),
      dta: writeStata(rows, layout),
      sav: writeSpss(rows, layout),
      xpt: writeTransport(rows),
      sas7bdat: writeSasDataset(rows, layout),
    };
    const { contrasts, model } = await estimateStudy(text);
    for (const [extension, bytes] of Object.entries(files)) {
      const result = await estimateStudy(writeSource(bytes, `data.${extension}`));
      expect([result.contrasts, result.model], extension).toEqual([contrasts, model]);
    }
  });
  await fc.assert(property, { seed, numRuns: 16 });
});

test('the order of the covariates leaves the whole default analysis alone', async () => {
  const rows = generateStudyRows();
  const [first, second] = await Promise.all(
    [
      ['age', 'city'],
      ['city', 'age'],
    ].map((covariates) => estimateStudy(rows, { covariates, estimator: 'auto', fitOnly: false })),
  );
  // Table 1 and the projection list the covariates as the request does.
  const listFindings = ({ contrasts }) =>
    contrasts.map(({ baseline, projection, ...others }) => ({
      ...others,
      baseline: new Set(baseline.characteristics),
      slopes: Object.fromEntries(
        projection.terms.map(({ column, term, estimate }) => [
          column + term,
          estimate.toPrecision(5),
        ]),
      ),
    }));
  expect(listFindings(second)).toEqual(listFindings(first));
  expect(second.model).toEqual(first.model);
  expect(toJsonOutput(second).covariates).toEqual(['city', 'age']);
});

test('any finite number is read back exactly', async () => {
  const numbers = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), { minLength: 1 });
  const property = fc.asyncProperty(numbers, async (values) => {
    const text = toText([['x', 'y'], ...values.map((value) => [value, 0.5])]);
    expect((await readCells({ name: 'a', text })).cells.x).toEqual(
      values.map((value) => value + 0),
    );
  });
  await fc.assert(property, { seed, numRuns: 200 });
});

describe('the reader succeeds, or fails with one of our own messages', () => {
  const expectInputError = (error) => expect(error).toBeInstanceOf(InputError);
  const piece = fc.oneof(
    fc.constantFrom(...',,,;\t| \n\n\n\r""\0\uFEFF%$-.'.split('')),
    fc.constantFrom(
      '1',
      '1,234',
      '1.234',
      '1e999',
      'NA',
      '01/02/2024',
      '9999-12-31 99:99',
      'Total',
    ),
    fc.constantFrom('sep=;\n', 'sep="\n', '__proto__', '<5', '-999'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );

  test('on any text', async () => {
    const property = fc.asyncProperty(fc.array(piece, { size: 'medium' }), async (pieces) => {
      await readCells({ name: 'a', text: pieces.join('') }).catch(expectInputError);
    });
    await fc.assert(property, { seed, numRuns: 1500 });
  });

  test('on any bytes', async () => {
    const name = fc.constantFrom('a.csv', 'a.csv', 'a.xlsx', 'a.parquet');
    const property = fc.asyncProperty(fc.uint8Array({ size: 'medium' }), name, async (...file) => {
      await readCells(writeSource(...file)).catch(expectInputError);
    });
    await fc.assert(property, { seed, numRuns: 200 });
  });

  test('and so does an analysis of a damaged study', async () => {
    const text = toText(generateStudyRows(60));
    const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), piece), { maxLength: 5 });
    const property = fc.asyncProperty(edits, async (list) => {
      const edit = (all, [at, cut, added]) => all.slice(0, at) + added + all.slice(at + cut);
      await estimateStudy({ name: 'a', text: list.reduce(edit, text) }).catch(expectInputError);
    });
    await fc.assert(property, { seed, numRuns: 200 });
  });
});

describe('the default analysis', () => {
  const analyse = async (rows) =>
    (await estimateStudy(rows, { estimator: 'auto', fitOnly: false })).contrasts[0];
  const figures = ({ effect, naive, tree, rowEffects, scores }) => [
    ...[effect, naive, tree.effect].flatMap(({ estimate, lower, upper }) => [
      estimate,
      lower,
      upper,
    ]),
    ...Object.values(rowEffects.percentiles),
    ...scores.moderating.terms.map(({ importance }) => importance),
  ];
  let plain;
  beforeAll(async () => void (plain = await analyse(generateStudyRows())));

  test('changes with the units only by those units', async () => {
    const power = fc.integer({ min: -9, max: 9 }).map((exponent) => 10 ** exponent);
    const property = fc.asyncProperty(
      power,
      fc.integer({ min: -1e9, max: 1e9 }),
      async (unit, shift) => {
        const scaled = mapColumn('score', (score) => score * unit);
        const other = await analyse(mapColumn('age', (age) => age + shift, scaled));
        const near = figures(plain).map((figure) => expect.closeTo(figure, 3));
        expect(figures(other).map((figure) => figure / unit)).toEqual(near);
        expect(other.checks.heterogeneity.pValue).toBeCloseTo(plain.checks.heterogeneity.pValue, 3);
      },
    );
    await fc.assert(property, { seed, numRuns: 2, examples: [[1e9, 1e9]], endOnFailure: true });
  });

  test("keeps a covariate's curve, and the headline's precision, beside an extreme outlier", async () => {
    const importance = ({ scores }) =>
      scores.moderating.terms.find(({ feature }) => feature === 'age').importance;
    const withOutlier = await analyse(mapColumn('age', (age, row) => (row === 5 ? 1e9 : age)));
    // The true score is age / 25, with a standard deviation of 0.69.
    expect(Math.abs(importance(withOutlier) - 0.69)).toBeLessThan(0.3);
    // Without the outlier it is 0.66.
    expect(withOutlier.effect.upper - withOutlier.effect.lower).toBeLessThan(1);
  });
});
