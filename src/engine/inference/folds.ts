import { allocateShared } from '../numeric/arrays.ts';
import { Random } from '../numeric/random.ts';
import { countCodes } from '../numeric/grouping.ts';
import type { ArmResponse } from '../data/response.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';

/** What folds keep whole, and what they balance. */
export interface FoldStructure {
  group: Uint8Array;
  events?: Float64Array;
  clusters?: Int32Array;
}

export function getFoldStructure(
  response: Pick<ArmResponse, 'arm' | 'outcome' | 'outcomeKind' | 'clusters'>,
): FoldStructure {
  const { arm, outcome, clusters } = response;
  return { group: arm, events: getOutcomeKind(response).hasEvents ? outcome : undefined, clusters };
}

/**
 * Each row's fold, from 0 to `count` − 1. Clusters stay whole, and every fold gets its share of each
 * group and of each group's events.
 */
export function assignFolds(
  { group, events, clusters }: FoldStructure,
  count: number,
  seed: number,
): Uint8Array {
  const rowCount = group.length;
  const strata = 2 * countCodes(group);
  const getStratum = (row: number): number => 2 * group[row] + Number(events?.[row] === 1);
  const random = new Random(seed, 'folds');
  const order = random.shuffle(random.sample(rowCount, rowCount));
  const totals = new Int32Array(strata);
  for (let row = 0; row < rowCount; row++) totals[getStratum(row)]++;
  const fold = allocateShared(Uint8Array, rowCount);

  if (!clusters) {
    let offset = 0;
    const next = totals.map((total) => (offset += total) - total);
    for (const row of order) fold[row] = next[getStratum(row)]++ % count;
    return fold;
  }

  const members = new Map<number, number[]>();
  for (const row of order) {
    const rows = members.get(clusters[row]);
    if (rows) rows.push(row);
    else members.set(clusters[row], [row]);
  }
  // Largest first, each cluster joins the fold with the smallest load in the cluster's strata.
  const filled = Array.from({ length: count }, () => new Float64Array(strata));
  for (const rows of [...members.values()].sort((a, b) => b.length - a.length)) {
    const loads = filled.map((shares) => {
      let sum = 0;
      for (const row of rows) sum += shares[getStratum(row)] / totals[getStratum(row)];
      return sum + 1e-9 * shares.reduce((a, b) => a + b);
    });
    const leastLoaded = loads.indexOf(Math.min(...loads));
    for (const row of rows) {
      fold[row] = leastLoaded;
      filled[leastLoaded][getStratum(row)] += 1 / totals[getStratum(row)];
    }
  }
  return fold;
}
