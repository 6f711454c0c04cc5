// The measured text of the tree's nodes, which both the layout and the drawing read.
import { formatShare } from '../../src/schema/format.ts';
import type { EffectScale } from '../../src/schema/scale.ts';
import type { TreeNode } from '../../src/schema/tree.ts';
import { formatRowCount } from '../../src/schema/wording.ts';
import { Font } from '../text/font.ts';
import type { Theme } from '../theme.ts';
import { isLeaf, type NodeMetrics, type Row } from './layout.ts';
import { formatNodeEffect, getRule, getTreatedShare, NOT_COMPARABLE } from './text.ts';

export const ROW_LINE_HEIGHT = 16;
export const EDGE_LINE_HEIGHT = 13;
export const PADDING = 8;
/** The share bar and the space after it. */
export const SHARE_BAR_WIDTH = 42;
/** An exported SVG may be shown in another font, so text takes at most this share of its space. */
const MAX_FILL = 0.95;
const CARD_WIDTHS = [136, 160, 184];
/** A card widens until no edge label has more lines than this. */
const PREFERRED_EDGE_LINES = 3;

export interface NodeStatus {
  text: string;
  font: Font;
  colour: string;
}

interface RowText {
  left: number;
  rule: string[];
  size: string;
  status: NodeStatus;
  /** The index of the line that holds the status. */
  statusLine: number;
}

export class NodeText implements NodeMetrics {
  readonly theme: Theme;
  readonly fonts: Record<'body' | 'bold' | 'heading', Font>;
  readonly treatedName: string;
  readonly cardWidth: number;
  private readonly nodes: TreeNode[];
  private readonly scale: EffectScale;

  constructor(nodes: TreeNode[], scale: EffectScale, theme: Theme, treatedName = 'treated') {
    this.treatedName = treatedName;
    this.nodes = nodes;
    this.scale = scale;
    this.theme = theme;
    const { font } = theme;
    this.fonts = {
      body: new Font(font),
      bold: new Font(font, 11, 600),
      heading: new Font(font, 12, 600),
    };
    const fitsEdges = (width: number): boolean =>
      nodes.every((node) => this.wrapEdge(node, width).length <= PREFERRED_EDGE_LINES);
    const statusWidths = nodes.filter(isLeaf).map((node) => {
      const status = this.getStatus(node, false);
      return Math.ceil(status.font.measure(status.text) / MAX_FILL) + 2 * PADDING;
    });
    const shareWidth =
      Math.ceil(this.fonts.body.measure(`100% ${treatedName}`)) + SHARE_BAR_WIDTH + 2 * PADDING;
    this.cardWidth = Math.max(
      CARD_WIDTHS.find(fitsEdges) ?? CARD_WIDTHS.at(-1)!,
      shareWidth,
      ...statusWidths,
    );
  }

  /** A leaf's effect, or what a collapsed node hides. */
  getStatus(node: TreeNode, isCollapsed: boolean): NodeStatus {
    const { ink, danger, muted } = this.theme;
    const font = this.fonts.body;
    if (node.excluded)
      return { text: `⚠ ${NOT_COMPARABLE}`, font: this.fonts.bold, colour: danger };
    if (isLeaf(node)) return { text: formatNodeEffect(node, this.scale), font, colour: ink };
    if (!isCollapsed) return { text: '', font, colour: ink };
    const leaves = this.nodes.filter((other) => isLeaf(other) && other.path.startsWith(node.path));
    const excludedCount = leaves.filter((leaf) => leaf.excluded).length;
    return excludedCount > 0
      ? { text: `⚠ ${excludedCount} of ${leaves.length} leaves`, font, colour: danger }
      : { text: `${leaves.length} leaves`, font, colour: muted };
  }

  wrapEdge({ edge }: TreeNode, width = this.cardWidth): string[] {
    return this.fonts.bold.wrap(edge, MAX_FILL * width);
  }

  measureEdgeHeight(node: TreeNode): number {
    return EDGE_LINE_HEIGHT * this.wrapEdge(node).length;
  }

  /** An outline row's text. The status goes beside the rule, beside the size, or on a line of its own. */
  layOutRow({ node, width, collapsed }: Row): RowText {
    const { body, heading } = this.fonts;
    const left = isLeaf(node) ? 9 : 24;
    const maxWidth = MAX_FILL * (width - left - PADDING);
    const rule = heading.wrap(node.path ? node.edge : getRule(node), maxWidth);
    const size = `${formatShare(getTreatedShare(node))} ${this.treatedName} · ${formatRowCount(node.n)}`;
    const status = this.getStatus(node, collapsed);
    const freeWidth = maxWidth - status.font.measure(status.text) - PADDING;
    let statusLine = rule.length + 1;
    if (!status.text || (rule.length === 1 && heading.measure(...rule) <= freeWidth))
      statusLine = 0;
    else if (SHARE_BAR_WIDTH + body.measure(size) <= freeWidth) statusLine = rule.length;
    return { left, rule, size, status, statusLine };
  }

  measureRowHeight(row: Row): number {
    const { rule, statusLine } = this.layOutRow(row);
    return 10 + ROW_LINE_HEIGHT * (1 + Math.max(rule.length, statusLine));
  }
}
