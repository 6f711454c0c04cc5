import type { Grouping } from '../../numeric/grouping.ts';

/** Groups of rows that are not independent, found in a table whose request names no cluster. */
export interface Dependence {
  code: string;
  columns: string[];
  clusters: Grouping;
  /** The evidence, as a sentence. */
  finding: string;
}

/** A z statistic that independent rows practically never reach, even over thousands of columns. */
export const MIN_Z = 4;
/** Cluster-robust inference is unreliable on fewer clusters, so fewer are chosen only if the design demands it. */
export const MIN_CLUSTER_COUNT = 20;
