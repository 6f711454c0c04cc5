import { setChildren, html } from '../dom.ts';
import { renderFacts, type Fact } from './blocks.ts';

export interface TooltipContent {
  title: string;
  facts: Fact[];
}

const GAP = 12;
const MARGIN = 6;
const tooltip = html('div', { id: 'tooltip', role: 'tooltip' });

export const TOOLTIP_ID = tooltip.id;

/** Shows the page's one tooltip under `anchor` (in viewport coordinates), or above it if it would overflow. */
export function showTooltip(
  content: TooltipContent,
  anchor: { left: number; top: number; bottom: number },
): void {
  setChildren(tooltip, html('strong', {}, content.title), renderFacts(content.facts));
  // A modal dialog covers everything that is outside it.
  (document.querySelector('dialog[open]') ?? document.body).append(tooltip);
  const { clientWidth, clientHeight } = document.documentElement;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = anchor.bottom + GAP + offsetHeight < clientHeight;
  const top = fitsBelow ? anchor.bottom + GAP : anchor.top - GAP - offsetHeight;
  const left = Math.min(anchor.left + GAP, clientWidth - offsetWidth - MARGIN);
  tooltip.style.translate = `${Math.max(MARGIN, left)}px ${Math.max(MARGIN, top)}px`;
}

export function hideTooltip(): void {
  tooltip.remove();
}

addEventListener('keydown', (event) => event.key === 'Escape' && hideTooltip());
addEventListener('wheel', hideTooltip, { passive: true });
