import { createUniqueId, html } from '../dom.ts';

export type MenuItem = [label: string, onSelect: () => void];

/** A tool button and the menu that it opens. `name` is the button's accessible name. */
export function renderMenu(
  label: string,
  name: string,
  items: MenuItem[],
  className = 'tool',
): HTMLElement[] {
  const menu: HTMLElement = html(
    'div',
    { id: createUniqueId(), class: 'menu', popover: true },
    items.map(([text, onSelect]) => {
      const onclick = (): void => {
        menu.hidePopover();
        onSelect();
      };
      return html('button', { type: 'button', onclick }, text);
    }),
  );
  const attributes = { class: className, popovertarget: menu.id, 'aria-label': name, title: name };
  return [html('button', { type: 'button', ...attributes }, label), menu];
}
