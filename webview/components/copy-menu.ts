import { html, type Child } from '../dom.ts';
import { renderMenu } from './menu.ts';

export interface CopyOption {
  label: string;
  /** The text is HTML, which a word processor pastes with its formatting. */
  isHtml?: boolean;
  getText: () => string;
}

const STATUS_DURATION_MS = 4000;

/**
 * Returns whether the browser allowed it. `navigator.clipboard.write` would parse the HTML under the
 * page's content security policy, which blocks the inline styles that Word needs.
 */
function writeClipboard({ isHtml, getText }: CopyOption): boolean {
  const text = getText();
  const onCopy = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
    if (isHtml) event.clipboardData?.setData('text/html', text);
  };
  document.addEventListener('copy', onCopy);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', onCopy);
  return isCopied;
}

/** A Copy button with a menu of formats, after a status that says whether the copy succeeded. */
export function renderCopyMenu(subject: string, options: CopyOption[]): Child {
  const status = html('span', { class: 'aside copy-status', role: 'status' });
  let timer: ReturnType<typeof setTimeout> | undefined;
  const copyOption = (option: CopyOption): void => {
    status.textContent = writeClipboard(option) ? 'Copied' : 'No access to the clipboard';
    clearTimeout(timer);
    timer = setTimeout(() => status.replaceChildren(), STATUS_DURATION_MS);
  };
  return [
    status,
    renderMenu(
      'Copy ▾',
      `Copy ${subject}`,
      options.map((option) => [option.label, () => copyOption(option)]),
    ),
  ];
}
