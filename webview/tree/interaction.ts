import type { EffectScale } from '../../src/schema/scale.ts';
import type { GroupNames, TreeNode } from '../../src/schema/tree.ts';
import { setAttributes } from '../dom.ts';
import { hideTooltip, showTooltip, TOOLTIP_ID } from '../components/tooltip.ts';
import { isLeaf, type Box } from './layout.ts';
import { getNodeTooltip } from './text.ts';

interface Handlers {
  scale: EffectScale;
  groupNames: GroupNames;
  pinNode(node: TreeNode): void;
  toggle(node: TreeNode): void;
}

/** Makes the drawn nodes a tree widget: one tab stop, arrow keys, and the same facts on hover and focus. */
export function makeInteractive(
  image: SVGSVGElement,
  groups: SVGGElement[],
  boxes: Box[],
  handlers: Handlers,
): void {
  setAttributes(image, { role: 'tree', 'aria-label': 'Partition of the rows' });
  let tabStop = groups[0];

  boxes.forEach(({ node, parent, collapsed }, index) => {
    const group = groups[index];
    const tooltip = getNodeTooltip(node, handlers.scale, handlers.groupNames);
    const open = !isLeaf(node) && !collapsed;
    const focusNode = (target: number): void => groups[target]?.focus();
    const keys = new Map(
      Object.entries({
        ArrowDown: () => focusNode(index + 1),
        ArrowUp: () => focusNode(index - 1),
        ArrowRight: () => (collapsed ? handlers.toggle(node) : open && focusNode(index + 1)),
        ArrowLeft: () =>
          open ? handlers.toggle(node) : parent && focusNode(boxes.indexOf(parent)),
        Home: () => focusNode(0),
        End: () => focusNode(groups.length - 1),
        Enter: () => handlers.pinNode(node),
        ' ': () => handlers.pinNode(node),
      }),
    );
    const showNodeTooltip = (): void => showTooltip(tooltip, group.getBoundingClientRect());
    setAttributes(group, {
      role: 'treeitem',
      tabindex: index === 0 ? 0 : -1,
      'aria-label': `${tooltip.title}: ${group.textContent}`,
      'aria-level': node.path.length + 1,
      'aria-expanded': isLeaf(node) ? undefined : String(open),
      'aria-describedby': TOOLTIP_ID,
      onpointerenter: showNodeTooltip,
      onpointerleave: hideTooltip,
      onblur: hideTooltip,
      onfocus() {
        tabStop.tabIndex = -1;
        tabStop = group;
        tabStop.tabIndex = 0;
        if (!group.matches(':focus-visible')) return;
        group.scrollIntoView({ block: 'nearest', inline: 'nearest' });
        showNodeTooltip();
      },
      onclick: ({ target }: MouseEvent) =>
        (target as Element).closest('.toggle') ? handlers.toggle(node) : handlers.pinNode(node),
      onkeydown(event: KeyboardEvent) {
        if (!keys.has(event.key)) return;
        event.preventDefault();
        keys.get(event.key)?.();
      },
    });
  });
}
