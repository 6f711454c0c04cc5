// The record of cells that held text and were read as missing, for the engine's diagnostics.
import { getLevelKey } from '../engine/data/levels.ts';
import type { MissingCells, MissingKind } from '../engine/data/table.ts';
import { Form } from './cells.ts';
import type { ColumnBuilder, Word } from './column-builder.ts';

const MAX_SPELLING_COUNT = 250;
/** Words that say "no value" among numbers, though among words they may be a level. */
const PLACEHOLDER = /^([-–—?_*]+|unknown|missing|not (known|available|recorded))$/;
/** A value known only to lie beyond a limit: `<5`, `≥ 90`, `90+`, `<LOD`, `ND`. */
const LIMIT =
  /^([<>≤≥]=? ?(-?[\d.,]+.{0,12}|[lu]?lo[dq]|[a-z]{0,2}dl|detection limit)|[\d.,]+\+|n\.?d|b[dl]l|bl[dq]|bql|bloq|l?lo[dq]|not detect(ed|able)|non-?detect(ed|able)?|undetect(ed|able)|below .{0,12}(lo[dq]|limit|detection).*)$/;

/** What a word among numbers says. */
export function classifyWord(text: string): MissingKind {
  if (text.length > 100) return 'invalid';
  const key = getLevelKey(text);
  return PLACEHOLDER.test(key) ? 'missing' : LIMIT.test(key) ? 'limit' : 'invalid';
}

/** Records the spelt missing values, and the cells whose form `isInvalid` picks. */
export function collectMissingCells(
  builder: ColumnBuilder,
  isInvalid: (form: number) => boolean,
): MissingCells | undefined {
  const { forms, values, length, words, missingSpellings, counts, firstOccurrences } = builder;
  const hasInvalid = counts.some((count, form) => count > 0 && isInvalid(form));
  if (!hasInvalid && missingSpellings.length === 0) return undefined;
  const spellings: MissingCells['spellings'] = [];
  const indexOfKey = new Map<string, number>();
  const addSpelling = ({ text, row }: Omit<Word, 'count'>, kind: MissingKind): number => {
    const key = spellings.length < MAX_SPELLING_COUNT ? `${kind} ${text.trim()}` : kind;
    if (!indexOfKey.has(key)) indexOfKey.set(key, spellings.push({ text: text.trim(), kind, row }));
    return indexOfKey.get(key)!;
  };
  const missingCodes = missingSpellings.map((word) => addSpelling(word, 'missing'));
  const wordCodes = isInvalid(Form.word)
    ? words.map((word) => addSpelling(word, classifyWord(word.text)))
    : [];
  const formCodes = Array.from(counts, (count, form) =>
    count > 0 && form !== Form.word && isInvalid(form)
      ? addSpelling(firstOccurrences[form], 'invalid')
      : 0,
  );
  const codes = new Uint8Array(length);
  for (let row = 0; row < length; row++) {
    const form = forms[row];
    if (form === Form.missing) codes[row] = values[row] >= 0 ? missingCodes[values[row]] : 0;
    else codes[row] = form === Form.word ? (wordCodes[values[row]] ?? 0) : formCodes[form];
  }
  return { spellings, codes };
}
