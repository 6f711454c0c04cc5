import { escapeLatex } from '../latex.ts';

/** "Authors (year). Title. Source." */
const REFERENCE = /^(.+?) \((\d{4})\)\. (.+?(?:\?|(?=\.)))\.? (.+)\.$/;
/** "Journal volume(number), pages", where the number or the pages may be absent. */
const ARTICLE = /^(.+) (\d+)(?:\((.+)\))?(?:, (\w+(?:–\w+)?))?$/;
const PROCEEDINGS = /^(.*(?:Conference|Advances in Neural|Symposium|Workshop).*?)(?:, (\d+–\d+))?$/;

export interface BibtexEntry {
  type: 'article' | 'inproceedings' | 'book' | 'misc';
  key: string;
  /** The work's name in the methods paragraph: "Nie and Wager 2021". */
  citation: string;
  fields: Record<string, string | undefined>;
}

function parseSource(source: string): Pick<BibtexEntry, 'type' | 'fields'> {
  const [, eprint] = source.match(/^arXiv:(.+)/) ?? [];
  if (eprint)
    return { type: 'misc', fields: { howpublished: source, eprint, archiveprefix: 'arXiv' } };
  const proceedings = source.match(PROCEEDINGS);
  if (proceedings)
    return { type: 'inproceedings', fields: { booktitle: proceedings[1], pages: proceedings[2] } };
  const [, journal, volume, number, pages] = source.match(ARTICLE) ?? [];
  if (journal) return { type: 'article', fields: { journal, volume, number, pages } };
  return { type: 'book', fields: { publisher: source } };
}

/** Reads a reference of the methods paragraph, in the style of `engine/methods/references.ts`. */
export function parseReference(reference: string): BibtexEntry {
  const match = reference.match(REFERENCE);
  if (!match) throw new Error(`Expected "Authors (year). Title. Source.", got "${reference}".`);
  const [, authorList, year, title, source] = match;
  const authors = authorList.split(', ').map((author) => {
    const words = author.split(' ');
    const initials = words
      .pop()!
      .replace(/\p{Lu}/gu, '$&. ')
      .replaceAll(' -', '-');
    return { surname: words.join(' '), initials: initials.trim() };
  });
  const surnames = authors.map(({ surname }) => surname);
  const keyword = title.match(/\p{L}{4,}/u)?.[0] ?? '';
  const { type, fields } = parseSource(source);
  const author = authors.map(({ surname, initials }) => `${surname}, ${initials}`).join(' and ');
  return {
    type,
    key: `${surnames[0]}${year}${keyword}`.normalize('NFD').replace(/\W/g, '').toLowerCase(),
    citation: `${surnames.length > 2 ? `${surnames[0]} et al.` : surnames.join(' and ')} ${year}`,
    fields: { author, title, ...fields, year },
  };
}

function formatField(name: string, value: string): string {
  const escaped = escapeLatex(value);
  // Bibliography styles lower the case of a title's words, except those in braces.
  const text = name === 'title' ? escaped.replace(/(?<=[ -])[A-Z]\w*/g, '{$&}') : escaped;
  return `  ${name} = {${text}},\n`;
}

export function formatBibtex(references: string[]): string {
  return references
    .map(parseReference)
    .map(({ type, key, fields }) => {
      const lines = Object.entries(fields).map(
        ([name, value]) => value && formatField(name, value),
      );
      return `@${type}{${key},\n${lines.join('')}}\n`;
    })
    .join('\n');
}
