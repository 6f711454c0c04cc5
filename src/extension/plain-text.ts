import { hash } from 'node:crypto';

const WORD_JOINER = '\u2060';

/**
 * Text that stays text in a quick pick, a notification or a tooltip. VS Code reads `$(name)` there as
 * an icon, and `[label](target)` or an address as a link or a command. An invisible character breaks each.
 */
export function escapeMarkup(text: string): string {
  return text
    .replace(/\p{Cc}+/gu, ' ')
    .replace(/[$\]](?=\()|:(?=\/\/)|www(?=\.)/gi, `$&${WORD_JOINER}`);
}

const MAX_SUFFIX_BYTES = 48;

function replaceUnsafeCharacters(text: string): string {
  return (text.match(/[\p{L}\p{M}\p{N}_-]+/gu) ?? []).join('_');
}

/** `text` as the end of a file stem. If it is cut, a hash keeps different texts apart. */
export function toFileSuffix(text: string): string {
  const safeText = replaceUnsafeCharacters(text);
  const { read } = new TextEncoder().encodeInto(safeText, new Uint8Array(MAX_SUFFIX_BYTES));
  if (read === safeText.length) return safeText;
  return `${safeText.slice(0, read)}_${hash('sha256', text).slice(0, 6)}`;
}

/** A file name, without its extension, that every file system accepts. */
export function toFileStem(...parts: string[]): string {
  return parts
    .map(replaceUnsafeCharacters)
    .filter((part) => part !== '')
    .map((part) => Array.from(part).slice(0, 20).join(''))
    .join('-');
}
