import { InputError } from '../../schema/errors.ts';
import type { ColumnOutcomeKind } from '../../schema/result.ts';
import { countLevels, listDistinctValues } from '../data/levels.ts';
import { quote } from '../data/names.ts';
import type { ArmResponse } from '../data/response.ts';
import type { Column } from '../data/table.ts';
import { binaryOutcome } from './binary.ts';
import { continuousOutcome } from './continuous.ts';
import type { Outcome, OutcomeKind } from './outcome-kind.ts';

/** In the order in which they are tried on a column. */
export const OUTCOME_KINDS: Record<ColumnOutcomeKind, OutcomeKind> = {
  binary: binaryOutcome,
  continuous: continuousOutcome,
};

export function getOutcomeKind({
  outcomeKind,
  followUp,
}: Pick<ArmResponse, 'outcomeKind' | 'followUp'>): OutcomeKind {
  const kind = OUTCOME_KINDS[outcomeKind];
  return followUp ? { ...kind, scale: followUp.scale } : kind;
}

function validateVariation(column: Column): void {
  const labels =
    column.kind === 'numeric'
      ? listDistinctValues(column.values, 2).map(String)
      : countLevels(column).map(({ label }) => label);
  if (labels.length > 1) return;
  throw new InputError(
    'constant-outcome',
    `The outcome ${quote(column.name)} is constant: it is ${quote(labels[0])} in every usable row, so there is no effect to estimate. Choose an outcome that varies.`,
  );
}

/** The outcome of the usable rows, by the first kind that accepts the column. */
export function readOutcome(...[column, request, warn]: Parameters<OutcomeKind['read']>): Outcome {
  validateVariation(column);
  for (const kind of Object.values(OUTCOME_KINDS)) {
    const outcome = kind.read(column, request, warn);
    if (outcome) return outcome;
  }
  throw new Error(`No outcome kind accepts the column ${quote(column.name)}.`);
}
