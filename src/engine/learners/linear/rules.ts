import { dotRange } from '../../numeric/products.ts';
import { getNullMaximum } from '../../numeric/score-sums.ts';
import { clamp, mean } from '../../numeric/statistics.ts';
import type { Candidate } from './screen.ts';
import type { Inputs } from './terms.ts';

/** A column cut into buckets of equal width, fine enough to place a threshold almost exactly. */
interface Buckets {
  /** Each row's bucket, counting only those that hold a row. */
  of: Uint16Array;
  centers: number[];
}

/** A row meets it if "its bucket is at least `edge`" equals `above`. */
interface Condition {
  column: number;
  edge: number;
  above: boolean;
}

interface Rule {
  conditions: Condition[];
  evidence: number;
}

const MAX_CONDITIONS = 3;
/** This many of the best rules of each length get a further condition. */
const BEAM = 2;
const MAX_SLOPES = 4;
const MIN_ROWS = 10;
/** All the thresholds of one column amount to about this many independent tests. */
const TESTS_PER_COLUMN = 20;

const byEvidence = (a: Rule, b: Rule): number => b.evidence - a.evidence;

/**
 * Finds jumps in the residuals, at rules such as "age ≥ 65 and score < 3". Guidelines make treatment and
 * outcome jump at the same place. Splines and shrunken trees blur both jumps alike, and errors that are
 * alike in the two models are the bias that double robustness leaves.
 */
export class RuleSearch {
  private readonly buckets = new Map<number, Buckets>();
  /** By bucket: the residuals' sum, their squares and their count. */
  private readonly histogram: Float64Array;
  private readonly bucketCount: number;
  private readonly everyRow: Int32Array;
  private residuals: Float64Array = new Float64Array(0);
  private total = 0;
  private squares = 0;
  private readonly inputs: Inputs;

  constructor(inputs: Inputs) {
    this.inputs = inputs;
    this.everyRow = inputs.rows.map((_, i) => i);
    this.bucketCount = clamp(2 * inputs.rows.length, 64, 4096);
    this.histogram = new Float64Array(3 * this.bucketCount);
  }

  /** Rules in the given columns where the level jumps, or the slope of one of the first few does. */
  find(residuals: Float64Array, columns: number[]): Candidate[] {
    const slopes = columns.slice(0, MAX_SLOPES).flatMap((j) => {
      const column = this.inputs.column(j);
      const center = mean(column);
      const probe = new Float64Array(residuals.length);
      for (let i = 0; i < probe.length; i++) probe[i] = residuals[i] * (column[i] - center);
      return this.search(
        probe,
        columns.filter((k) => k !== j),
      ).map(({ terms: [rule], evidence }) => ({
        terms: [rule, { ...rule, columns: [...rule.columns, j] }],
        evidence,
      }));
    });
    return [...this.search(residuals, columns), ...slopes];
  }

  /** A beam search. The rules' evidence is net of what it finds by chance. */
  private search(residuals: Float64Array, columns: number[]): Candidate[] {
    this.residuals = residuals;
    this.total = mean(residuals) * residuals.length;
    this.squares = dotRange(residuals, 0, residuals, 0, residuals.length);
    const price = getNullMaximum(TESTS_PER_COLUMN * columns.length);
    const steps = columns.flatMap((j) => this.narrow([], this.everyRow, j)).sort(byEvidence);
    const found = steps.filter(({ evidence }) => evidence > price);
    let beam = found.slice(0, BEAM).flatMap((step) => {
      const [condition] = step.conditions;
      return [step, { ...step, conditions: [{ ...condition, above: !condition.above }] }];
    });
    for (let length = 2; length <= MAX_CONDITIONS; length++) {
      beam = beam
        .flatMap((rule) => this.lengthen(rule, columns, price))
        .sort(byEvidence)
        .slice(0, BEAM);
      found.push(...beam);
    }
    return found.map(({ conditions, evidence }) => {
      const sorted = conditions.toSorted((a, b) => a.column - b.column || a.edge - b.edge);
      const sides = sorted.map(({ column, edge, above }) => {
        const { centers } = this.getBuckets(column);
        return { cut: (centers[edge - 1] + centers[edge]) / 2, above };
      });
      return {
        terms: [{ columns: sorted.map(({ column }) => column), sides }],
        evidence: evidence - price * conditions.length,
      };
    });
  }

