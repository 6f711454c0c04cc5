import { baselineTable } from './baseline.ts';
import { compliersTable } from './compliers.ts';
import { curveTable } from './curve.ts';
import { cohortsTable, eventStudyTable } from './adoption.ts';
import { effectsTable } from './effects.ts';
import { flowTable } from './flow.ts';
import type { TableDefinition } from './model.ts';
import { pairsTable } from './pairs.ts';
import { risksTable } from './risks.ts';
import { robustnessTable } from './robustness.ts';
import { projectionTable, subgroupsTable } from './subgroups.ts';

/** Every table, by its name for `--table`, in the order of a paper. */
export const TABLES = {
  flow: flowTable,
  baseline: baselineTable,
  effects: effectsTable,
  risks: risksTable,
  curve: curveTable,
  compliers: compliersTable,
  pairs: pairsTable,
  'event-study': eventStudyTable,
  cohorts: cohortsTable,
  subgroups: subgroupsTable,
  projection: projectionTable,
  robustness: robustnessTable,
} satisfies Record<string, TableDefinition>;

export type TableName = keyof typeof TABLES;

export const TABLE_NAMES = Object.keys(TABLES) as TableName[];
