import type { Split } from '../../schema/split.ts';
import { createLeftPredicate } from '../rules/route.ts';
import type { ArmResponse } from '../data/response.ts';
import { computeAssociationLogP, applyRaoScottCorrection } from './association.ts';
import { findBestSplit } from './best-split.ts';
import { computeMoultonFactor } from './design-effect.ts';
import {
  type ArmRows,
  ASMD_TOLERANCE,
  type Imbalance,
  selectLargestImbalances,
  measureImbalance,
} from './imbalance.ts';
import type { TreeSettings } from './settings.ts';

/** How many of a node's least balanced columns the result keeps. */
const MAX_BALANCE_COLUMNS = 8;

/** A node, as seen on the rows that grew the tree. */
export interface GrownNode {
  path: string;
  n: number;
  treated: number;
  /** Worst first. */
  balance: Imbalance[];
  split?: Split;
  pValue?: number;
  correctedPValue?: number;
}

/** The rows that pass the test, then those that fail it, each in their first order. */
export function splitRows(
  rows: Int32Array,
  passes: (row: number) => boolean,
): [Int32Array, Int32Array] {
  const divided = new Int32Array(rows.length);
  let passed = 0;
  let failed = rows.length;
  for (let i = 0; i < rows.length; i++) divided[passes(rows[i]) ? passed++ : --failed] = rows[i];
  return [divided.subarray(0, passed), divided.subarray(passed).reverse()];
}

function isTerminal({ path, n, treated, balance }: GrownNode, settings: TreeSettings): boolean {
  return (
    balance.length === 0 ||
    balance[0].asmd <= settings['tree.minAsmd'] * (1 + ASMD_TOLERANCE) ||
    Math.min(treated, n - treated) <= settings['tree.minArmSize'] ||
    n <= settings['tree.minSplitSize'] ||
    path.length + 1 >= settings['tree.maxDepth']
  );
}

/** Gives the node its best split, if it has one, and returns the rows of its children. */
function splitNode(
  node: GrownNode,
  arms: ArmRows,
  { x, clusters }: ArmResponse,
  settings: TreeSettings,
) {
  const best = findBestSplit(x, arms, node.balance[0], settings);
  if (!best) return [];
  const goesLeft = createLeftPredicate(best.split, x);
  const [control, treated] = arms.map((rows) => splitRows(rows, goesLeft));
  const left: ArmRows = [control[0], treated[0]];
  const right: ArmRows = [control[1], treated[1]];
  const logP = clusters
    ? computeAssociationLogP(
        applyRaoScottCorrection(
          best.table,
          computeMoultonFactor(clusters, [left, right], best.table),
        ),
      )
    : best.logP;
  node.split = best.split;
  node.pValue = Math.exp(logP);
  return [
    { path: `${node.path}L`, arms: left },
    { path: `${node.path}R`, arms: right },
  ];
}

/** The unpruned tree, listed depth first and left before right. Growth never looks at the outcome. */
export function growTree(
  study: ArmResponse,
  rootRows: ArmRows,
  settings: TreeSettings,
): GrownNode[] {
  const nodes: GrownNode[] = [];
  let level = [{ path: '', arms: rootRows }];
  while (level.length > 0) {
    const measured = measureImbalance(
      study.x,
      level.map(({ arms }) => arms),
    );
    level = level.flatMap(({ path, arms }, k) => {
      const node: GrownNode = {
        path,
        n: arms[0].length + arms[1].length,
        treated: arms[1].length,
        balance: selectLargestImbalances(measured[k], MAX_BALANCE_COLUMNS),
      };
      nodes.push(node);
      return isTerminal(node, settings) ? [] : splitNode(node, arms, study, settings);
    });
  }
  return nodes.sort((a, b) => (a.path < b.path ? -1 : 1));
}
