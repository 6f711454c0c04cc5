import { InputError } from '../../../schema/errors.ts';
import type { Estimator, FitContext } from '../estimator.ts';
import { assignFolds, getFoldStructure } from '../../inference/folds.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { deriveSeed, Random } from '../../numeric/random.ts';
import type { ArmResponse } from '../../data/response.ts';
import { Ranking, type ScoredCandidate } from './ranking.ts';
import type { CandidateScore } from './score-candidates.ts';
import { type ValidationFit, createValidationTask } from './validation-fit.ts';

const FOLD_COUNT = 4;
/** Folds are held out until this many rows have been, which is enough to estimate the stacking weights. */
const TARGET_HELD_OUT_ROWS = 1600;
/** A validation fit trains on at most this many rows, and is scored on at most this many. */
export const MAX_VALIDATION_ROWS = 12_000;
/** With fewer rows than this in an arm of a fold, held-out losses are noise. */
const MIN_ARM_ROWS_PER_FOLD = 5;

function isDominated({ share, effectGap, outcomeGap }: CandidateScore): boolean {
  return share < 0.05 && (effectGap > 2 || outcomeGap > 2.5);
}

interface PruningOptions {
  keepAll?: boolean;
  /** Maps a candidate to a similar one. It is dropped after the first fold unless it is clearly ahead of that one. */
  baselines?: Map<Estimator, Estimator>;
}

function concatenate(parts: ArrayLike<number>[]): number[] {
  return parts.flatMap((part) => Array.from(part));
}

function concatenateFits(fits: ValidationFit[]): ValidationFit {
  const levels = fits.flatMap(({ level }) => (level ? [level] : []));
  return {
    level: levels.length > 0 ? Float64Array.from(concatenate(levels)) : undefined,
    shift: Float64Array.from(concatenate(fits.map((fit) => fit.shift))),
  };
}

function assignValidationFolds(study: ArmResponse, seed: number): Uint8Array {
  return assignFolds(getFoldStructure(study), FOLD_COUNT, deriveSeed(seed, 'race'));
}

/** Whether the control and some other arm have enough rows in every fold. */
export function hasRowsToHoldOut(study: ArmResponse, seed: number): boolean {
  const { arm, armCount } = study;
  const fold = assignValidationFolds(study, seed);
  const counts = new Int32Array(FOLD_COUNT * armCount);
  for (let row = 0; row < arm.length; row++) counts[fold[row] * armCount + arm[row]]++;
  const [control, ...others] = Array.from({ length: armCount }, (_, level) =>
    Math.min(...counts.filter((_count, cell) => cell % armCount === level)),
  );
  return Math.min(control, Math.max(...others)) >= MIN_ARM_ROWS_PER_FOLD;
}

function planSplits(
  study: ArmResponse,
  context: FitContext,
): { fitted: Int32Array; heldOut: Int32Array }[] {
  const { rowCount } = study.x;
  const fold = assignValidationFolds(study, context.seed);
  const random = new Random(context.seed, 'race rows');
  const sampleRows = (keep: (row: number) => boolean): Int32Array => {
    const rows = indicesWhere(rowCount, keep);
    if (rows.length <= MAX_VALIDATION_ROWS) return rows.slice();
    context.warn({
      code: 'sampled-rows',
      severity: 'note',
      message: `Estimators were compared on samples of ${MAX_VALIDATION_ROWS.toLocaleString('en-US')} rows.`,
    });
    return gather(rows, random.sample(rows.length, MAX_VALIDATION_ROWS));
  };
  const length = Math.min(FOLD_COUNT, Math.ceil((FOLD_COUNT * TARGET_HELD_OUT_ROWS) / rowCount));
  return Array.from({ length }, (_, k) => ({
    fitted: sampleRows((row) => fold[row] !== k),
    heldOut: sampleRows((row) => fold[row] === k),
  }));
}

/**
 * Tries estimators on one held-out fold, drops those that are clearly behind unless `keepAll` is set, and
 * tries the rest on all other folds at once. Gives nothing if there are too few rows to hold any out.
 */
export async function crossValidate(
  study: ArmResponse,
  candidates: Estimator[],
  context: FitContext,
  { keepAll = false, baselines }: PruningOptions = {},
): Promise<ScoredCandidate[] | undefined> {
  if (!hasRowsToHoldOut(study, context.seed)) return undefined;
  const splits = planSplits(study, context);
  const nuisances = await context.nuisances();
  const ranking = new Ranking(study, nuisances);
  let active = candidates.map((estimator) => ({ estimator, fits: [] as ValidationFit[] }));
  let completedFolds = 0;
  for (const end of new Set([1, splits.length])) {
    const inputs = splits.slice(completedFolds, end).map((split, k) => ({
      study,
      nuisances,
      ...split,
      settings: context.settings,
      seed: deriveSeed(context.seed, 'trial', completedFolds + k),
    }));
    completedFolds = end;
    try {
      await Promise.all(
        active.map(async ({ estimator, fits }) => {
          const task = createValidationTask(estimator);
          fits.push(...(await Promise.all(inputs.map((input) => context.run(task, input)))));
        }),
      );
    } catch (error) {
      // Part of the rows can be too little for an estimator that the whole is enough for.
      if (error instanceof InputError) return undefined;
      throw error;
    }
    const rows = Int32Array.from(
      concatenate(splits.slice(0, completedFolds).map(({ heldOut }) => heldOut)),
    );
    const predictions = new Map(
      active.map(({ estimator, fits }) => [estimator, concatenateFits(fits)]),
    );
    if (completedFolds > 1) ranking.update(rows, predictions);
    else {
      const distinct = ranking.initialize(rows, predictions, baselines);
      active = active.filter(({ estimator }) => distinct.includes(estimator));
    }

    context.progress(completedFolds / splits.length);
    if (keepAll) continue;
    const dominated = ranking.scores.filter(isDominated).map(({ estimator }) => estimator);
    active = active.filter(({ estimator }) => !dominated.includes(estimator));
    if (active.length === 1) break;
  }
  return ranking.scores;
}
