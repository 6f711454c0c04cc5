import type { Axis } from './axes.ts';
import { type Posterior, getSplitKey } from './posterior.ts';
import { type Branch, tabulateSplit } from './splits.ts';

/** Rows are scored in blocks that stay in the processor's cache. */
const BLOCK_ROWS = 512;

/** A function of one column, as a table over its bins. Equal keys mean equal tables. */
interface Factor {
  column: number;
  key: string;
  table: Float64Array;
}

/** One factor for each column of the branch, in column order. A root has a constant one. */
function toFactors(branch: Branch, axes: Axis[]): Factor[] {
  const factors = new Map<number, Factor>();
  const createConstantFactor = (column: number) => ({
    column,
    key: '',
    table: new Float64Array(axes[column].binCount).fill(1),
  });
  for (const split of branch) {
    const factor = factors.get(split.column) ?? createConstantFactor(split.column);
    factors.set(split.column, factor);
    const table = new Float64Array(factor.table.length);
    tabulateSplit(split, axes[split.column], table);
    for (let bin = 0; bin < table.length; bin++) factor.table[bin] *= table[bin];
    factor.key += `${getSplitKey(split)};`;
  }
  return branch.length > 0
    ? [...factors.values()].sort((a, b) => a.column - b.column)
    : [createConstantFactor(0)];
}

function multiplyFactors(
  factors: Factor[],
  axes: Axis[],
  start: number,
  product: Float64Array,
): void {
  const count = product.length;
  for (let f = 0; f < factors.length; f++) {
    const { table } = factors[f];
    const { bins } = axes[factors[f].column];
    if (f === 0) for (let i = 0; i < count; i++) product[i] = table[bins[start + i]];
    else for (let i = 0; i < count; i++) product[i] *= table[bins[start + i]];
  }
}

function forEachBlock(axes: Axis[], visit: (start: number, product: Float64Array) => void): void {
  const rowCount = axes[0].bins.length;
  const product = new Float64Array(BLOCK_ROWS);
  for (let start = 0; start < rowCount; start += BLOCK_ROWS)
    visit(start, product.subarray(0, Math.min(BLOCK_ROWS, rowCount - start)));
}

/** The posterior mean in each row. Branches that differ only in their last column are summed beforehand. */
export function predictPosteriorMean({ drawCount, leaves }: Posterior, axes: Axis[]): Float64Array {
  const merged = new Map<string, Factor[]>();
  for (const { branch, values } of leaves) {
    const value = values.reduce((sum, one) => sum + one) / drawCount;
    const factors = toFactors(branch, axes).sort((a, b) => b.table.length - a.table.length);
    const [{ column, table }, ...others] = factors;
    const key = `${column}|${others.map((factor) => factor.key).join('')}`;
    const sum = merged.get(key) ?? [
      { column, key, table: new Float64Array(table.length) },
      ...others,
    ];
    merged.set(key, sum);
    for (let bin = 0; bin < table.length; bin++) sum[0].table[bin] += value * table[bin];
  }
  const mean = new Float64Array(axes[0].bins.length);
  forEachBlock(axes, (start, product) => {
    for (const factors of merged.values()) {
      multiplyFactors(factors, axes, start, product);
      for (let i = 0; i < product.length; i++) mean[start + i] += product[i];
    }
  });
  return mean;
}

/** Calls `visit` on successive blocks of rows. `sums[p][d][i]` is posterior p's draw d in row `start + i`. */
export function visitDraws(
  posteriors: Posterior[],
  axes: Axis[],
  visit: (start: number, count: number, sums: Float64Array[][]) => void,
): void {
  const factors = posteriors.map(({ leaves }) =>
    leaves.map(({ branch }) => toFactors(branch, axes)),
  );
  const sums = posteriors.map(({ drawCount }) =>
    Array.from({ length: drawCount }, () => new Float64Array(BLOCK_ROWS)),
  );
  forEachBlock(axes, (start, product) => {
    const count = product.length;
    posteriors.forEach(({ leaves }, p) => {
      for (const sum of sums[p]) sum.fill(0);
      for (let k = 0; k < leaves.length; k++) {
        const { draws, values } = leaves[k];
        multiplyFactors(factors[p][k], axes, start, product);
        for (let d = 0; d < draws.length; d++) {
          const sum = sums[p][draws[d]];
          const value = values[d];
          for (let i = 0; i < count; i++) sum[i] += value * product[i];
        }
      }
    });
    visit(start, count, sums);
  });
}
