import { Random } from '../../src/engine/numeric/random.ts';

export const TRIAL_EFFECT = 2;

/** A randomised trial of `treated` on `score`. `extraColumns` maps a column name to a function of the row. */
export function generateTrialCsv(
  rowCount: number,
  extraColumns: Record<
    string,
    (row: { index: number; treated: number; score: number }) => string | number
  > = {},
) {
  const random = new Random(1, 'trial');
  const rows = Array.from({ length: rowCount }, (_, index) => {
    const [age, weight] = [20 + random.integer(50), 50 + random.integer(40)];
    const treated = random.integer(2);
    const score = Number((0.05 * age + TRIAL_EFFECT * treated + random.normal()).toFixed(3));
    const extraCells = Object.values(extraColumns).map((cell) => cell({ index, treated, score }));
    return [age, weight, treated, score, ...extraCells].join();
  });
  return `${[['age,weight,treated,score', ...Object.keys(extraColumns)].join(), ...rows].join('\n')}\n`;
}
