import type { Warning } from '../../../../schema/diagnostic.ts';
import { InputError } from '../../../../schema/errors.ts';
import { isRandomised } from '../../../../schema/experiment.ts';
import { formatCount } from '../../../../schema/format.ts';
import type { Request } from '../../../../schema/request.ts';
import type { StudyDescription } from '../../../../schema/result.ts';
import { MIN_DISCLOSED_ROWS } from '../../../data/encoding/anonymize.ts';
import type { Covariates } from '../../../data/encoding/covariates.ts';
import { selectColumnRows } from '../../../data/levels.ts';
import { findColumn, pluralize, quote, quoteList } from '../../../data/names.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { Column, Table } from '../../../data/table.ts';
import { allocateShared, tabulate } from '../../../numeric/arrays.ts';
import { countByGroup } from '../../../numeric/grouping.ts';
import { addOutcomeUnit } from '../../../outcomes/continuous.ts';
import { OUTCOME_KINDS, readOutcome } from '../../../outcomes/registry.ts';
import { sortFeaturesCanonically } from '../../../study/canonical-order.ts';
import { findModerators, learnCovariates } from '../../../study/covariates.ts';
import { resolveRoles } from '../../../study/roles.ts';
import type { PreparedStudy } from '../../design.ts';
import { estimateConventionalEffects } from '../conventional.ts';
import {
  countClusters,
  fitUntreatedCells,
  listAdopters,
  type Panel,
  type UntreatedFit,
} from '../panel.ts';
import {
  averageByCell,
  computeUnitWeights,
  createNoControlsError,
  findReferenceAdoption,
} from './cells.ts';
import { findAssignmentLevel, readClusters } from './clusters.ts';
import {
  checkVaryingCovariates,
  findBaselineRows,
  removeComposition,
  selectPanelCovariates,
} from './covariates.ts';
import { createLevelIndicators } from './pooled-levels.ts';
import { selectPanelRows, splitFewUnits } from './rows.ts';

/** With fewer independent adopters, the effect is not allowed to vary with the covariates. */
const MIN_MODERATED_CLUSTERS = 10;

export interface PanelStudy {
  panel: Panel;
  /** The panel before any adjustment for the composition of its cells. */
  rawPanel: Panel;
  untreatedFit: UntreatedFit;
  periodLabels: string[];
  /** One row for each unit: whether it is an adopter, and its level before adoption. */
  units: ArmResponse;
  /** The covariates that trends may follow. `units.x` is the same, or empty if the adopters are too few. */
  trendCovariates: Covariates;
  /** Further columns that trends may follow: the levels that the encoding pools. */
  levelIndicators: Float32Array[];
  /** The columns that are adjusted for, as covariates of units or of rows. */
  covariateNames: string[];
  /** The row of the table in which each unit is first seen. */
  sourceRows: Int32Array;
}

export function validateRequest(request: Request): void {
  const { estimand, period, unit } = request;
  if (unit === undefined || period === undefined)
    throw new InputError(
      'missing-role',
      'A panel, and each of its options, needs both a unit and a period. Name the two columns.',
    );
  if (isRandomised(request))
    throw new InputError(
      'role-clash',
      'A panel analysis rests on parallel trends, and makes no use of random assignment. Remove that option, or the unit and the period.',
    );
  if (estimand === undefined || estimand === 'att') return;
  throw new InputError(
    'unsupported-estimand',
    `A panel identifies the effect on the treated (att), and not the estimand ${estimand}. Remove the estimand.`,
  );
}

/** The request without the roles that the design fills by itself: a unit is its own cluster, and no covariate. */
function removeRedundantRoles(table: Table, request: Request): Request {
  const [unit, period, adoption] = [request.unit, request.period, request.adoption].map((name) =>
    findColumn(table, name),
  );
  const isOther = (name: string): boolean =>
    ![unit, period, adoption].some((column) => column && column === findColumn(table, name));
  return {
    ...request,
    covariates: request.covariates.filter(isOther),
    moderators: request.moderators?.filter(isOther),
    cluster: unit && findColumn(table, request.cluster) === unit ? undefined : request.cluster,
  };
}

function describeClustering(column: Column, clusterCount: number): Warning {
  return {
    code: 'adoption-clusters',
    severity: 'resolved',
    columns: [column.name],
    message: `The units of each ${quote(column.name)} adopt together, so the intervals treat its ${formatCount(clusterCount)} values as clusters.`,
  };
}

function createUnitResponse(
  panel: Panel,
  x: Covariates,
  levels: Float64Array,
  request: Request,
): ArmResponse {
  const arm = allocateShared(Uint8Array, panel.unitCount);
  for (const unit of listAdopters(panel)) arm[unit] = 1;
  return sortFeaturesCanonically({
    x,
    moderators: findModerators(x.features, request.moderators),
    weights: panel.unitWeights.some((weight) => Math.abs(weight - 1) > 1e-9)
      ? panel.unitWeights
      : undefined,
    clusters: panel.clusters,
    arm,
    armCount: 2,
    outcome: tabulate(levels.length, (unit) => levels[unit]),
    outcomeKind: 'continuous',
  });
}

