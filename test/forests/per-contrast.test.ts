import { expect, test } from 'vitest';
import { z } from 'zod';
import { createFitContext } from '../../bench/accuracy.ts';
import { linear } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { perContrast } from '../../src/engine/effects/estimators/per-contrast.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';

const { study: drawn } = simulate(linear, 300, 1);
const [first] = drawn.x.columns;
const arm = Uint8Array.from(first, (value, row) => (row % 3 === 0 ? 0 : value > 0 ? 2 : 1));
const study = { ...drawn, arm, armCount: 3 };
const propensity = [0.2, 0.6, 0.2].map((chance) => first.map(() => chance));

/** Saves what it was shown, and takes the first covariate for the effect. */
const witness = perContrast({
  name: 'witness',
  label: '',
  description: '',
  settings: z.object({}),
  parameters: z.object({ treated: z.number(), chance: z.number() }),
  tasks: [],
  async fit(pair, context) {
    const chance = (await context.propensities())[1][0];
    return {
      parameters: {
        treated: pair.arm.reduce((count, level) => count + Number(level === 1), 0),
        chance,
      },
      average(target) {
        const estimate = mean(pair.x.columns[0], target);
        return { estimate, lower: estimate - 1, upper: estimate + 1 };
      },
    };
  },
  load: () => ({
    effects: (x) => x.columns[0],
    intervals: ({ columns: [column] }) => ({ estimate: column, lower: column, upper: column }),
  }),
});
const fitting = witness.fit(study, {
  ...createFitContext(study),
  propensities: async () => propensity,
});

test('each pair sees its own rows, and the propensity within the pair', async () => {
  const count = (level: number) => arm.filter((value) => value === level).length;
  expect((await fitting).parameters).toEqual([
    { treated: count(1), chance: expect.closeTo(0.75) },
    { treated: count(2), chance: expect.closeTo(0.5) },
  ]);
});

test("an average covers the other arms' rows too", async () => {
  const { estimate, upper } = (await fitting).average(
    1,
    first.map(() => 1),
  );
  expect(estimate).toBeCloseTo(mean(first), 10);
  expect(upper - estimate).toBeCloseTo(1, 10);
});
