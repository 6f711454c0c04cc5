import { html, type Child } from '../dom.ts';
import { renderToolButton } from './controls.ts';

/** A modal dialog. It is shown before `content` is appended, so that a chart can measure its width. */
export function openDialog(name: string, content: Child): void {
  const dialog: HTMLDialogElement = html('dialog', {
    'aria-label': name,
    onclose: () => dialog.remove(),
    onclick: (event: MouseEvent) => event.target === dialog && dialog.close(),
  });
  const close = renderToolButton('Close ✕', 'Close', () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  dialog.append(html('div', {}, html('div', { class: 'close' }, close), content));
  close.focus();
}
