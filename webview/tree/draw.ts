import { formatShare } from '../../src/schema/format.ts';
import type { TreeNode } from '../../src/schema/tree.ts';
import { formatRowCount } from '../../src/schema/wording.ts';
import { withOpacity } from '../charts/marks.ts';
import { svg, type Child } from '../dom.ts';
import type { Font } from '../text/font.ts';
import type { Theme } from '../theme.ts';
import { isLeaf, type Box, type TreeLayout } from './layout.ts';
import {
  EDGE_LINE_HEIGHT,
  PADDING,
  ROW_LINE_HEIGHT,
  SHARE_BAR_WIDTH,
  type NodeText,
} from './node-text.ts';
import { getTreatedShare } from './text.ts';

interface TextStyle {
  font: Font;
  colour: string;
  anchor?: 'middle' | 'end';
}

function drawText(
  content: string,
  x: number,
  y: number,
  { font, colour, anchor }: TextStyle,
): SVGElement {
  const attributes = {
    x,
    y,
    fill: colour,
    'font-size': font.size,
    'font-weight': font.weight,
    'text-anchor': anchor,
  };
  // The space separates a node's lines when a screen reader joins them.
  return svg('text', attributes, content, ' ');
}

/** The share treated as a bar, followed by `label`, on the baseline `y`. */
function drawShare(
  { theme, fonts }: NodeText,
  node: TreeNode,
  label: string,
  x: number,
  y: number,
): Child {
  const bar = { x, y: y - 6, width: SHARE_BAR_WIDTH - 6, height: 5 };
  return [
    svg('rect', { ...bar, fill: withOpacity(theme.neutral, 0.35) }),
    svg('rect', { ...bar, width: bar.width * getTreatedShare(node), fill: theme.second }),
    drawText(label, x + SHARE_BAR_WIDTH, y, { font: fonts.body, colour: theme.muted }),
  ];
}

function drawToggle(theme: Theme, { collapsed }: Box, x: number, y: number): SVGElement {
  return svg(
    'g',
    { class: 'toggle', transform: `translate(${x} ${y})` },
    svg('circle', { r: 12, fill: theme.paper, 'fill-opacity': 0 }),
    svg('circle', { r: 6.5, fill: theme.paper, stroke: theme.neutral }),
    svg('path', {
      d: collapsed ? 'M-3 0h6M0-3v6' : 'M-3 0h6',
      stroke: theme.ink,
      'stroke-width': 1.2,
    }),
  );
}

function drawCardContent(nodeText: NodeText, box: Box): Child {
  const { node, width, height } = box;
  const { theme, fonts } = nodeText;
  const status = nodeText.getStatus(node, box.collapsed);
  const top = status.text ? 0 : 5;
  return [
    drawText(formatRowCount(node.n), PADDING, 17 + top, { font: fonts.heading, colour: theme.ink }),
    drawShare(
      nodeText,
      node,
      `${formatShare(getTreatedShare(node))} ${nodeText.treatedName}`,
      PADDING,
      33 + 2 * top,
    ),
    status.text && drawText(status.text, PADDING, 51, status),
    !isLeaf(node) && drawToggle(theme, box, width / 2, height),
  ];
}

function drawRowContent(nodeText: NodeText, box: Box): Child {
  const { theme, fonts } = nodeText;
  const { left, rule, size, status, statusLine } = nodeText.layOutRow(box);
  const getBaseline = (line: number): number => 17 + ROW_LINE_HEIGHT * line;
  return [
    rule.map((line, i) =>
      drawText(line, left, getBaseline(i), { font: fonts.heading, colour: theme.ink }),
    ),
    drawShare(nodeText, box.node, size, left, getBaseline(rule.length)),
    status.text &&
      drawText(status.text, box.width - PADDING, getBaseline(statusLine), {
        ...status,
        anchor: 'end',
      }),
    !isLeaf(box.node) && drawToggle(theme, box, 11, 13),
  ];
}

function drawNode(nodeText: NodeText, box: Box, kind: TreeLayout['kind']): SVGGElement {
  const { theme } = nodeText;
  const { node, x, y, width, height } = box;
  const plain = kind === 'outline' && !isLeaf(node);
  const frame = node.excluded
    ? {
        fill: withOpacity(theme.danger, 0.07),
        stroke: theme.danger,
        'stroke-dasharray': '5 3',
        'stroke-width': 1.5,
      }
    : {
        fill: withOpacity(theme.neutral, isLeaf(node) ? 0.1 : 0),
        stroke: withOpacity(theme.neutral, plain ? 0 : 0.7),
      };
  return svg(
    'g',
    { transform: `translate(${x} ${y})` },
    svg('rect', { class: 'frame', width, height, rx: 4, ...frame }),
    kind === 'diagram' ? drawCardContent(nodeText, box) : drawRowContent(nodeText, box),
  );
}

function drawEdge(nodeText: NodeText, box: Box, parent: Box, { kind, boxes }: TreeLayout): Child {
  const { theme, fonts } = nodeText;
  const stroke = { fill: 'none', stroke: theme.neutral };
  if (kind === 'outline') {
    const from = parent.x + Math.min(11, box.x - parent.x - 3);
    return svg('path', {
      ...stroke,
      d: `M${from} ${parent.y + 19}V${box.y + 13}H${box.x + (isLeaf(box.node) ? 0 : 5)}`,
    });
  }
  const [from, to, top] = [
    parent.x + parent.width / 2,
    box.x + box.width / 2,
    parent.y + parent.height,
  ];
  const lines = nodeText.wrapEdge(box.node);
  const labelTop = box.y - 7 - EDGE_LINE_HEIGHT * lines.length;
  return [
    svg('path', {
      ...stroke,
      'stroke-width': 1 + (3 * box.node.n) / boxes[0].node.n,
      d: `M${from} ${top}v13H${to}V${labelTop}M${to} ${box.y - 5}v5`,
    }),
    lines.map((line, i) =>
      drawText(line, to, labelTop + 11 + EDGE_LINE_HEIGHT * i, {
        font: fonts.bold,
        colour: theme.ink,
        anchor: 'middle',
      }),
    ),
  ];
}

/** The tree as SVG that needs no style sheet. `groups` are the nodes' elements, in the order of the boxes. */
export function drawTree(
  nodeText: NodeText,
  layout: TreeLayout,
): { image: SVGSVGElement; groups: SVGGElement[] } {
  const { kind, boxes, width, height } = layout;
  const groups = boxes.map((box) => drawNode(nodeText, box, kind));
  const image = svg(
    'svg',
    { viewBox: `0 0 ${width} ${height}`, width, height, 'font-family': nodeText.theme.font },
    svg(
      'g',
      { 'aria-hidden': 'true' },
      svg('rect', { width, height, fill: nodeText.theme.paper }),
      boxes.map((box) => box.parent && drawEdge(nodeText, box, box.parent, layout)),
    ),
    groups,
  );
  return { image, groups };
}
