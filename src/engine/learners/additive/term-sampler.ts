import type { Random } from '../../numeric/random.ts';
import { type BlockPrior, MIN_CONFOUNDER_LEVEL, type TermState } from './block-prior.ts';
import type { Term } from './design.ts';
import { JumpPart } from './jump-part.ts';
import { computeSlotWeights, type QuadraticForm, termPrecision } from './quadratic-form.ts';
import { FAMILIES, type Family, type Basis, createTermBases } from './bases.ts';
import { SmoothPart, toCandidate } from './smooth-part.ts';
import { diagonalise, standardise } from './spectrum.ts';
import { addCombination, addScaled, combine, dot } from '../../numeric/vectors.ts';

/** A term that belongs to a block. */
export interface Member {
  block: number;
  term: Term;
  /** Its scale stays large enough to leave it nearly unshrunk. */
  isConfounder?: boolean;
  /** The term's effective noise variance, if it differs from the residual variance. */
  noise?: number;
  /** The term's only prior, in place of the families and jumps. */
  basis?: Basis;
}

/** The factor by which `vector` is a multiple of `shape` up to rounding, if it is one. */
function findMultiple(vector: Float64Array, shape: Float64Array): number | undefined {
  const multiple = dot(vector, shape) / dot(shape, shape);
  for (let i = 0; i < vector.length; i++)
    if (!(Math.abs(vector[i] - multiple * shape[i]) <= 1e-12 * Math.abs(vector[i]))) return;
  return multiple;
}

/** Draws one term of one block, given all the others. */
export class TermSampler {
  /** The mean of the last draw, given its prior and scale. Averaging these gives a steadier posterior mean. */
  readonly mean: Float64Array;
  private readonly precision: Float64Array[];
  private readonly smooth: SmoothPart;
  private readonly jumps: JumpPart;
  private readonly score: Float64Array;
  private readonly draw: Float64Array;
  /** By group: the block's loading, and the term's rows of BᵀWB. */
  private readonly loadings: Float64Array;
  private readonly gramRows: Float64Array[][];
  /** The term's straight line, and by group its product with those rows. Most draws change nothing but its slope. */
  private readonly line?: { shape: Float64Array; gramProducts: Float64Array[] };
  private isZero = false;
  readonly member: Member;

  constructor(member: Member, form: QuadraticForm, prior: BlockPrior, families: readonly Family[]) {
    this.member = member;
    const { term, block, basis, isConfounder } = member;
    const precision = (this.precision = termPrecision(form, block, term));
    const mass = computeSlotWeights(precision);
    const { priors, jumps } = basis
      ? { priors: new Map([[FAMILIES[0], basis]]), jumps: [] }
      : createTermBases(term, mass, families);
    const isIntercept = term.axes.length === 0;
    const candidates = [...priors].flatMap(([family, shapes]) => {
      const standard = isIntercept ? shapes : standardise(shapes, precision, mass);
      if (standard.length === 0) return [];
      return toCandidate(diagonalise(standard, precision), FAMILIES.indexOf(family), prior.scales);
    });
    const minLevel = isIntercept
      ? prior.scales.length - 1
      : isConfounder
        ? MIN_CONFOUNDER_LEVEL
        : 0;
    this.smooth = new SmoothPart(candidates, prior, minLevel);
    const standardJumps = jumps.flatMap((jump) => standardise([jump], precision, mass));
    this.jumps = new JumpPart(standardJumps, precision, prior);
    this.loadings = Float64Array.from(form.loadings, (loading) => loading[block]);
    this.gramRows = form.grams.map((gram) => gram.slice(term.start, term.start + term.size));
    if (candidates[0]?.directions.length === 1) {
      const [shape] = candidates[0].directions;
      this.line = { shape, gramProducts: this.gramRows.map((rows) => combine(rows, shape)) };
    }
    [this.mean, this.score, this.draw] = [0, 1, 2].map(() => new Float64Array(term.size));
  }

  /** False for a covariate that is constant over the rows. */
  get varies(): boolean {
    return this.smooth.candidates.length > 0;
  }

  get state(): TermState {
    const { level, chosen, candidates, minLevel } = this.smooth;
    return {
      level,
      family: candidates[chosen].family,
      familyCount: candidates.length,
      free: minLevel === 0,
      activeJumps: this.jumps.activeCount,
      jumpSlots: this.jumps.active.length,
    };
  }

  /** Replaces `current`, the term's coefficients, with a draw, and keeps the residual moments in step. */
  update(current: Float64Array, residuals: Float64Array[], noise: number, random: Random): void {
    const { score, draw, mean, loadings } = this;
    const { start } = this.member.term;
    score.fill(0);
    if (!this.isZero) addCombination(score, this.precision, current, 1 / noise);
    for (let g = 0; g < residuals.length; g++) {
      const residual = residuals[g];
      const factor = loadings[g] / noise;
      for (let i = 0; i < score.length; i++) score[i] += factor * residual[start + i];
    }
    this.jumps.update(score, noise, this.smooth, random);
    this.smooth.samplePrior(score, random);
    const wasZero = this.isZero;
    this.isZero = this.smooth.level === 0 && this.jumps.activeCount === 0;
    if (wasZero && this.isZero) return;

    this.jumps.addTo(draw.fill(0));
    mean.set(draw);
    this.smooth.addDraw(draw, mean, noise, random);
    const decrease = addScaled(current, draw, -1);
    const { line } = this;
    const multiple = line && findMultiple(decrease, line.shape);
    for (let g = 0; g < residuals.length; g++) {
      if (multiple === undefined)
        addCombination(residuals[g], this.gramRows[g], decrease, loadings[g]);
      else addScaled(residuals[g], line!.gramProducts[g], multiple * loadings[g]);
    }
    current.set(draw);
  }
}
