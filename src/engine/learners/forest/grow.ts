import type { BinnedColumn } from '../../data/encoding/bins.ts';
import type { Random } from '../../numeric/random.ts';
import { partition, encodeSplit } from './nodes.ts';

/** Bounds the size of a saved tree, however many rows it is grown on. */
const MAX_LEAVES = 128;
/** A child keeps at least this share of its parent's information. */
const MIN_SHARE = 0.05;
/** A leaf's statistics are means over at least this many rows, so that none of them is a row of data. */
const MIN_ESTIMATION_ROWS = 2;

/**
 * A slope that varies with x: θ(x) solves E[moment − θ × information | x] = 0. For the regression of
 * y on z through the origin, a row's moment is z y and its information z².
 */
export interface SlopeProblem {
  columns: BinnedColumn[];
  moment: Float64Array;
  information: Float64Array;
  /** The least information that a leaf may be grown on. */
  leafInformation: number;
  /** How many columns are tried at each node. */
  tries: number;
}

/** A split as `nodes.ts` encodes it, or a leaf's means. */
export type GrownNode = number | { moment: number; information: number };

/** Grows honest trees (Athey, Tibshirani and Wager 2019): some rows choose the splits, and others fill the leaves. */
export class TreeGrower {
  /** The score and the information in each bin, side by side. Zero between uses. */
  private readonly histogram = new Float64Array(512);
  private readonly order: Int32Array;
  private scores = new Float64Array(0);
  private informations = new Float64Array(0);
  private bestGain = 0;
  private bestSplit = -1;
  private readonly problem: SlopeProblem;
  private readonly random: Random;

  constructor(problem: SlopeProblem, random: Random) {
    this.problem = problem;
    this.random = random;
    this.order = Int32Array.from(problem.columns, (_, column) => column);
  }

  /** Appends one tree to `nodes`, in preorder. Both lists of rows are reordered. */
  grow(splitting: Int32Array, estimation: Int32Array, nodes: GrownNode[]): void {
    const { columns, information, leafInformation } = this.problem;
    if (this.scores.length < splitting.length) {
      this.scores = new Float64Array(splitting.length);
      this.informations = new Float64Array(splitting.length);
    }
    const minInformation = Math.max(
      leafInformation,
      sum(information, splitting, 0, splitting.length) / MAX_LEAVES,
    );
    const descend = (start: number, end: number, from: number, to: number): void => {
      const split =
        to - from < 2 * MIN_ESTIMATION_ROWS
          ? -1
          : this.findSplit(splitting, start, end, minInformation);
      const cut = split < 0 ? from : partition(estimation, from, to, split, columns);
      if (Math.min(cut - from, to - cut) < MIN_ESTIMATION_ROWS) {
        const count = Math.max(to - from, 1);
        nodes.push({
          moment: sum(this.problem.moment, estimation, from, to) / count,
          information: sum(information, estimation, from, to) / count,
        });
        return;
      }
      nodes.push(split);
      const middle = partition(splitting, start, end, split, columns);
      descend(start, middle, from, cut);
      descend(middle, end, cut, to);
    };
    descend(0, splitting.length, 0, estimation.length);
  }

  /**
   * The split that most lowers the squared error, or −1. With S the sum of the scores, moment − θ ×
   * information, on one side, and I and J the information on each, the gain is proportional to S² ÷ (I J).
   */
  private findSplit(rows: Int32Array, start: number, end: number, minInformation: number): number {
    const { columns, moment, information, tries } = this.problem;
    const { histogram, scores, informations } = this;
    const total = sum(information, rows, start, end);
    if (total <= 2 * minInformation) return -1;
    const slope = sum(moment, rows, start, end) / total;
    for (let i = start; i < end; i++) {
      informations[i] = information[rows[i]];
      scores[i] = moment[rows[i]] - slope * informations[i];
    }
    this.bestGain = 0;
    this.bestSplit = -1;
    this.random.shuffle(this.order, tries);
    for (let attempt = 0; attempt < tries; attempt++) {
      const column = this.order[attempt];
      const { bins } = columns[column];
      for (let i = start; i < end; i++) {
        const slot = 2 * bins[rows[i]];
        histogram[slot] += scores[i];
        histogram[slot + 1] += informations[i];
      }
      this.scan(column, total, Math.max(minInformation, MIN_SHARE * total));
    }
    return this.bestSplit;
  }

  /** Tries each level against the rest, or each cut with missing numbers on either side, and clears the histogram. */
  private scan(column: number, total: number, minInformation: number): void {
    const { histogram } = this;
    const { binCount, ordered, missingBin } = this.problem.columns[column];
    const recorded = missingBin ?? binCount;
    const missingScore = histogram[2 * recorded];
    const missingInformation = histogram[2 * recorded + 1];
    let score = 0;
    let information = 0;
    let previous = -1;
    for (let bin = 0; bin < binCount; bin++) {
      const added = histogram[2 * bin + 1];
      if (added === 0) continue;
      if (!ordered)
        this.consider(
          histogram[2 * bin],
          added,
          total,
          minInformation,
          encodeSplit(column, bin, bin),
        );
      else if (previous >= 0) {
        // The cut falls halfway across any empty bins.
        const first = bin === recorded ? bin : ((previous + bin) >> 1) + 1;
        this.consider(
          score,
          information,
          total,
          minInformation,
          encodeSplit(column, first, binCount - 1),
        );
        if (missingInformation > 0 && bin < recorded)
          this.consider(
            score + missingScore,
            information + missingInformation,
            total,
            minInformation,
            encodeSplit(column, first, recorded - 1),
          );
      }
      score += histogram[2 * bin];
      information += added;
      previous = bin;
      histogram[2 * bin] = histogram[2 * bin + 1] = 0;
    }
  }

  private consider(
    score: number,
    information: number,
    total: number,
    minInformation: number,
    split: number,
  ): void {
    const other = total - information;
    if (
      score * score <= this.bestGain * information * other ||
      information < minInformation ||
      other < minInformation
    )
      return;
    this.bestGain = (score * score) / (information * other);
    this.bestSplit = split;
  }
}

function sum(values: Float64Array, rows: Int32Array, start: number, end: number): number {
  let total = 0;
  for (let i = start; i < end; i++) total += values[rows[i]];
  return total;
}