export function preparePanelStudy(table: Table, original: Request): PreparedStudy<PanelStudy> {
  const { request, columns, warnings } = resolveRoles(table, removeRedundantRoles(table, original));
  const warn = (warning: Warning): void => void warnings.push(warning);
  const selection = splitFewUnits(selectPanelRows(table, request, columns, warn), request, warn);
  const { rows, adoption, isAdoptionKnown, armLabels } = selection;
  const { periodCount, unitCount } = rows;

  const roleColumns: Column[] = Object.values(columns);
  const candidates = table.columns.filter(
    (column) => !column.fault && (column === columns.cluster || !roleColumns.includes(column)),
  );
  const assignment = selection.isSplit
    ? undefined
    : findAssignmentLevel(candidates, rows, selection);
  if (assignment && !columns.cluster)
    warn(describeClustering(assignment.column, assignment.grouping.count));
  const clusters = columns.cluster
    ? readClusters(columns.cluster, rows, request.unit!)
    : assignment?.grouping.codes;
  const usesNeverTreatedOnly = request.neverTreated === true;
  const referenceAdoption = findReferenceAdoption(
    adoption,
    clusters,
    periodCount,
    usesNeverTreatedOnly,
  );
  if (referenceAdoption === undefined)
    throw createNoControlsError(request, (columns.cluster ?? assignment?.column)?.name);

  const outcome = readOutcome(selectColumnRows(columns.outcome, rows.sourceRows), request, warn);
  const cells = averageByCell(rows, outcome.values);
  const unitWeights = computeUnitWeights(cells.weights);
  const rawPanel: Panel = {
    ...cells,
    unitCount,
    periodCount,
    adoption,
    isAdoptionKnown,
    unitWeights,
    clusters,
    referenceAdoption,
    usesNeverTreatedOnly,
  };
  const covariates = selectPanelCovariates(
    table,
    request,
    rows,
    adoption,
    assignment?.column,
    warn,
  );
  warnings.push(...checkVaryingCovariates(covariates, rows, rawPanel));
  const panel =
    covariates.rowColumns.length === 0
      ? rawPanel
      : {
          ...rawPanel,
          ...averageByCell(
            rows,
            removeComposition(outcome.values, covariates.rowColumns, rows, adoption),
          ),
        };

  const untreatedFit = fitUntreatedCells(panel);
  const adopters = listAdopters(panel);
  const trendUnits = createUnitResponse(
    panel,
    learnCovariates(covariates.unitColumns, warn, unitCount),
    untreatedFit.levels,
    request,
  );
  const adopterClusterCount = countClusters(clusters, adopters);
  const isModerated =
    adopterClusterCount >= MIN_MODERATED_CLUSTERS || trendUnits.x.features.length === 0;
  if (!isModerated) {
    const names = covariates.unitColumns.map(({ name }) => name);
    const message = `The trends are adjusted for ${quoteList(names)}. With only ${pluralize(adopterClusterCount, clusters ? 'treated cluster' : 'treated unit')}, the effect cannot vary with them, so the rest of the analysis has no covariates.`;
    warn({ code: 'few-adopters', severity: 'resolved', columns: names, message });
  }
  const units = isModerated
    ? trendUnits
    : { ...trendUnits, x: learnCovariates([], warn, unitCount), moderators: [] };

  const periodSizes = countByGroup({ codes: rows.periods, count: periodCount });
  const periodLabels = selection.periodLabels.map((label, period) =>
    periodSizes[period] < MIN_DISCLOSED_ROWS ? `period ${period + 1}` : label,
  );
  const description: StudyDescription = {
    design: 'panel',
    rows: selection.counts,
    outcome: { ...outcome.description, label: columns.outcome.label },
    scale: addOutcomeUnit(OUTCOME_KINDS[outcome.description.kind].scale, columns.outcome),
    armColumn: `adoption of ${request.treatment}`,
    arms: [
      {
        level: referenceAdoption === periodCount ? 'no' : 'last or never',
        n: unitCount - adopters.length,
      },
      { level: 'yes', n: adopters.length },
    ],
    contrasts: [
      { control: armLabels[0], treated: armLabels[1], ...estimateConventionalEffects(rawPanel) },
    ],
  };
  const sourceRows = findBaselineRows(rows, adoption);
  const covariateNames = [...covariates.unitColumns, ...covariates.rowColumns].map(
    ({ name }) => name,
  );
  const study = {
    covariateNames,
    levelIndicators: createLevelIndicators(covariates.unitColumns, trendUnits.x, panel, warn),
    panel,
    rawPanel,
    untreatedFit,
    periodLabels,
    units,
    trendCovariates: trendUnits.x,
    sourceRows,
  };
  return { study, description, warnings };
}
