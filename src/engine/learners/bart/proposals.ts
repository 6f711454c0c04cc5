import type { Random } from '../../numeric/random.ts';
import type { Leaf, Model } from './model.ts';
import { type Branch, perturbSplit, drawSplit, type Split } from './splits.ts';

const MAX_SPLITS = 4;
/** The probability that a fresh branch takes one more split. */
const EXTRA_SPLIT_PROBABILITY = 0.35;
/** The probabilities that a new split repeats one in use, or only shares its column. */
const REUSE_SPLIT_PROBABILITY = 0.2;
const REUSE_COLUMN_PROBABILITY = 0.35;

/** Each move's share of the proposals. The first four add a leaf, and the others propose a replacement for one. */
const MOVES = {
  fresh: 22,
  extend: 25,
  sibling: 7,
  borrow: 4,
  deepen: 5,
  shorten: 9,
  reshape: 8,
  nudge: 20,
};
type Move = keyof typeof MOVES;
const WEIGHTED_MOVES = (Object.keys(MOVES) as Move[]).flatMap((move) =>
  Array.from({ length: MOVES[move] }, () => move),
);

export interface Proposal {
  branch: Branch;
  /** The index of the present leaf that it most resembles. */
  source: number;
  /** Whether it is a replacement for its source, with the same coding and prior, rather than an addition. */
  variant: boolean;
}

/**
 * Proposes leaves from Pólya urns over the present ones: a column, a split or a whole branch that is
 * in use is likelier to be used again, whatever its coding. This is the sparsity prior.
 */
export class Proposer {
  private readonly model: Model;
  private readonly leaves: Leaf[];
  private readonly random: Random;

  constructor(model: Model, leaves: Leaf[], random: Random) {
    this.model = model;
    this.leaves = leaves;
    this.random = random;
  }

  propose(): Proposal {
    const { leaves, random, model } = this;
    const freeLeafCount = leaves.length - model.fixed.length;
    const move = freeLeafCount === 0 ? 'fresh' : this.drawItem(WEIGHTED_MOVES);
    if (move === 'fresh') {
      const branch = [this.proposeSplit()];
      while (branch.length < MAX_SPLITS - 1 && random.uniform() < EXTRA_SPLIT_PROBABILITY)
        branch.push(this.proposeSplit());
      return { branch, source: 0, variant: false };
    }
    const source = model.fixed.length + random.integer(freeLeafCount);
    const { branch } = leaves[source];
    const splitIndex = random.integer(branch.length);
    const split = branch[splitIndex];
    const axis = model.axes[split.column];
    const variant = (changed: Branch) => ({ branch: changed, source, variant: true });
    const createAddition = (added: Branch, sourceIndex = 0) => ({
      branch: added,
      source: sourceIndex,
      variant: false,
    });
    const canSplit = branch.length < MAX_SPLITS;
    const removeSplit = () => branch.toSpliced(splitIndex, 1);

    if (move === 'extend' && canSplit)
      return createAddition([...branch, this.proposeSplit()], source);
    if (move === 'sibling') return createAddition(branch.with(splitIndex, this.proposeSplit()));
    if (move === 'borrow')
      return createAddition(branch.length > 1 && random.uniform() < 0.5 ? removeSplit() : branch);
    if (move === 'deepen' && canSplit) return variant([...branch, this.proposeSplit()]);
    if (move === 'shorten' && branch.length > 1) return variant(removeSplit());
    if (move === 'nudge')
      return variant(branch.with(splitIndex, perturbSplit(split, axis, random)));
    // A move that the branch's length rules out becomes `reshape`.
    return variant(branch.with(splitIndex, drawSplit(split.column, axis, random)));
  }

  private proposeSplit(): Split {
    const { random, model } = this;
    const usedBranch = this.drawItem(this.leaves).branch;
    const reuse = usedBranch.length > 0 ? random.uniform() : 1;
    if (reuse < REUSE_SPLIT_PROBABILITY) return this.drawItem(usedBranch);
    // Half of the new columns suit every coding, however few of them do.
    const restricted = model.restrictedColumns.length > 0 && random.uniform() < 0.5;
    let column = restricted
      ? this.drawItem(model.restrictedColumns)
      : random.integer(model.axes.length);
    if (reuse < REUSE_SPLIT_PROBABILITY + REUSE_COLUMN_PROBABILITY)
      column = this.drawItem(usedBranch).column;
    return drawSplit(column, model.axes[column], random);
  }

  private drawItem<Item>(items: Item[]): Item {
    return items[this.random.integer(items.length)];
  }
}
