// Prepares a study and runs its detectors, so that one error lists everything that blocks it.
import type { Warning } from '../../schema/diagnostic.ts';
import { createBlockingError, InputError } from '../../schema/errors.ts';
import { applyPatch, type Request } from '../../schema/request.ts';
import { applyDeclarations } from '../data/declarations.ts';
import { learnLimits } from '../data/limit-values.ts';
import { findColumn, quoteList } from '../data/names.ts';
import type { Table } from '../data/table.ts';
import type { Design, PreparedStudy } from '../designs/design.ts';
import { hasDesign } from '../designs/registry.ts';
import { expandCounts } from '../study/counts.ts';
import { listRequestedColumns } from '../study/roles.ts';
import { applyRowFilter } from '../study/row-filter.ts';
import { detectAggregatedTable } from './aggregated-table.ts';
import {
  type DetectorInput,
  enforceDiagnostics,
  listBlockingDiagnostics,
  sampleDetectorRows,
} from './detector.ts';

type StudyTables = Pick<DetectorInput<unknown>, 'table' | 'unfilteredTable'>;

function runTableDetectors(design: Design, table: Table, request: Request): Warning[] {
  const [treatment, outcome] = [request.treatment, request.outcome].map((name) =>
    findColumn(table, name),
  );
  if (!treatment || !outcome || treatment.fault || outcome.fault) return [];
  const covariates = request.covariates
    .flatMap((name) => findColumn(table, name) ?? [])
    .filter((column) => !column.fault && column !== treatment && column !== outcome);
  const sampleRows = sampleDetectorRows(table.rowCount);
  const findings: Warning[] = [];
  const input = { table, request, treatment, outcome, covariates, sampleRows, findings };
  for (const detector of design.tableDetectors) findings.push(...detector.detect(input));
  return findings.map((finding) => ({
    ...finding,
    remedies: finding.remedies?.filter(({ patch }) => hasDesign(applyPatch(request, patch))),
  }));
}

function describeExclusions(request: Request): Warning[] {
  const requested = listRequestedColumns(request);
  const columns = request.exclude?.filter((name) => !requested.includes(name)) ?? [];
  if (columns.length === 0) return [];
  const message = `The estimate is not adjusted for ${quoteList(columns)}, which the request left out of the covariates.`;
  return [{ code: 'excluded-columns', severity: 'resolved', columns, message }];
}

/** Appends the design's findings to `findings`, which keeps them if a later step throws. */
function prepareAndDetect(
  design: Design,
  tables: StudyTables,
  request: Request,
  findings: Warning[],
): PreparedStudy<unknown> {
  const { study, description, warnings } = design.prepareStudy(tables.table, request);
  findings.push(...warnings);
  for (const detector of design.detectors)
    findings.push(...detector.detect({ ...tables, request, study, description, findings }));
  return { study, description, warnings: findings };
}

/** What blocks the study once the faulty covariates that `error` names are left out. */
function detectBeyondError(
  design: Design,
  tables: StudyTables,
  request: Request,
  { diagnostics }: InputError,
): Warning[] {
  const exclude = diagnostics.flatMap(({ remedies }) => remedies[0]?.patch.exclude ?? []);
  const findings: Warning[] = [];
  if (exclude.length === 0) return findings;
  try {
    prepareAndDetect(design, tables, applyPatch(request, { exclude }), findings);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    findings.push(...error.diagnostics.filter(({ remedies }) => remedies.length > 0));
  }
  return findings;
}

/** The design's study, with the findings of its detectors among the warnings, and the table that its rows index. */
export function diagnoseStudy(
  design: Design,
  originalTable: Table,
  originalRequest: Request,
): PreparedStudy<unknown> & { table: Table } {
  const { table: declaredTable, warnings: limitFindings } = learnLimits(
    applyDeclarations(originalTable, originalRequest),
    originalRequest.covariates,
  );
  const layoutFindings = detectAggregatedTable(declaredTable, originalRequest);
  enforceDiagnostics(layoutFindings, originalRequest);
  const { table: expandedTable, request } = expandCounts(declaredTable, originalRequest);
  const filtered = applyRowFilter(expandedTable, request);
  const { table } = filtered;
  const tables = { table, unfilteredTable: expandedTable };
  const findings = [
    ...filtered.warnings,
    ...layoutFindings,
    ...limitFindings,
    ...describeExclusions(request),
    ...runTableDetectors(design, table, request),
  ];
  try {
    const prepared = prepareAndDetect(design, tables, request, findings);
    return { ...prepared, description: filtered.addExclusions(prepared.description), table };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [earlier, later] = [findings, detectBeyondError(design, tables, request, error)].map(
      (warnings) => listBlockingDiagnostics(warnings, request),
    );
    if (earlier.length + later.length === 0) throw error;
    const { code, message, diagnostics } = error;
    const causes = diagnostics.length > 0 ? diagnostics : [{ code, message }];
    throw createBlockingError(...earlier, ...causes, ...later);
  }
}
