import type { SplitTable } from './association.ts';
import type { ArmRows } from './imbalance.ts';

/**
 * How many times clustering inflates the variance of a split's test: 1 + (m − 1) ρ_side ρ_arm
 * (Moulton 1986), with m the size of the average row's cluster and each ρ a within-cluster correlation.
 */
export function computeMoultonFactor(
  clusters: Int32Array,
  sides: [ArmRows, ArmRows],
  { rows, treated, left }: SplitTable,
): number {
  const tallies = new Map<number, { rows: number; treated: number; left: number }>();
  sides.forEach((arms, side) =>
    arms.forEach((members, arm) => {
      for (const row of members) {
        let tally = tallies.get(clusters[row]);
        if (!tally) tallies.set(clusters[row], (tally = { rows: 0, treated: 0, left: 0 }));
        tally.rows++;
        tally.treated += arm;
        tally.left += 1 - side;
      }
    }),
  );
  const all = [...tallies.values()];
  const otherRowsPerCluster = all.reduce((sum, tally) => sum + tally.rows ** 2, 0) / rows - 1;
  if (otherRowsPerCluster === 0) return 1;
  const correlation = (key: 'treated' | 'left', share: number) => {
    const squares = all.reduce((sum, tally) => sum + (tally[key] - share * tally.rows) ** 2, 0);
    return Math.max(0, (squares / (rows * share * (1 - share)) - 1) / otherRowsPerCluster);
  };
  return (
    1 +
    otherRowsPerCluster * correlation('treated', treated / rows) * correlation('left', left / rows)
  );
}
