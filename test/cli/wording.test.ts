import { expect, test } from 'vitest';
import { describeBinaryOutcome } from '../../src/engine/outcomes/binary.ts';
import { OUTCOME_KINDS } from '../../src/engine/outcomes/registry.ts';
import { describeHeadline, rankModerators, listTopModerators } from '../../src/schema/wording.ts';

const request = { treatment: 'drug', outcome: 'relapse' };

test.each([
  [
    [3.4, 2.5, 4.4],
    'ate',
    false,
    'On average, drug = a rather than b raises relapse by 3.4 (95% interval 2.5 to 4.4).',
  ],
  [
    [-0.069, -0.081, -0.057],
    'att',
    true,
    'Among the treated, drug = a rather than b lowers the probability of relapse = yes by 6.9 percentage points (95% interval 5.7 to 8.1).',
  ],
  [
    [-0.4, -1.5, 0.7],
    'ate-comparable',
    false,
    'Among the rows that can be compared, drug = a rather than b has no clear effect on relapse: the estimate is −0.4 (95% interval −1.5 to 0.7).',
  ],
])('the headline for %j', ([estimate, lower, upper], estimand, binary, sentence) => {
  const contrast = { treated: 'a', control: 'b', effect: { estimate, lower, upper, estimand } };
  const outcome = binary
    ? describeBinaryOutcome(request.outcome, 'yes')
    : { kind: 'continuous', quantity: request.outcome };
  const { scale } = OUTCOME_KINDS[outcome.kind];
  expect(describeHeadline({ request, outcome, scale }, contrast)).toBe(sentence);
});

test('moderators count their interactions, and are presented only with evidence', () => {
  const term = (feature, importance, flat) => ({ feature, importance, flat });
  const moderating = {
    terms: [
      term('age', 1, false),
      term('dose', 0.1, true),
      term('sex', 0, true),
      term('id', 0, true),
    ],
    interactions: [{ features: ['dose', 'sex'], importance: 2, lower: [[1]], upper: [[3]] }],
  };
  const contrast = (detected) => ({
    scores: { moderating },
    checks: { heterogeneity: { detected } },
  });
  expect(listTopModerators(contrast(true)).map(({ name }) => name)).toEqual(['dose', 'sex', 'age']);
  expect(listTopModerators(contrast(false))).toEqual([]);
  expect(rankModerators(contrast(false))).toHaveLength(4);
});
