import { getGroupNames, type Tree, type TreeNode } from '../../src/schema/tree.ts';
import { createBarChart } from '../charts/rows.ts';
import { setChildren, html, type Child } from '../dom.ts';
import { renderAside, renderFacts } from '../components/blocks.ts';
import { renderRadioGroup, renderToolButton } from '../components/controls.ts';
import { renderFigure } from '../components/figure.ts';
import { hideTooltip } from '../components/tooltip.ts';
import type { ViewContext } from '../view-context.ts';
import { listSvgMenuItems } from '../components/figure.ts';
import { renderMenu } from '../components/menu.ts';
import { readJournalTheme, serializeSvg, toPixels } from '../export/print-size.ts';
import { readPrintTheme, readTheme } from '../theme.ts';
import { createFileName } from '../text/names.ts';
import { drawTree } from './draw.ts';
import { NodeText } from './node-text.ts';
import { makeInteractive } from './interaction.ts';
import { chooseDefaultLayout, computeLayout, type LayoutKind, type TreeLayout } from './layout.ts';
import { createViewport } from './viewport.ts';
import { getNodeTooltip } from './text.ts';

const ZOOM_STEP = 1.25;
const READABLE_ZOOM = { panel: 0.85, report: 0.7 };
const SCROLLBAR = 12;
const EXPORT_WIDTH = 720;
const EXPORT_TITLE = 'Partition of the rows';
/** A tree taller than this scrolls in a window of its own, so that what follows stays in reach. */
const MAX_INLINE_HEIGHT = { panel: 1400, report: 1250 };
const MAX_BALANCE_ROWS = 6;
const LAYOUTS: [LayoutKind, string][] = [
  ['diagram', 'Diagram'],
  ['outline', 'Outline'],
];

function renderNodeDetails(context: ViewContext, node: TreeNode, unpinNode: () => void): Child {
  const tooltip = getNodeTooltip(node, context.result.scale, getGroupNames(context.contrast.tree!));
  const balance = createBarChart(
    {
      title: 'Balance in this node',
      exportName: `Balance in node ${node.path || 'root'}`,
      caption:
        'The tree’s absolute standardised mean difference (ASMD) is 1/√2 of the usual one. By default it looks for a split while a bar passes the dashed 0.1.',
      axis: 'ASMD',
    },
    {
      rows: node.balance
        .slice(0, MAX_BALANCE_ROWS)
        .map(({ name, asmd }) => ({ label: name, value: asmd })),
      format: (value) => value.toFixed(2),
      colour: 'neutral',
      limit: 0.1,
    },
  );
  return [
    html(
      'div',
      {},
      html(
        'div',
        { class: 'figure-head' },
        html('h3', {}, tooltip.title),
        renderToolButton('✕', 'Unpin', unpinNode),
      ),
      renderFacts(tooltip.facts),
    ),
    node.balance.length > 0
      ? renderFigure(context, balance)
      : renderAside('An arm is too small here to measure balance.'),
  ];
}

