import type { Interval } from '../../schema/common.ts';
import type { Tree, TreeNode } from '../../schema/tree.ts';
import type { Context } from '../context.ts';
import { MIN_DISCLOSED_ROWS } from '../data/encoding/anonymize.ts';
import { indicesWhere } from '../numeric/arrays.ts';
import { hasSplit, routeRows } from '../rules/route.ts';
import { formatRule, listSteps } from '../rules/format-rule.ts';
import { simplifySplits } from '../rules/simplify-splits.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { getColumnName } from '../data/encoding/dense.ts';
import { parseSettings } from '../settings.ts';
import type { ArmResponse } from '../data/response.ts';
import { splitRows, type GrownNode, growTree } from './grow.ts';
import { drawHoldOutMask } from './hold-out.ts';
import { type EstimatedLeaf, createLeafAverager } from './leaf-average.ts';
import { fitLeaf } from './leaf-models.ts';
import { computePositivityBounds } from './positivity.ts';
import { pruneTree } from './prune.ts';
import { type TreeSettings, treeSettings } from './settings.ts';

export interface Partition {
  tree: Tree;
  /** An index into `tree.nodes` for every row of the study, whatever its arm. */
  leafOfRow: Int32Array;
  /** In an honest fit, 1 for the rows that gave the effects. */
  heldOut?: Uint8Array;
  /** The kept leaves' mean effect, weighted by `target`; undefined if they hold none of it. */
  average(target: Float64Array): Interval | undefined;
}

/** The nodes with their rules and balance. Their counts and effects come from routing the rows. */
function describeNodes(grown: GrownNode[], x: Covariates): TreeNode[] {
  const { features } = x;
  const splits = simplifySplits(
    grown.flatMap(({ path, split }) => (split ? [{ path, ...split }] : [])),
    x,
  );
  return grown.map(({ path, balance, pValue, correctedPValue }) => {
    const split = splits.find((candidate) => candidate.path === path);
    const steps = listSteps(path, splits);
    const worst = balance.at(0);
    return {
      path,
      n: 0,
      treated: 0,
      ...split,
      edge: formatRule(steps.slice(-1), features),
      rule: formatRule(steps, features),
      ...(worst && { maxAsmd: worst.asmd, maxAsmdFeature: features[worst.feature].name }),
      balance: balance.map((entry) => ({
        name: getColumnName(features[entry.feature], entry),
        asmd: entry.asmd,
      })),
      ...(split && { pValue, correctedPValue }),
    };
  });
}

function groupRowsByLeaf(leafOfRow: Int32Array, nodeCount: number): Int32Array[] {
  const filled = new Int32Array(nodeCount);
  for (let row = 0; row < leafOfRow.length; row++) filled[leafOfRow[row]]++;
  const members = Array.from(filled, (size) => new Int32Array(size));
  filled.fill(0);
  for (let row = 0; row < leafOfRow.length; row++)
    members[leafOfRow[row]][filled[leafOfRow[row]]++] = row;
  return members;
}

function buildPartition(
  study: ArmResponse,
  contrast: number,
  settings: TreeSettings,
  seed: number,
): Partition {
  const { x, arm, weights } = study;
  const leafModel = settings['tree.leafModel'];
  const share = settings['tree.holdout'];
  const heldOut = share > 0 ? drawHoldOutMask(study, share, seed) : undefined;
  const compared = (row: number) => arm[row] === 0 || arm[row] === contrast + 1;
  const estimates = (row: number) => compared(row) && heldOut?.[row] !== 0;
  const countTreated = (rows: Int32Array) =>
    rows.reduce((sum, row) => sum + Number(arm[row] > 0), 0);

  const growing = indicesWhere(x.rowCount, (row) => compared(row) && heldOut?.[row] !== 1);
  const arms = splitRows(growing, (row) => arm[row] === 0);
  const grown = pruneTree(growTree(study, arms, settings), settings);
  const grownLeaves = grown.filter(({ split }) => !split);
  const positivity = computePositivityBounds(grown[0], grownLeaves, settings);
  const nodes = describeNodes(grown, x);
  const leafOfRow = routeRows({ nodes }, x);

  const leaves = groupRowsByLeaf(leafOfRow, nodes.length).flatMap((members, index) => {
    const node = nodes[index];
    if (hasSplit(node)) return [];
    const [own] = splitRows(members, compared);
    const [rows] = splitRows(own, estimates);
    const treated = countTreated(rows);
    const smallerArm = Math.min(treated, rows.length - treated);
    const prevalence = grown[index].treated / grown[index].n;
    const inBounds = prevalence >= positivity.lower && prevalence <= positivity.upper;
    const excluded = smallerArm === 0 || !inBounds;
    Object.assign(node, { n: own.length, treated: countTreated(own), excluded });
    const fit: EstimatedLeaf | undefined =
      smallerArm > 0 ? { members, ...fitLeaf(study, rows, leafModel) } : undefined;
    // A smaller arm counts in the average, but its mean outcome is not disclosed.
    return [{ node: nodes[index], fit, shown: smallerArm >= MIN_DISCLOSED_ROWS }];
  });

  const fits = leaves.flatMap(({ fit }) => fit ?? []);
  const average = createLeafAverager(study, contrast, fits);
  const below = (path: string) => leaves.filter(({ node }) => node.path.startsWith(path));
  const keptBelow = (path: string) =>
    below(path).flatMap(({ node, fit }) => (fit && !node.excluded ? [fit] : []));
  const rowWeight = (row: number) => (compared(row) ? (weights?.[row] ?? 1) : 0);
  for (const { node, fit, shown } of leaves) {
    if (fit && shown)
      Object.assign(node, { effect: average([fit], rowWeight), outcomes: fit.outcomes });
  }
  for (const node of nodes.filter(hasSplit)) {
    for (const leaf of below(node.path)) {
      node.n += leaf.node.n;
      node.treated += leaf.node.treated;
    }
    node.effect = average(keptBelow(node.path), rowWeight);
  }

  const effect = nodes[0].effect ?? average(keptBelow(''), rowWeight);
  const tree: Tree = {
    ate: effect?.estimate ?? null,
    effect,
    excludedRows: nodes.reduce((sum, { n, excluded }) => sum + (excluded ? n : 0), 0),
    leafModel,
    ...(heldOut && { heldOutRows: nodes[0].n - growing.length }),
    positivity,
    nodes,
  };
  return {
    tree,
    leafOfRow,
    heldOut,
    average: (target) => average(keptBelow(''), (row) => target[row]),
  };
}

/** The analysis and the `bicause-tree` estimator ask for the same partition, so a study keeps its own. */
const partitionCache = new WeakMap<ArmResponse, Map<string, Partition>>();

/** The BICauseTree of one arm against the control (Ter-Minassian 2023). */
export async function fitPartition(
  study: ArmResponse,
  contrast: number,
  context: Context,
): Promise<Partition> {
  const settings = parseSettings(treeSettings, context.settings);
  const seed = settings['tree.holdout'] > 0 ? context.seed : 0;
  const key = JSON.stringify([contrast, settings, seed]);
  const known = partitionCache.get(study) ?? new Map<string, Partition>();
  const partition = known.get(key) ?? buildPartition(study, contrast, settings, seed);
  partitionCache.set(study, known.set(key, partition));
  return partition;
}
