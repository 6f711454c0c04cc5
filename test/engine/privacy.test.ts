import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getAnonymizedSample } from '../../src/engine/data/encoding/numeric-feature.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { readResult } from '../../src/io/result-file.ts';
import { anonymizeResult } from '../../src/jobs/anonymize-result.ts';
import { runEstimate } from '../../src/jobs/estimate.ts';
import { requestSchema } from '../../src/schema/request.ts';
import { toCsv } from '../../src/schema/spreadsheet.ts';

test('an anonymised sample is sorted, keeps common values, and keeps integers integral', async () => {
  const value = fc.oneof(fc.integer({ min: 0, max: 4 }), fc.integer({ min: -1e6, max: 1e6 }));
  await fc.assert(
    fc.property(fc.array(value, { minLength: 5, maxLength: 80, size: 'max' }), (values) => {
      const sorted = Float64Array.from(values).sort();
      const sample = getAnonymizedSample(sorted.slice());
      expect(sample.every((own, rank) => rank === 0 || sample[rank - 1] <= own)).toBe(true);
      expect(sample.every(Number.isInteger)).toBe(true);
      const isCommon = (rank) => values.filter((other) => other === sorted[rank]).length >= 5;
      expect(sample.every((own, rank) => !isCommon(rank) || own === sorted[rank])).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('it spans the inliers, follows their quantiles, and says nothing of a lone outlier', () => {
  const random = new Random(1);
  const values = Float64Array.from({ length: 500 }, () => random.normal()).sort();
  const sample = getAnonymizedSample(values.slice());
  expect(sample[0] < values[0] && sample[499] > values[499]).toBe(true);
  expect(Math.max(...sample.map((own, rank) => Math.abs(own - values[rank])))).toBeLessThan(0.5);
  expect(getAnonymizedSample(values.with(499, 1e4))).toEqual(
    getAnonymizedSample(values.with(499, 7e8)),
  );
});

/** Every number in a result, with those that are packed as base64 or written in its text. */
function listNumbers(value) {
  if (typeof value === 'number') return [value];
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(listNumbers);
  if (typeof value !== 'string') return [];
  const { buffer, length } = Uint8Array.from(Buffer.from(value, 'base64'));
  const written = value.replaceAll(',', '').match(/\d+\.\d+/g) ?? [];
  return [...new Float64Array(buffer, 0, Math.floor(length / 8)), ...written.map(Number)];
}

test.each([
  ['auto', false],
  ['bcf', true],
  ['causal-forest', true],
])("a result of %s holds no row's own number", async (estimator, fitOnly) => {
  const random = new Random(2);
  const rows = Array.from({ length: 300 }, (_, row) => {
    const salary = row === 0 ? 98_765_432.123_456 : 40_000 * Math.exp(random.normal() / 2);
    const marker = 100 + random.normal();
    const drug = Number(marker < 101 && random.uniform() < 0.5);
    return [salary, marker, drug, 500 + marker + drug * (marker - 100) * 3 + random.normal()];
  });
  const text = toCsv([['salary', 'marker', 'drug', 'score'], ...rows]);
  const roles = { treatment: 'drug', outcome: 'score', covariates: ['salary', 'marker'] };
  const request = requestSchema.parse({ ...roles, estimator, fitOnly });
  const result = await runEstimate({ name: 'private.csv', text }, request, { threads: 1 });
  const recorded = new Set(rows.flatMap(([salary, marker, , score]) => [salary, marker, score]));
  const numbers = listNumbers(result);
  expect(numbers.length).toBeGreaterThan(100);
  expect(numbers.filter((number) => recorded.has(number))).toEqual([]);
  expect(result.features.find(({ name }) => name === 'salary').grid.at(-1)).toBeLessThan(1e6);
});

test('a version 1 result loses its rare labels, extremes and quoted cells for a report', async () => {
  const saved = await readResult('test/fixtures/v1/auto.ceteris.json');
  const [age, site] = ['age', 'site'].map((name) =>
    saved.features.find((feature) => feature.name === name),
  );
  const [{ scores, tree, effect }] = saved.contrasts;
  const label = site.levels.at(-1);
  scores.prognostic.terms.find(({ feature }) => feature === 'site').share[site.levels.length - 1] =
    3 / 300;
  site.pooled = ['ann@example.org'];
  age.grid.push(987_654);
  tree.nodes[0].threshold = 51.234_567;
  tree.nodes[1].rule = effect.population = 'age ≤ 51.234567';
  saved.warnings.push({ code: 'unreadable', message: 'Column "age" holds "see Dr Bell".' });

  const result = anonymizeResult(saved);
  const text = JSON.stringify(result);
  for (const secret of [`"${label}`, ` ${label}`, 'ann@', '987654', '51.234', 'Bell'])
    expect(text).not.toContain(secret);
  expect(result.warnings.at(-1).message).toBe('Column "age" holds "…".');
  expect(result.contrasts[0].effect).toEqual({
    ...effect,
    population: result.contrasts[0].tree.nodes[1].rule,
  });
  expect(result.contrasts[0].scores.moderating.terms).toHaveLength(2);
});
