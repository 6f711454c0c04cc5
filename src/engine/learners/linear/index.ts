import type { DenseMatrix } from '../../data/encoding/dense.ts';
import { gather } from '../../numeric/arrays.ts';
import { getNullMaximum } from '../../numeric/score-sums.ts';
import { clamp } from '../../numeric/statistics.ts';
import { addScaled } from '../../numeric/vectors.ts';
import { expandLoss } from '../newton.ts';
import { type Problem, gatherSample } from '../problem.ts';
import { Ridge } from './ridge.ts';
import { RuleSearch } from './rules.ts';
import { type Candidate, Screen } from './screen.ts';
import { SurfaceSearch } from './surfaces.ts';
import { Inputs, type Term } from './terms.ts';

/** Plain JSON, whose size does not grow with the rows. */
export interface LinearModel {
  terms: Term[];
  coefficients: number[];
}

export interface LinearOptions {
  /** Also add the splines, pairwise products, jumps and bends of the whole sum that the residuals call for. */
  flexible?: boolean;
  /** With `flexible`, also add smooth surfaces over pairs of columns, which are undersmoothed. */
  surfaces?: boolean;
  /** Groups of rows, 0 the reference: each has its own intercept, and slopes where they differ. */
  groups?: { of: Uint8Array; count: number };
}

const MAX_TERMS_PER_ROUND = 50;
/** Products are sought among this many of the columns that matter most. */
const MAX_PAIRED_COLUMNS = 20;
const MAX_RULE_COLUMNS = 12;
const ROUNDS = 3;
const MAX_SURFACES = 3;
const MIN_SURFACE_EVIDENCE = 3;
/** Shrinkage biases a doubly robust estimate and noise does not, so a surface gets less than predicts best. */
const SURFACE_PENALTY_FACTOR = 0.03;

/** Wider data starts from this many columns, so that time grows linearly with the width. */
export function getMaxColumnCount(rowCount: number): number {
  return clamp(Math.round(rowCount / 6), 100, 260);
}

const byEvidence = (a: Candidate, b: Candidate): number => b.evidence - a.evidence;

/** The candidates whose statistic exceeds the typical maximum of as many null candidates. */
function selectSignificant(candidates: Candidate[]): Candidate[] {
  const threshold = getNullMaximum(candidates.length + 2);
  return candidates.filter(({ evidence }) => evidence > threshold);
}

/** Ridge or logistic regression, whose terms are chosen by score tests on the fitted rows alone. */
export function fitLinear(
  x: DenseMatrix,
  problem: Problem,
  options: LinearOptions = {},
): LinearModel {
  if (problem.rows.length === 0) return { terms: [], coefficients: [] };
  const { terms, fit } = selectTerms(x, problem, options);
  return { terms, coefficients: [...fit.coefficients] };
}

