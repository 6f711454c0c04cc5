import { beforeAll, describe, expect, test } from 'vitest';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { answerTable } from '../../bench/table-rates.ts';
import { formatRobustness } from '../../src/cli/robustness.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { sigmoid } from '../../src/engine/numeric/statistics.ts';
import { readRequested } from '../../src/io/dataset.ts';
import { classifyChange } from '../../src/schema/robustness.ts';
import { TABLES } from '../../src/schema/tables/registry.ts';

function generateRows(generateRow) {
  const random = new Random(1, 'robustness');
  return Array.from({ length: 600 }, () =>
    generateRow(random, (logOdds) => Number(random.uniform() < sigmoid(logOdds))),
  );
}

async function analyzeRows(rows, fields) {
  const defaults = { estimator: 'bayesian-gam', robustness: true };
  const request = createDefaultRequest(rows, { ...defaults, ...fields });
  return analyze((await readRequested(createCsvSource(rows), request)).table, request);
}

const findVariant = ({ contrasts }, label) =>
  contrasts[0].robustness.find((variant) => variant.label === label);

test.each([
  [[1, 3], [1.2, 3.2], undefined],
  [[-1, 1], [-0.5, 2], undefined],
  [[1, 3], [-3, -1], 'reversed'],
  [[1, 3], [-0.1, 3], 'inconclusive'],
  [[-1, 1], [0.1, 1], 'conclusive'],
  [[1, 3], [4, 6], 'shifted'],
])('against %j, the interval %j is the change %s', (main, variant, expected) => {
  const toInterval = ([lower, upper]) => ({ estimate: (lower + upper) / 2, lower, upper });
  expect(classifyChange(toInterval(main), toInterval(variant))).toBe(expected);
});

describe('a study with an effect of 1, a linear confounder and a quadratic one', () => {
  const rows = generateRows((random, drawFlag) => {
    const [severity, deviation, a, b] = Array.from({ length: 4 }, () => random.normal());
    const t = drawFlag(severity + 0.6 * (Math.min(deviation ** 2, 4) - 1));
    const y = t - 3 * severity + 1.5 * Math.min(deviation ** 2, 4) + random.normal();
    return { a, b: drawFlag(-2) ? undefined : b, severity, deviation, t, y };
  });
  let analysis;
  beforeAll(async () => void (analysis = await analyzeRows(rows)), 60_000);

  test('the choices that bias the estimate are named, and the seeds are not', () => {
    expect(findVariant(analysis, 'Without severity').change).toBe('reversed');
    expect(findVariant(analysis, 'Linear nuisance models').change).toBe('shifted');
    expect(findVariant(analysis, 'Seed 2').change).toBeUndefined();
    expect(formatRobustness(analysis, analysis.contrasts[0]).join('\n')).toMatch(
      /Without severity: −.*opposite sign/,
    );
  });

  test.each([
    ['Seed 2', rows, { seed: 2 }],
    ['The treated (ATT)', rows, { estimand: 'att' }],
    ['Without severity', rows, { covariates: ['a', 'b', 'deviation'] }],
    ['Complete rows only', rows.filter(({ b }) => b !== undefined), {}],
  ])('"%s" equals a separate run', async (label, ownRows, fields) => {
    const request = createDefaultRequest(ownRows, fields);
    const { effect } = await answerTable(createCsvSource(ownRows), request);
    expect(effect).toMatchObject(findVariant(analysis, label).effect);
  });

  test('trimming leaves out more rows at the higher threshold', () => {
    const [loose, strict] = ['0.05 to 0.95', '0.1 to 0.9'].map(
      (range) => findVariant(analysis, `Propensity ${range}`).effect.rows,
    );
    expect(strict).toBeLessThan(loose);
  });

  test('the table has the main analysis and every variant', () => {
    const labels = TABLES.robustness.createTable(analysis).rows.map(({ label }) => label);
    const variants = analysis.contrasts[0].robustness.map(({ label }) => label);
    expect(labels).toEqual(['Main analysis', ...variants]);
  });

  test('it is refused with fitOnly', () =>
    expect(analyzeRows(rows, { fitOnly: true })).rejects.toThrow('--fit-only'));
});

test('a variant that has no rows to analyse records its error, and the others still run', async () => {
  const rows = generateRows((random, drawFlag) => {
    const [x, t, hasFirst] = [random.normal(), drawFlag(0), drawFlag(0)];
    const [first, second] = [hasFirst, !hasFirst].map((has) => (has ? random.normal() : undefined));
    return { x, first, second, t, y: t + x + random.normal() };
  });
  const analysis = await analyzeRows(rows);
  expect(findVariant(analysis, 'Complete rows only').failure).toEqual(expect.any(String));
  expect(findVariant(analysis, 'Without x').effect.estimate).toBeCloseTo(1, 0);
});

test.each([
  ['dose', (random, _, x) => ({ t: 0.5 * x + random.normal() }), {}],
  [
    'instrument',
    (_, drawFlag, x) => {
      const z = drawFlag(x);
      return { z, t: drawFlag(4 * z - 2) };
    },
    { instrument: 'z', covariates: ['x', 'w'] },
  ],
])('the %s design has its variants', async (design, drawTreatment, fields) => {
  const rows = generateRows((random, drawFlag) => {
    const x = random.normal();
    const treatment = drawTreatment(random, drawFlag, x);
    const w = drawFlag(-2) ? undefined : random.normal();
    return { x, w, ...treatment, y: treatment.t + 2 * x + random.normal() };
  });
  const analysis = await analyzeRows(rows, fields);
  expect(analysis.design).toBe(design);
  expect(findVariant(analysis, 'Without x').change).toBe('shifted');
  for (const label of ['Seed 2', 'Linear nuisance models', 'Complete rows only']) {
    const { effect, change } = findVariant(analysis, label);
    expect([effect.lower > 0, change]).toEqual([true, undefined]);
  }
});
