import type { Effect } from '../../../schema/effect.ts';
import { formatCount, formatShare } from '../../../schema/format.ts';
import type { Estimand } from '../../../schema/request.ts';
import { pluralize, quote } from '../../data/names.ts';
import type { LeafAssignment } from '../../inference/positivity.ts';
import type { OneArmGroup } from './one-arm-groups.ts';

type Population = Pick<
  Effect,
  'estimand' | 'rows' | 'excludedRows' | 'population' | 'partitionNote' | 'excludedRules'
>;

type NamedGroup = OneArmGroup & { missingArm: string };

const MAX_RULES = 8;
/** A branch stands for all its leaves when this share of its rows is left out. */
const BRANCH_EXCLUSION_SHARE = 0.9;

const POPULATION_NOUNS = { ate: 'rows', att: 'treated rows', atc: 'control rows', overlap: 'rows' };

/** The largest branches of the tree that hold mostly excluded rows; failing that, the leaves with most. */
export function describeExcluded(
  { tree, leafOfRow }: LeafAssignment,
  population: Float64Array,
  kept: Uint8Array,
): Effect['excludedRules'] {
  const nodes = tree.nodes.map(({ path, rule, feature }) => ({ path, rule, feature, n: 0, of: 0 }));
  leafOfRow.forEach((leaf, row) => {
    if (population[row] === 0) return;
    nodes[leaf].of++;
    nodes[leaf].n += 1 - kept[row];
  });
  const byPath = new Map(nodes.map((node) => [node.path, node]));
  for (const { path, n, of } of nodes.slice(1).reverse()) {
    const parent = byPath.get(path.slice(0, -1))!;
    parent.n += n;
    parent.of += of;
  }
  const groups: typeof nodes = [];
  for (const node of nodes.slice(1)) {
    const covered = groups.length > 0 && node.path.startsWith(groups.at(-1)!.path);
    const ends = node.feature === undefined || node.n >= BRANCH_EXCLUSION_SHARE * node.of;
    if (!covered && ends && node.n > 0) groups.push(node);
  }
  const mostly = groups.filter(({ n, of }) => 2 * n >= of);
  return (mostly.length > 0 ? mostly : groups)
    .sort((a, b) => b.n - a.n)
    .slice(0, MAX_RULES)
    .map(({ rule, n, of }) => ({ rule, n, of }));
}

/** The groups that lack an arm, each with those of its excluded rows that no earlier group holds. */
function describeOneArmGroups(
  groups: NamedGroup[],
  population: Float64Array,
  kept: Uint8Array,
): { rules: Effect['excludedRules']; isAccountedFor: Uint8Array } {
  const isAccountedFor = kept.slice();
  const rules = groups.flatMap(({ rule, rows, missingArm }) => {
    const members = rows.filter((row) => population[row] > 0);
    const excluded = members.filter((row) => isAccountedFor[row] === 0);
    // A group that mostly repeats earlier ones adds nothing to their names.
    if (2 * excluded.length <= members.length) return [];
    for (const row of excluded) isAccountedFor[row] = 1;
    return [{ rule, n: members.length, of: members.length, missingArm }];
  });
  return { rules, isAccountedFor };
}

/** Why the Partition and `predict` cover other rows than the estimate, if they do. */
function describeDisagreement(
  { tree, leafOfRow }: LeafAssignment,
  population: Float64Array,
  kept: Uint8Array,
): string | undefined {
  const isExcluded = Uint8Array.from(tree.nodes, ({ excluded }) => Number(excluded === true));
  let [onlyEstimate, onlyTree] = [0, 0];
  for (let row = 0; row < kept.length; row++) {
    if (kept[row] !== isExcluded[leafOfRow[row]] || population[row] === 0) continue;
    if (kept[row]) onlyEstimate++;
    else onlyTree++;
  }
  const sentences = [
    onlyEstimate > 0 &&
      `The average effect covers ${pluralize(onlyEstimate, 'row')} that the tree’s stricter rule sets aside and predict marks as unsupported.`,
    onlyTree > 0 &&
      `The tree keeps ${pluralize(onlyTree, 'row')} that the average effect leaves out, since it judges whole leaves.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

/** Whom an estimate covers: the `kept` rows among those with weight in `population`. */
export function describePopulation(
  estimand: Estimand,
  population: Float64Array,
  kept: Uint8Array,
  partition: LeafAssignment,
  oneArmGroups: NamedGroup[] = [],
): Population {
  let [all, rows] = [0, 0];
  for (let row = 0; row < kept.length; row++) {
    all += Number(population[row] > 0);
    rows += Number(population[row] > 0) * kept[row];
  }
  const excludedRows = all - rows;
  const members = POPULATION_NOUNS[estimand];
  const partitionNote = describeDisagreement(partition, population, kept);
  if (excludedRows === 0 || estimand === 'overlap') {
    const emphasis =
      estimand === 'overlap' ? ', weighted toward those that could have been in either arm' : '';
    const sentence = `The estimate covers all ${formatCount(all)} ${members}${emphasis}.`;
    return { estimand, rows, excludedRows, population: sentence, partitionNote, excludedRules: [] };
  }
  const { rules, isAccountedFor } = describeOneArmGroups(oneArmGroups, population, kept);
  const excludedRules = [...rules, ...describeExcluded(partition, population, isAccountedFor)]
    .sort((a, b) => b.n - a.n)
    .slice(0, MAX_RULES);
  const count = `${formatCount(excludedRows)} of the ${formatCount(all)} ${members} (${formatShare(excludedRows / all)})`;
  const opening =
    excludedRows > rows
      ? `Most ${members} cannot be compared: ${count}`
      : `${count} cannot be compared: they`;
  const largest =
    excludedRules.length > 0 && excludedRules[0].missingArm === undefined
      ? ` The largest such group: ${excludedRules[0].rule}.`
      : '';
  const absences = [...Map.groupBy(excludedRules, ({ missingArm }) => missingArm)]
    .map(([missingArm, groups]) =>
      missingArm === undefined
        ? ''
        : ` No row is in the arm ${quote(missingArm)} where ${groups[0].rule}${groups.length > 1 ? `, or in ${pluralize(groups.length - 1, 'smaller group')}` : ''}.`,
    )
    .join('');
  return {
    estimand: `${estimand}-comparable`,
    rows,
    excludedRows,
    population: `${opening} have too few counterparts in the other arm.${largest}${absences} The estimate covers only the other ${formatCount(rows)}.`,
    partitionNote,
    excludedRules,
  };
}