/** The chosen terms and their fit. `problem.rows` must not be empty. */
export function selectTerms(
  x: DenseMatrix,
  problem: Problem,
  { flexible = false, surfaces = false, groups }: LinearOptions,
): { terms: Term[]; fit: Ridge } {
  const sample = gatherSample(problem);
  const rowCount = problem.rows.length;
  const inputs = new Inputs(x, problem.rows, groups && gather(groups.of, problem.rows));
  const knotCount = rowCount < 300 ? 3 : rowCount < 10_000 ? 5 : 8;
  const screen = new Screen(
    inputs,
    flexible ? knotCount : 0,
    problem.clusters && gather(problem.clusters, problem.rows),
  );
  const rules = new RuleSearch(inputs);
  const otherGroups = Array.from({ length: (groups?.count ?? 1) - 1 }, (_, k) => k + 1);
  const fit = new Ridge(sample, 1 + otherGroups.length);
  const intercept: Term = { columns: [] };
  const terms = new Map([[JSON.stringify(intercept), intercept]]);

  /** Refits with the best of the candidates; false if they hold nothing new. */
  const extend = (candidates: Candidate[], maxColumnCount: number): boolean => {
    const columns: Float32Array[] = [];
    for (const candidate of candidates.toSorted(byEvidence)) {
      if (columns.length >= maxColumnCount) break;
      for (const term of candidate.terms) {
        const key = JSON.stringify(term);
        if (terms.has(key)) continue;
        terms.set(key, term);
        columns.push(inputs.evaluate(term));
      }
    }
    if (columns.length > 0) fit.extend(columns);
    return columns.length > 0;
  };
  const residualsNow = (): Float64Array =>
    expandLoss(sample.loss, sample.target, fit.scores, sample.weights).residuals;

  const intercepts = otherGroups.map((group) => ({ columns: [], group }));
  extend(
    [{ terms: intercepts, evidence: Infinity }, ...screen.lines(residualsNow())],
    getMaxColumnCount(rowCount) + intercepts.length,
  );

  // The size of a yes/no residual gives away its sign, so it must not decide the cells of a test.
  const surfaceSearch = new SurfaceSearch(inputs, sample.loss === 'squared');
  let surfaceCount = 0;
  /** Adds the best surface if it has more evidence than any other term, which would only fit a part of it. */
  const addSurface = (residuals: Float64Array, otherEvidence: number): boolean => {
    if (!surfaces || surfaceCount === MAX_SURFACES) return false;
    const found = surfaceSearch.find(
      residuals,
      findLeadingColumns([...terms.values()], fit.coefficients),
      screen.createDesignEffects(residuals),
    );
    const minEvidence = Math.max(otherEvidence, MIN_SURFACE_EVIDENCE);
    const isAdded = extend(
      found.filter(({ evidence }) => evidence > minEvidence),
      1,
    );
    surfaceCount += Number(isAdded);
    return isAdded;
  };

  const index = createIndexTerm([...terms.values()], fit.coefficients);
  for (let round = 0; round < ROUNDS; round++) {
    const paired = flexible ? findLeadingColumns([...terms.values()], fit.coefficients) : [];
    const residuals = residualsNow();
    const candidates = [undefined, ...otherGroups].flatMap((group) => {
      const probe = group === undefined ? residuals : screen.contrast(residuals, group);
      const pairColumns = group === undefined ? paired : paired.slice(0, MAX_PAIRED_COLUMNS / 2);
      return [
        screen.lines(probe, group),
        screen.curvatureTerms(probe, group),
        screen.products(probe, pairColumns, group),
        ...(group === undefined
          ? [rules.find(probe, pairColumns.slice(0, MAX_RULE_COLUMNS)), screen.link(probe, index)]
          : []),
      ].flatMap((kind) => selectSignificant(screen.discount(kind, probe)));
    });
    // Weak evidence often only echoes a strong term that is still missing, so it waits a round.
    const strongest = Math.max(0, ...candidates.map(({ evidence }) => evidence));
    if (strongest > 0 && addSurface(residuals, strongest)) continue;
    const minEvidence = round < ROUNDS - 1 ? strongest / 20 : 0;
    const chosen = candidates.filter(({ evidence }) => evidence >= minEvidence);
    if (!extend(chosen, Math.min(MAX_TERMS_PER_ROUND, rowCount / 8))) break;
  }
  while (addSurface(residualsNow(), 0));
  const selected = [...terms.values()];
  if (sample.loss === 'squared' && surfaceCount > 0)
    fit.scalePenalties(selected.map(({ bumps }) => (bumps ? SURFACE_PENALTY_FACTOR : 1)));
  return { terms: selected, fit };
}

/** The sum of a fit's strongest straight lines, scaled to be of order 1. */
function createIndexTerm(terms: Term[], coefficients: Float64Array): Term {
  const lines = terms
    .flatMap(({ columns, knot }, k) =>
      columns.length === 1 && knot === undefined ? [{ j: columns[0], slope: coefficients[k] }] : [],
    )
    .sort((a, b) => Math.abs(b.slope) - Math.abs(a.slope))
    .slice(0, MAX_PAIRED_COLUMNS);
  const length = Math.hypot(...lines.map(({ slope }) => slope)) || 1;
  return { columns: lines.map(({ j }) => j), slopes: lines.map(({ slope }) => slope / length) };
}

function findLeadingColumns(terms: Term[], coefficients: Float64Array): number[] {
  const sizes = new Map<number, number>();
  terms.forEach(({ columns, slopes }, k) => {
    if (slopes) return;
    for (const j of columns) sizes.set(j, (sizes.get(j) ?? 0) + Math.abs(coefficients[k]));
  });
  return [...sizes]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_PAIRED_COLUMNS)
    .map(([j]) => j);
}

/** One prediction for each of `rows`, without the offset, as if they were all in one group. */
export function predictLinear(
  { terms, coefficients }: LinearModel,
  x: DenseMatrix,
  rows: Int32Array,
  group = 0,
): Float64Array {
  const inputs = new Inputs(x, rows);
  const scores = new Float64Array(rows.length);
  terms.forEach((term, k) => {
    if ((term.group ?? group) === group)
      addScaled(scores, inputs.evaluate({ ...term, group: undefined }), coefficients[k]);
  });
  return scores;
}