  /** The rule with its best further condition and its thresholds refitted, if the gain exceeds the complexity penalty. */
  private lengthen({ conditions, evidence }: Rule, columns: number[], price: number): Rule[] {
    const members = this.rowsMeeting(conditions);
    let [best] = columns.flatMap((j) => this.narrow(conditions, members, j)).sort(byEvidence);
    if (!best || best.evidence < evidence + price / 2) return [];
    for (let turn = 0; turn <= conditions.length; turn++) {
      const [moved, ...others] = best.conditions;
      best = this.narrow(others, this.rowsMeeting(others), moved.column)[0] ?? best;
    }
    return best.evidence > evidence + price ? [best] : [];
  }

  private getBuckets(j: number): Buckets {
    const known = this.buckets.get(j);
    if (known) return known;
    const column = this.inputs.column(j);
    let [minimum, maximum] = [Infinity, -Infinity];
    for (let i = 0; i < column.length; i++) {
      minimum = Math.min(minimum, column[i]);
      maximum = Math.max(maximum, column[i]);
    }
    const width = (maximum - minimum) / (this.bucketCount - 0.5) || 1;
    const of = new Uint16Array(column.length);
    for (let i = 0; i < column.length; i++) of[i] = (column[i] - minimum) / width;
    const ranks = new Uint16Array(this.bucketCount);
    for (let i = 0; i < of.length; i++) ranks[of[i]] = 1;
    const centers: number[] = [];
    ranks.forEach((held, k) => (ranks[k] = held && centers.push(minimum + (k + 0.5) * width) - 1));
    for (let i = 0; i < of.length; i++) of[i] = ranks[of[i]];
    this.buckets.set(j, { of, centers });
    return { of, centers };
  }

  private rowsMeeting(conditions: Condition[]): Int32Array {
    return conditions.reduce((rows, { column, edge, above }) => {
      const { of } = this.getBuckets(column);
      const kept = new Int32Array(rows.length);
      let count = 0;
      for (let i = 0; i < rows.length; i++) {
        kept[count] = rows[i];
        count += Number(of[rows[i]] >= edge === above);
      }
      return kept.subarray(0, count);
    }, this.everyRow);
  }

  /** The conditions, which `members` meet, and the best one more on this column; nothing if it has no cut. */
  private narrow(conditions: Condition[], members: Int32Array, column: number): Rule[] {
    const { histogram, residuals } = this;
    const { of, centers } = this.getBuckets(column);
    histogram.fill(0, 0, 3 * centers.length);
    let allSum = 0;
    let allSquares = 0;
    for (let i = 0; i < members.length; i++) {
      const residual = residuals[members[i]];
      const cell = 3 * of[members[i]];
      histogram[cell] += residual;
      histogram[cell + 1] += residual * residual;
      histogram[cell + 2]++;
      allSum += residual;
      allSquares += residual * residual;
    }
    let best = { evidence: 0, edge: 0, above: false };
    for (let k = 0, last = 0, sum = 0, squares = 0, count = 0; k < centers.length; k++) {
      if (histogram[3 * k + 2] === 0) continue;
      if (count >= MIN_ROWS && members.length - count >= MIN_ROWS) {
        const below = conditions.length > 0 ? this.computeEvidence(sum, squares, count) : 0;
        const above = this.computeEvidence(
          allSum - sum,
          allSquares - squares,
          members.length - count,
        );
        const evidence = Math.max(below, above);
        if (evidence > best.evidence)
          best = { evidence, edge: (last + 1 + k) >> 1, above: above > below };
      }
      sum += histogram[3 * k];
      squares += histogram[3 * k + 1];
      count += histogram[3 * k + 2];
      last = k;
    }
    const { evidence, edge, above } = best;
    return evidence > 0 ? [{ conditions: [...conditions, { column, edge, above }], evidence }] : [];
  }

  /**
   * The squared z score of some rows' residuals. Its variance is the larger of the robust one and that
   * under even noise, since rows without a rare event have residuals that are all small and of one sign.
   */
  private computeEvidence(sum: number, squares: number, count: number): number {
    const share = count / this.residuals.length;
    const robust = squares * (1 - share) * (1 - share) + (this.squares - squares) * share * share;
    const excess = sum - share * this.total;
    return (excess * excess) / Math.max(robust, this.squares * share * (1 - share));
  }
}
