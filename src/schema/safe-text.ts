/** Control codes, and the characters that change the direction of text. */
export const UNSAFE_CHARACTERS = /[\p{Cc}\p{Bidi_Control}]/gu;

/** The four hexadecimal digits of a character of the Basic Multilingual Plane. */
export function formatCodePoint(character: string): string {
  return character.charCodeAt(0).toString(16).padStart(4, '0');
}

/** Text for a page: tabs and line feeds stay, and any other unsafe character is replaced. */
export function replaceUnsafeCharacters(text: string): string {
  return text.replace(UNSAFE_CHARACTERS, (character) =>
    character === '\n' || character === '\t' ? character : '\uFFFD',
  );
}

/** Text for one cell or line: a run of line breaks or tabs becomes a space. */
export function toSingleLine(text: string): string {
  return replaceUnsafeCharacters(text.replace(/[\t\n\r\u2028\u2029]+/g, ' '));
}
