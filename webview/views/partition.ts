import { formatCount, formatShare } from '../../src/schema/format.ts';
import { getGroupNames, type Tree, type TreeNode } from '../../src/schema/tree.ts';
import { describeTree } from '../../src/schema/wording.ts';
import { getIntervalCells, getIntervalHeader } from '../charts/spec.ts';
import { html, type Child } from '../dom.ts';
import { renderPlaceholder, renderAside, renderParagraph } from '../components/blocks.ts';
import { renderCsvButton, renderFigureHeader } from '../components/figure.ts';
import { renderIntervalCell, renderTable, type Column } from '../components/table.ts';
import type { ViewContext } from '../view-context.ts';
import { createTreeExplorer } from '../tree/explorer.ts';
import { isLeaf } from '../tree/layout.ts';
import { formatNodeEffect, NOT_COMPARABLE, getRule, getTreatedShare } from '../tree/text.ts';
import { getUnits } from '../text/names.ts';

const LEAF_MODELS: Record<Tree['leafModel'], string> = {
  marginal: 'the difference between its arms',
  ipw: 'the propensity-weighted difference between its arms',
  regression: 'the regression-adjusted difference between its arms',
  scores: 'the doubly robust estimate among its rows',
};

function getCaption({ medium, result }: ViewContext, tree: Tree): string {
  const { positivity, leafModel, nodes, groupNames } = tree;
  const { treated, control } = getGroupNames(tree);
  if (nodes.length === 1)
    return [
      groupNames?.definition,
      `The tree splits where a covariate separates ${treated} from ${control} rows by more than chance. It found no such split, as is usual in a randomised trial. The bar is the share ${treated}.`,
    ]
      .filter(Boolean)
      .join(' ');
  return [
    groupNames?.definition,
    `Follow the rules down from the top. A bar is the share ${treated}, and a leaf ends with its effect (95% interval): ${LEAF_MODELS[leafModel]}.`,
    nodes.some(({ excluded }) => excluded) &&
      `A dashed leaf marked ⚠ has too few rows of one arm (a positivity violation): its share ${treated} is outside ${formatShare(positivity.lower)} to ${formatShare(positivity.upper)}.`,
    result.contrasts.length > 1 && 'Counts are of the two arms that are compared.',
    `The tree splits on which rows were ${treated}, not on who responds, so a gap between leaves is no evidence that the effect differs.`,
    medium === 'panel' && 'Click a node to pin it; arrow keys move and collapse.',
  ]
    .filter(Boolean)
    .join(' ');
}

function renderLeafTable(
  context: ViewContext,
  tree: Tree,
  reveal: (node: TreeNode) => void,
): Child {
  const units = getUnits(context.result);
  const leaves = tree.nodes.filter(isLeaf);
  const treatedTitle = getGroupNames(tree).treated.replace(/^./, (first) => first.toUpperCase());
  const getEffect = (leaf: TreeNode): TreeNode['effect'] =>
    leaf.excluded ? undefined : leaf.effect;
  const columns: Column<TreeNode>[] = [
    {
      title: 'Rule',
      key: getRule,
      cell: (leaf) =>
        html(
          'button',
          { type: 'button', class: 'row-link', onclick: () => reveal(leaf) },
          getRule(leaf),
        ),
    },
    { title: 'Rows', numeric: true, key: ({ n }) => n, cell: ({ n }) => formatCount(n) },
    {
      title: treatedTitle,
      numeric: true,
      key: getTreatedShare,
      cell: (leaf) => formatShare(getTreatedShare(leaf)),
    },
    {
      title: 'ASMD',
      numeric: true,
      key: ({ maxAsmd }) => maxAsmd,
      cell: ({ maxAsmd }) => (maxAsmd === undefined ? '–' : maxAsmd.toFixed(2)),
    },
    {
      title: 'Effect (95%)',
      numeric: true,
      key: (leaf) => getEffect(leaf)?.estimate,
      cell: (leaf) =>
        leaf.excluded
          ? html('span', { class: 'danger' }, `⚠ ${NOT_COMPARABLE}`)
          : renderIntervalCell(formatNodeEffect(leaf, units.scale)),
    },
  ];
  const csv = renderCsvButton(context, 'Leaves', () => ({
    header: [
      'Leaf',
      'Rule',
      'Rows',
      treatedTitle,
      'Worst ASMD',
      'Comparable',
      ...getIntervalHeader(units),
    ],
    rows: leaves.map((leaf) => {
      const effect = getEffect(leaf);
      const cells = effect ? getIntervalCells(effect, units) : ['', '', ''];
      return [
        leaf.path,
        getRule(leaf),
        leaf.n,
        leaf.treated,
        leaf.maxAsmd ?? '',
        String(!leaf.excluded),
        ...cells,
      ];
    }),
  }));
  return html(
    'div',
    { class: 'leaves' },
    renderFigureHeader('Leaves', csv),
    renderTable('Leaves', columns, leaves),
    renderAside(
      'ASMD (absolute standardised mean difference) is the largest gap in a covariate that is left between the leaf’s arms; 0.1 or less is balanced.',
    ),
  );
}

export function renderPartitionView(context: ViewContext): Child {
  const { result, contrast } = context;
  const { tree } = contrast;
  if (!tree) return renderPlaceholder(context, 'The partition');
  if (result.features.length === 0) return renderParagraph(describeTree(result, contrast));
  const explorer = createTreeExplorer(context, tree, renderAside(getCaption(context, tree)));
  return [
    renderParagraph(describeTree(result, contrast)),
    explorer.element,
    renderLeafTable(context, tree, (node) => explorer.reveal(node)),
  ];
}
