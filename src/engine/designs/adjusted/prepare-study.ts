import type { Warning } from '../../../schema/diagnostic.ts';
import { InputError } from '../../../schema/errors.ts';
import { isRandomised } from '../../../schema/experiment.ts';
import type { Request } from '../../../schema/request.ts';
import { isMissing, selectColumnRows } from '../../data/levels.ts';
import { quote } from '../../data/names.ts';
import { type ArmResponse, selectRows } from '../../data/response.ts';
import type { Table } from '../../data/table.ts';
import { indicesWhere, allocateShared, tabulate } from '../../numeric/arrays.ts';
import { addOutcomeUnit } from '../../outcomes/continuous.ts';
import { OUTCOME_KINDS, readOutcome } from '../../outcomes/registry.ts';
import { readAllocation } from '../../study/allocation.ts';
import { chooseArms } from '../../study/arms.ts';
import { findModerators } from '../../study/covariates.ts';
import { resolveRoles } from '../../study/roles.ts';
import { createMissingValueFilters, filterRows, type RowFilter } from '../../study/rows.ts';
import { validateWeights, readPropensity, scaleWeights } from '../../study/sampling.ts';
import { learnStructure } from '../../study/structure.ts';
import type { PreparedStudy } from '../design.ts';
import { estimateNaiveDifference } from './naive.ts';

/** The usable rows of a table, with the covariates in the request's order. */
export interface AdjustedStudy extends ArmResponse {
  /** Each row's index in the table. */
  sourceRows: Int32Array;
  /** The same study with the rows whose outcome is missing, as NaN; absent if there are none. */
  whole?: AdjustedStudy;
}

/** Gives each column its role, and leaves out the rows and covariates that cannot be used. */
export function prepareStudy(
  table: Table,
  original: Request,
  extraFilters: RowFilter[] = [],
): PreparedStudy<AdjustedStudy> {
  const { request, columns, warnings } = resolveRoles(table, original);
  const warn = (warning: Warning): void => void warnings.push(warning);

  const { treatment: treatmentColumn, ...otherColumns } = columns;
  const { treatment, arms } = chooseArms(treatmentColumn, request);
  const armOfCode = treatment.levels.map((_, code) => arms.findIndex((arm) => arm.code === code));
  const weights = columns.weights && validateWeights(table, columns.weights);
  const filters: RowFilter[] = [
    ...createMissingValueFilters({ treatment }),
    {
      code: 'other-arm',
      reason: 'in an arm that is not being compared',
      excludes: (row) => armOfCode[treatment.codes[row]] < 0,
    },
    ...createMissingValueFilters(otherColumns),
    {
      code: 'zero-weight',
      reason: 'a weight of zero',
      excludes: (row) => weights?.values[row] === 0,
    },
    ...extraFilters,
  ];
  const {
    rows: observedRows,
    counts,
    warnings: omissions,
  } = filterRows(table.rowCount, filters, {
    armCount: arms.length,
    getArm: (row) => armOfCode[treatment.codes[row]] ?? -1,
  });
  warnings.push(...omissions);
  const isOutcomeFilter = ({ code }: { code: string }): boolean => code === 'missing-outcome';
  const rows = counts.leftOut.some(isOutcomeFilter)
    ? filterRows(
        table.rowCount,
        filters.filter((filter) => !isOutcomeFilter(filter)),
      ).rows
    : observedRows;
  const observed = indicesWhere(rows.length, (k) => !isMissing(columns.outcome, rows[k]));

  const arm = allocateShared(Uint8Array, rows.length);
  const armSizes = arms.map(({ label }) => ({ level: label, n: 0 }));
  rows.forEach((row, k) => (arm[k] = armOfCode[treatment.codes[row]]));
  for (const k of observed) armSizes[arm[k]].n++;
  const emptyArm = armSizes.find(({ n }) => n === 0);
  if (emptyArm) {
    throw new InputError(
      'empty-arm',
      `No usable row has ${quote(emptyArm.level)} as its ${quote(treatment.name)}. ${omissions.map(({ message }) => message).join(' ')} Fill in those values, or choose other columns or arms.`,
    );
  }

  const outcomeColumn = selectColumnRows(columns.outcome, observedRows);
  const outcome = readOutcome(outcomeColumn, request, warn);
  const values = tabulate(rows.length, () => NaN);
  observed.forEach((k, i) => (values[k] = outcome.values[i]));
  const observations = { arm, armCount: arms.length, outcome: values };
  const structure = learnStructure(table, request, rows, observations, warn);
  const propensity =
    typeof request.propensity === 'number' ? request.propensity : columns.propensity;
  const whole: AdjustedStudy = {
    sourceRows: rows,
    ...structure,
    ...observations,
    outcomeKind: outcome.description.kind,
    moderators: findModerators(structure.x.features, request.moderators),
    weights: weights && scaleWeights(selectColumnRows(weights, rows)),
    knownPropensity:
      propensity === undefined ? undefined : readPropensity(table, propensity, rows, observations),
    isRandomised: isRandomised(request),
    plannedShares:
      request.allocation === undefined
        ? undefined
        : readAllocation(request.allocation, treatment, arms),
  };
  const study =
    observed.length === rows.length
      ? whole
      : { ...selectRows(whole, observed), sourceRows: observedRows, whole };
  return {
    study,
    description: {
      design: 'adjusted',
      rows: counts,
      outcome: { ...outcome.description, label: columns.outcome.label },
      scale: addOutcomeUnit(OUTCOME_KINDS[study.outcomeKind].scale, columns.outcome),
      arms: armSizes,
      contrasts: armSizes.slice(1).map(({ level }, contrast) => ({
        treated: level,
        control: armSizes[0].level,
        naive: estimateNaiveDifference(study, contrast),
      })),
    },
    warnings,
  };
}
