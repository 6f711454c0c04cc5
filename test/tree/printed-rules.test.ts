import * as fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { createFitContext } from '../../bench/accuracy.ts';
import { createPolicyProblem } from '../../simulation/effect-problem.ts';
import { learnNumericFeature } from '../../src/engine/data/encoding/numeric-feature.ts';
import { prepareStudy } from '../../src/engine/designs/adjusted/prepare-study.ts';
import { applyRule } from '../../src/engine/effects/policy/decisions.ts';
import { learnPolicy } from '../../src/engine/effects/policy/learn.ts';
import { tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { fitPartition } from '../../src/engine/partition/partition.ts';
import { formatRule } from '../../src/engine/rules/format-rule.ts';
import { simplifySplits } from '../../src/engine/rules/simplify-splits.ts';
import { readDataset } from '../../src/io/dataset.ts';
import { requestSchema } from '../../src/schema/request.ts';
import { parseRule, type Cells } from './rule-parser.ts';

const ROW_COUNT = 1200;
const formatTime = (milliseconds: number, length: number) =>
  new Date(Date.UTC(2024, 5, 1) + milliseconds).toISOString().slice(0, length).replace('T', ' ');
const pickByQuantile = (values: unknown[]) => (u: number) =>
  String(values[Math.floor(u * values.length)]);

/** Each column's cell as a function of a uniform draw. */
const COLUMNS: Record<string, (u: number) => string> = {
  price: pickByQuantile([249.25, 499.25, 1249.25, 1249.75, 4999.25]),
  'income, net': (u) => Math.exp(8 + 6 * u).toFixed(2),
  tiny: (u) => String(1e-9 * (u - 0.7)),
  reading: (u) => (1e9 + u).toFixed(4),
  year: (u) => String(1990 + Math.floor(30 * u)),
  refund: (u) => (u < 0.8 ? '0' : (1000 * (u - 0.8)).toFixed(2)),
  flag: pickByQuantile([0.125, 2.0625]),
  day: (u) => formatTime(u * 900 * 86_400_000, 10),
  second: (u) => formatTime(u * 60 * 86_400_000, 19),
  hour: (u) => formatTime(Math.floor(u * 30) * 3_600_000, 16),
  site: pickByQuantile(['A or B', 'A', 'B', 'St. Mary, North (old)', 'x "y" ≤ 3', 'R and D']),
};

async function simulateTable(names: string[], missingShare: number, seed: number) {
  const random = new Random(seed);
  const rows = Array.from({ length: ROW_COUNT }, (): Cells => {
    const draws = names.map(() => random.uniform());
    const signal = draws.reduce((sum, u) => sum + 3 * (u - 0.5), 0);
    const cells = names.map((name, j) => [
      name,
      random.uniform() < missingShare ? '' : COLUMNS[name](draws[j]),
    ]);
    const arm = Number(random.uniform() < 1 / (1 + Math.exp(-signal)));
    return { ...Object.fromEntries(cells), arm: String(arm), y: String(signal + random.normal()) };
  });
  const { table } = await readDataset({ name: 'rules.csv', text: Papa.unparse(rows) });
  const request = requestSchema.parse({ treatment: 'arm', outcome: 'y', covariates: names });
  const { study } = prepareStudy(table, request);
  // The study has its own row order, and the outcome identifies a row.
  const rowByOutcome = new Map(rows.map((row) => [Number(row.y), row]));
  return { study, rows: Array.from(study.outcome, (y) => rowByOutcome.get(y)!) };
}

test('every node and every policy rule is recounted from its printed text', async () => {
  const checked = { nodes: 0, policyRules: 0 };
  await fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray(Object.keys(COLUMNS), { minLength: 2, maxLength: 4 }),
      fc.constantFrom(0, 0.003, 0.1),
      fc.constantFrom('0', '0.4'),
      fc.nat(1000),
      async (names, missingShare, holdout, seed) => {
        const { study, rows } = await simulateTable(names, missingShare, seed);
        const selectRows = (text: string, from = rows) => from.filter(parseRule(text, names));
        const context = createFitContext(study, { 'tree.holdout': holdout });
        const { nodes } = (await fitPartition(study, 0, context)).tree;
        for (const { path, rule, edge, n, treated } of nodes.slice(1)) {
          const selected = selectRows(rule);
          const counts = [selected.length, selected.filter(({ arm }) => arm === '1').length];
          expect(counts, rule).toEqual([n, treated]);
          const parent = nodes.find((node) => node.path === path.slice(0, -1))!;
          expect(selectRows(edge, selectRows(parent.rule)).length, edge).toBe(n);
        }
        const comparable = new Uint8Array(ROW_COUNT).fill(1);
        const { rules } = learnPolicy(createPolicyProblem(study, study.outcome, comparable), seed)!;
        for (const rule of rules) {
          const decisions = rows.map(parseRule(rule.words, names)).map(Number);
          expect(decisions.join(''), rule.words).toBe(applyRule(rule, study.x).join(''));
        }
        checked.nodes += nodes.length;
        checked.policyRules += rules.length;
      },
    ),
    { seed: 1, numRuns: 20, endOnFailure: true },
  );
  expect(checked.nodes).toBeGreaterThan(150);
  expect(checked.policyRules).toBeGreaterThan(150);
});

const toDays = (time: string) => Date.parse(`${time}Z`) / 86_400_000;

test.each([
  ['x ≤ 1600', [1249.25, 1999.25], 10, false],
  ['x ≤ 52', [52, 53], 1, false],
  ['x ≤ 5.2', [5.2, 5.3], 5, false],
  ['x ≤ 5.25', [5.2, 5.3], 4, false],
  ['x ≤ 0', [0, 0.37], 10, false],
  ['x ≤ 0', [-3.2, 17.5], 1, false],
  ['x ≤ −0.0012', [-0.00123, -0.00111], 1, false],
  ['x ≤ 70,310', [70_306, 70_314], 1, false],
  ['x ≤ 2024-06-22', ['2024-06-22T00:00', '2024-06-23T00:00'].map(toDays), 1, true],
  ['x ≤ 2024-06-23 00:00', ['2024-06-22T23:10', '2024-06-23T00:20'].map(toDays), 1, true],
  ['x ≤ 2024-06-22 14:05:03', ['2024-06-22T14:05:01', '2024-06-22T14:05:05'].map(toDays), 9, true],
])(
  'the threshold reads "%s" between %j with %i rows each',
  (expected, [below, above], count, time) => {
    const column = tabulate(3 * count, (row) => [below, above, above + 100][row % 3]);
    const features = [learnNumericFeature('x', column, time)];
    const x = { rowCount: column.length, features, columns: [column] };
    const [split] = simplifySplits([{ path: '', feature: 'x', threshold: below }], x);
    expect(formatRule([{ split, left: true }], features)).toBe(expected);
  },
);