/** The tree with its tools and its pinned node. It lays itself out once it knows its width. */
export function createTreeExplorer(
  context: ViewContext,
  { nodes }: Tree,
  caption: Child,
): { element: HTMLElement; reveal(node: TreeNode): void } {
  const { state } = context;
  const { scale } = context.result;
  const groupNames = getGroupNames(context.contrast.tree!);
  const nodeText = new NodeText(nodes, scale, readTheme(), groupNames.treated);
  const minZoom = READABLE_ZOOM[context.medium];
  const viewport = createViewport();
  const layoutSwitch = html('div');
  const pinned = html('div', {
    class: 'pinned',
    role: 'region',
    'aria-label': 'Pinned node',
    hidden: true,
  });
  let drawnKind: LayoutKind | undefined;
  let groups = new Map<string, SVGGElement>();

  const getLayoutKind = (): LayoutKind =>
    state.treeLayout ??
    (viewport.isUserZoom
      ? drawnKind!
      : chooseDefaultLayout(nodes, element.clientWidth, minZoom, nodeText));
  const layOut = (metrics: NodeText, width: number): TreeLayout =>
    computeLayout(nodes, new Set(state.collapsed), getLayoutKind(), width, metrics);

  function markPinned(): void {
    for (const [path, group] of groups) group.ariaSelected = String(path === state.pinned);
  }

  function pinNode(node?: TreeNode): void {
    context.updateState({ pinned: node?.path });
    markPinned();
    hideTooltip();
    pinned.hidden = !node;
    const unpinNode = (): void => {
      groups.get(state.pinned ?? '')?.focus();
      pinNode();
    };
    setChildren(pinned, node && renderNodeDetails(context, node, unpinNode));
  }

  function toggleNode({ path }: TreeNode): void {
    const collapsed = new Set(state.collapsed);
    if (!collapsed.delete(path)) collapsed.add(path);
    context.updateState({ collapsed: [...collapsed] });
    redrawTree();
    groups.get(path)?.focus();
  }

  /** Redraws the tree, and returns the focus to the node that had it. */
  function redrawTree(): void {
    const focusedPath = [...groups].find(([, group]) => group === document.activeElement)?.[0];
    if (drawnKind !== getLayoutKind()) {
      element.dataset.layout = drawnKind = getLayoutKind();
      if (!state.treeLayout || !layoutSwitch.hasChildNodes())
        setChildren(
          layoutSwitch,
          renderRadioGroup('Layout of the tree', LAYOUTS, drawnKind, chooseLayout),
        );
    }
    const layout = layOut(nodeText, viewport.element.offsetWidth - SCROLLBAR);
    const drawn = drawTree(nodeText, layout);
    makeInteractive(drawn.image, drawn.groups, layout.boxes, {
      scale,
      groupNames,
      toggle: toggleNode,
      pinNode(node) {
        pinNode(node.path === state.pinned ? undefined : node);
        groups.get(node.path)?.scrollIntoView({ block: 'nearest' });
      },
    });
    groups = new Map(layout.boxes.map(({ node }, index) => [node.path, drawn.groups[index]]));
    markPinned();
    viewport.element.classList.toggle('tall', layout.height > MAX_INLINE_HEIGHT[context.medium]);
    viewport.show(drawn.image);
    if (focusedPath !== undefined) groups.get(focusedPath)?.focus({ preventScroll: true });
  }

  function chooseLayout(treeLayout: LayoutKind): void {
    context.updateState({ treeLayout });
    redrawTree();
    viewport.fit(minZoom);
  }

  function saveScreenLayout(): void {
    const printText = new NodeText(nodes, scale, readPrintTheme(), groupNames.treated);
    const { image } = drawTree(printText, layOut(printText, EXPORT_WIDTH));
    context.saveFile({
      fileName: createFileName(context, 'tree', 'svg'),
      encoding: 'utf8',
      content: serializeSvg(image, EXPORT_TITLE),
    });
  }

  /** A diagram that is wider than the column becomes an outline, so that its text keeps its size. */
  function createPrintSvg(millimetres: number): string {
    const printText = new NodeText(nodes, scale, readJournalTheme(), groupNames.treated);
    const printWidth = toPixels(millimetres);
    let layout = layOut(printText, printWidth);
    if (layout.width > printWidth)
      layout = computeLayout(nodes, new Set(state.collapsed), 'outline', printWidth, printText);
    const { image } = drawTree(printText, { ...layout, width: Math.max(layout.width, printWidth) });
    return serializeSvg(image, EXPORT_TITLE, millimetres);
  }

  const tools = html(
    'div',
    { class: 'tools' },
    renderToolButton('−', 'Zoom out', () => viewport.zoomBy(1 / ZOOM_STEP)),
    renderToolButton('+', 'Zoom in', () => viewport.zoomBy(ZOOM_STEP)),
    renderToolButton('Fit', 'Fit the tree to the width', () => viewport.fit()),
    renderMenu('SVG ▾', 'Export the tree as SVG', [
      ['As on screen', saveScreenLayout],
      ...listSvgMenuItems(context, 'tree', createPrintSvg),
    ]),
  );
  const element = html(
    'div',
    { class: 'explorer' },
    html('div', { class: 'figure-head' }, layoutSwitch, tools),
    viewport.element,
    html('div', { class: 'beside' }, pinned, caption),
  );

  let width = 0;
  const resizeObserver = new ResizeObserver(() => {
    if (!element.isConnected) return resizeObserver.disconnect();
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    // Drawing changes the observed height, which must not happen inside the observer's callback.
    requestAnimationFrame(() => {
      const isFirstDraw = drawnKind === undefined;
      redrawTree();
      if (!viewport.isUserZoom) viewport.fit(minZoom);
      if (isFirstDraw) pinNode(nodes.find(({ path }) => path === state.pinned));
    });
  });
  resizeObserver.observe(element);

  return {
    element,
    reveal(node) {
      context.updateState({
        collapsed: state.collapsed?.filter((path) => !node.path.startsWith(path)),
      });
      redrawTree();
      pinNode(node);
      groups.get(node.path)?.focus();
    },
  };
}
