import type { Warning } from '../../schema/diagnostic.ts';
import type { Request } from '../../schema/request.ts';
import type { ColumnOutcomeKind, OutcomeDescription } from '../../schema/result.ts';
import type { EffectScale } from '../../schema/scale.ts';
import type { Column } from '../data/table.ts';
import type { LossName } from '../learners/loss.ts';

/** An outcome column as numbers. */
export interface Outcome {
  values: Float64Array;
  description: OutcomeDescription & { kind: ColumnOutcomeKind };
}

export interface OutcomeKind {
  /** What the models of the outcome minimise. It also gives their link function. */
  loss: LossName;
  scale: EffectScale;
  /** The values are 0 and 1, so folds are stratified by them and intervals allow for few events. */
  hasEvents: boolean;
  /** The usable rows' outcome, or undefined if the column is of another kind. */
  read(
    column: Column,
    request: Pick<Request, 'event'>,
    warn: (warning: Warning) => void,
  ): Outcome | undefined;
}
