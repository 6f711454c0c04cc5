// At which doses rows can be compared: a row has counterparts at a dose if rows like it got both less and more.
import { indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { quantile } from '../../numeric/statistics.ts';

/** A group lacks a dose if it has at most this fraction of the rows beyond it that chance would give. */
const MAX_RELATIVE_SHARE = 1 / 50;
/** The rows that chance must give a group for their absence to count: to leave rows out, and to mark the curve. */
export const MIN_EXPECTED_ROWS = { exclusion: 30, marking: 10 };
/** The quantiles of the dose from which a lack of counterparts carries over to more extreme doses. */
const THRESHOLD_PROBABILITIES = [0.05, 0.1, 0.15, 0.25, 0.75, 0.85, 0.9, 0.95];

export class DoseSupport {
  private readonly dose: Float64Array;
  /** The rows from each end of each index inward. */
  private readonly orders: Int32Array[];
  private readonly thresholds: number[];
  private readonly lackingCounts = new Map<string, number[]>();

  constructor(dose: Float64Array, indices: Float64Array[]) {
    this.dose = dose;
    const sorted = dose.toSorted();
    this.thresholds = THRESHOLD_PROBABILITIES.map((probability) => quantile(sorted, probability));
    this.orders = indices.flatMap((index) => {
      // Ties fall at random, since a file may be sorted by dose.
      const shuffled = new Random(1, 'dose support').shuffle(
        indicesWhere(index.length, () => true),
      );
      const ascending = shuffled.sort((a, b) => index[a] - index[b]);
      return [ascending, ascending.toReversed()];
    });
  }

  /** For each order, the size of the largest group at its start that lacks doses on one `side` of `threshold`. */
  private countLackingRows(threshold: number, side: number, minExpectedRows: number): number[] {
    const { dose } = this;
    let total = 0;
    for (let row = 0; row < dose.length; row++)
      total += Number(side * (dose[row] - threshold) >= 0);
    const maxCount = MAX_RELATIVE_SHARE * total;
    return this.orders.map((order) => {
      let lackingCount = 0;
      for (let i = 0, count = 0; i < order.length && count <= maxCount; i++) {
        count += Number(side * (dose[order[i]] - threshold) >= 0);
        const expected = ((i + 1) * total) / dose.length;
        if (expected >= minExpectedRows && count <= MAX_RELATIVE_SHARE * expected)
          lackingCount = i + 1;
      }
      return lackingCount;
    });
  }

  /**
   * 1 for the rows with counterparts at `target`. The others are the largest groups at an end of an index that lack
   * it, or lack a less extreme dose: in a tail, too few rows are expected for their absence to show.
   */
  findSupportedRows(target: number, minExpectedRows: number): Uint8Array {
    const supported = new Uint8Array(this.dose.length).fill(1);
    for (const side of [-1, 1]) {
      const lessExtreme = this.thresholds.filter((threshold) => side * (threshold - target) < 0);
      const counts = [target, ...lessExtreme].map((threshold) => {
        const key = [threshold, side, minExpectedRows].join();
        if (!this.lackingCounts.has(key))
          this.lackingCounts.set(key, this.countLackingRows(threshold, side, minExpectedRows));
        return this.lackingCounts.get(key)!;
      });
      for (const [index, order] of this.orders.entries()) {
        const lackingCount = Math.max(...counts.map((byOrder) => byOrder[index]));
        for (let i = 0; i < lackingCount; i++) supported[order[i]] = 0;
      }
    }
    return supported;
  }
}
