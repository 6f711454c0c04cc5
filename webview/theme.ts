import { html } from './dom.ts';

const THEME_PROPERTIES = [
  'ink',
  'muted',
  'grid',
  'paper',
  'accent',
  'second',
  'neutral',
  'danger',
  'font',
] as const;

/** The custom properties of `styles/theme.css`, resolved for canvases and SVG. */
export type Theme = Record<(typeof THEME_PROPERTIES)[number], string>;

export function readTheme(element: Element = document.body): Theme {
  const style = getComputedStyle(element);
  const entries = THEME_PROPERTIES.map((property) => [
    property,
    style.getPropertyValue(`--${property}`).trim(),
  ]);
  return Object.fromEntries(entries) as Theme;
}

/** Dark ink on white, for pictures that leave the editor. */
export function readPrintTheme(): Theme {
  const probe = document.body.appendChild(html('div', { class: 'on-paper', hidden: true }));
  const theme = readTheme(probe);
  probe.remove();
  return theme;
}

/** VS Code puts a theme's kind in the body's class, and its colours in the root's style. */
export function onThemeChange(listener: () => void): void {
  let current = JSON.stringify(readTheme());
  const observer = new MutationObserver(() => {
    const next = JSON.stringify(readTheme());
    if (next === current) return;
    current = next;
    listener();
  });
  observer.observe(document.body, { attributeFilter: ['class'] });
  observer.observe(document.documentElement, { attributeFilter: ['style'] });
}
