import { expect, test } from 'vitest';
import { Random } from '../../src/engine/numeric/random.ts';
import { InputError } from '../../src/schema/errors.ts';
import { contrastSchema } from '../../src/schema/result.ts';
import { estimateRows } from './panels.ts';

/** A small panel with any mix of gaps, repeated rows, weights, clusters and noise. */
function drawPanel(random) {
  const pick = (...values) => values[random.integer(values.length)];
  const [unitCount, periodCount, gapShare] = [
    pick(4, 8, 20, 50),
    pick(2, 3, 6),
    pick(0, 0, 0.3, 0.6),
  ];
  const [adopterShare, maxRepeats, noise, isBinary] = [
    pick(0.1, 0.5, 1),
    pick(1, 1, 3),
    pick(0, 1, 1),
    pick(false, false, true),
  ];
  const rows = Array.from({ length: unitCount }, (_, unit) => {
    const adoption = random.uniform() < adopterShare ? random.integer(periodCount) : Infinity;
    const fixed = {
      unit,
      x: random.normal(),
      kind: random.integer(3),
      site: unit >> 1,
      w: pick(0, 1, 1, 1, 20),
    };
    return Array.from({ length: periodCount }, (__, period) =>
      Array.from(
        { length: random.uniform() < gapShare ? 0 : 1 + random.integer(maxRepeats) },
        () => {
          const t = Number(period >= adoption);
          const y = t + noise * random.normal();
          return { ...fixed, period, t, y: isBinary ? Number(y > 0.5) : y };
        },
      ),
    );
  }).flat(2);
  const fields = {
    covariates: pick([], ['x'], ['x', 'kind']),
    weights: pick(undefined, 'w'),
    cluster: pick(undefined, undefined, 'site'),
    neverTreated: pick(false, false, true),
  };
  return { rows, fields: { ...fields, categorical: fields.covariates.slice(1) } };
}

test('a small, irregular panel gives finite results or a refusal', async () => {
  let answerCount = 0;
  for (let seed = 1; seed <= 100; seed++) {
    const { rows, fields } = drawPanel(new Random(seed));
    if (rows.length === 0) continue;
    const outcome = await estimateRows(rows, fields, [
      'preTrends',
      'trendSensitivity',
      'overlap',
      'heterogeneity',
    ]).catch((error) => error);
    if (outcome instanceof InputError) continue;
    answerCount++;
    expect
      .soft(
        contrastSchema
          .safeParse(outcome)
          .error?.issues.map(({ path }) => path.join('.'))
          .slice(0, 3),
        `seed ${seed}`,
      )
      .toBeUndefined();
    expect
      .soft(JSON.stringify(outcome), `seed ${seed}`)
      .not.toMatch(/NaN|Infinity|∞|"(pValue|detectableSlope|breakdown\w+)":null/);
  }
  expect(answerCount).toBeGreaterThan(25);
});
