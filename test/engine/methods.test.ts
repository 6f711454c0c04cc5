import { describe, expect, test } from 'vitest';
import { estimators } from '../../src/engine/effects/registry.ts';
import { describeMethods } from '../../src/engine/methods/paragraph.ts';
import { OUTCOME_KINDS } from '../../src/engine/outcomes/registry.ts';
import { requestSchema } from '../../src/schema/request.ts';

const interval = { estimate: 1, lower: 0, upper: 2 };
const effect = {
  ...interval,
  estimand: 'ate',
  method: 'doubly-robust',
  rows: 100,
  excludedRows: 0,
  population: '',
  excludedRules: [],
};

function createAnalysis(request, contrast) {
  return {
    request: requestSchema.parse({
      treatment: 'drug',
      outcome: 'pain',
      covariates: [],
      ...request,
    }),
    rows: { read: 100, used: 100, leftOut: [] },
    scale: OUTCOME_KINDS.continuous.scale,
    arms: [],
    features: [],
    contrasts: [{ treated: 'yes', control: 'no', naive: interval, ...contrast }],
    model: { estimator: request.estimator ?? 'auto', parameters: {} },
    warnings: [],
  };
}

describe('the methods paragraph', () => {
  test('cites what the analysis used, and nothing else', () => {
    const compared = [
      { estimator: 'bcf', label: 'BCF', weight: 1 },
      { estimator: 'causal-forest', label: 'Causal forest', weight: 0 },
    ];
    const { paragraph, references } = describeMethods(
      createAnalysis(
        { cluster: 'clinic' },
        { effect: { ...effect, estimand: 'ate-comparable' }, estimators: compared },
      ),
    );
    expect(references.map((reference) => reference.split(' ')[0])).toEqual([
      'Chernozhukov',
      'Crump',
      'Hahn',
      'Nie',
      'Robins',
    ]);
    expect(paragraph).toContain('clusters given by clinic');
    expect(paragraph).toContain('only the rows that can be compared');
  });

  test.each(estimators.map(({ name }) => name).filter((name) => name !== 'auto'))(
    'cites one source for %s fitted alone',
    (estimator) => {
      const { paragraph, references } = describeMethods(
        createAnalysis(
          { estimator, fitOnly: true },
          { effect: { ...effect, method: 'estimator' } },
        ),
      );
      expect(references).toHaveLength(1);
      expect(paragraph).not.toContain('doubly robust');
    },
  );
});
