import logGamma from '@stdlib/math-base-special-gammaln';
import normalLogCdf from '@stdlib/stats-base-dists-normal-logcdf';

/** Tables with a cell under this get the exact test. */
const SMALL_CELL = 20;
/** Tables whose log probabilities differ by less are equally extreme. */
const LOG_TOLERANCE = 1e-7;

/** A 2×2 table of side by arm, given by its margins and one cell. */
export interface SplitTable {
  rows: number;
  treated: number;
  left: number;
  treatedLeft: number;
}

function logChoose(n: number, k: number): number {
  return logGamma(n + 1) - logGamma(k + 1) - logGamma(n - k + 1);
}

/** Fisher's two-sided test: the hypergeometric mass of all tables no likelier than this one. */
function computeFisherLogP({ rows, treated, left, treatedLeft }: SplitTable): number {
  const controls = rows - treated;
  const logMass = (k: number) => logChoose(treated, k) + logChoose(controls, left - k);
  const observed = logMass(treatedLeft);
  const mode = Math.floor(((left + 1) * (treated + 1)) / (rows + 2));
  if (logMass(mode) <= observed + LOG_TOLERANCE) return 0;

  // The mass falls away from the mode, so each tail starts where bisection finds it.
  const relativeTail = (end: number, step: number) => {
    let inside = mode;
    let start = end + step;
    while (Math.abs(start - inside) > 1) {
      const middle = (start + inside) >> 1;
      if (logMass(middle) <= observed + LOG_TOLERANCE) start = middle;
      else inside = middle;
    }
    let sum = 0;
    for (let k = start; k !== end + step; k += step) {
      const term = Math.exp(logMass(k) - observed);
      sum += term;
      if (term < 1e-17) break;
    }
    return sum;
  };
  const tails =
    relativeTail(Math.max(0, left - controls), -1) + relativeTail(Math.min(left, treated), 1);
  return Math.min(0, observed - logChoose(rows, left) + Math.log(tails));
}

/** χ² = n³ (|observed − expected| − ½)² / (product of the four margins), on one degree of freedom. */
function computeYatesLogP({ rows, treated, left, treatedLeft }: SplitTable): number {
  const gap = Math.max(0, Math.abs(treatedLeft - (left * treated) / rows) - 0.5);
  const margins = left * (rows - left) * treated * (rows - treated);
  return Math.LN2 + normalLogCdf(-gap * Math.sqrt(rows ** 3 / margins), 0, 1);
}

/** Log p for the association of side and arm. On large tables p itself underflows. */
export function computeAssociationLogP(table: SplitTable): number {
  const { rows, treated, left, treatedLeft } = table;
  const treatedRight = treated - treatedLeft;
  const cells = [treatedLeft, left - treatedLeft, treatedRight, rows - left - treatedRight];
  return Math.min(...cells) < SMALL_CELL ? computeFisherLogP(table) : computeYatesLogP(table);
}

/** The table scaled to its effective sample size (Rao and Scott 1992). */
export function applyRaoScottCorrection(table: SplitTable, designEffect: number): SplitTable {
  const { rows, treated, left, treatedLeft } = table;
  const [bothYes, onlyLeft, onlyTreated, neither] = [
    treatedLeft,
    left - treatedLeft,
    treated - treatedLeft,
    rows - left - treated + treatedLeft,
  ].map((cell) => Math.round(cell / designEffect));
  return {
    rows: bothYes + onlyLeft + onlyTreated + neither,
    treated: bothYes + onlyTreated,
    left: bothYes + onlyLeft,
    treatedLeft: bothYes,
  };
}
