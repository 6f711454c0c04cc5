import { expect, test } from 'vitest';
import { estimateBetweenFactor } from '../../src/engine/effects/estimators/dense-networks/calibrate.ts';
import { Random } from '../../src/engine/numeric/random.ts';

const ROW_COUNT = 40_000;
const MEMBER_COUNT = 4;

/** Members with noise of their own, which also follow a training row's outcome by `leverage`. */
function simulateMembers(leverage, ownVariance) {
  const random = new Random(1);
  const outcome = Float64Array.from({ length: ROW_COUNT }, () => random.normal());
  const members = Array.from({ length: MEMBER_COUNT }, (_, member) => {
    const heldOut = Uint8Array.from(outcome, (_, row) => Number(row % MEMBER_COUNT === member));
    const fitted = outcome.map(
      (value, row) =>
        (1 - heldOut[row]) * leverage * value + Math.sqrt(ownVariance) * random.normal(),
    );
    return { heldOut, fitted };
  });
  return estimateBetweenFactor({ outcome, loss: 'squared' }, members);
}

test('the factor adds the variance that members share through their training rows', () => {
  const [leverage, ownVariance] = [0.04, 0.02];
  const expected = (ownVariance + leverage) / (ownVariance + leverage ** 2 / MEMBER_COUNT);
  expect(Math.abs(simulateMembers(leverage, ownVariance) - expected)).toBeLessThan(0.15);
});

test("members that share none get Rubin's factor", () => {
  expect(simulateMembers(0, 0.02)).toBe(1 + 1 / MEMBER_COUNT);
});
